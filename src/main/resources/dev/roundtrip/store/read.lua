-- Reads a page of a session's log.
-- Answers nil if the reader's copy is not a prefix of the log, as after a delete or a rollback,
-- and otherwise {head, owner, credentials, entries, length}.
local session, log = KEYS[1], KEYS[2]
local known_head, known_length = ARGV[1], tonumber(ARGV[2])
local from = tonumber(ARGV[3])
local watcher, watch_for = ARGV[4], tonumber(ARGV[5]) -- a replica that wants to hear of changes, or ""
local PAGE_ENTRIES, PAGE_BYTES, STEP = 256, 1000000, 8

local stored = redis.call('HMGET', session, 'head', 'owner', 'credentials', 'watchers')
local head = stored[1] or ''
if known_length > 0 and head ~= known_head and not was_written_by(log, known_length - 1, known_head) then
  return nil
end

if watcher ~= '' and head ~= '' then
  local time, others, current = now(), '', false
  for replica, deadline in string.gmatch(stored[4] or '', '(%x+)=(%d+);') do
    if replica == watcher then
      current = tonumber(deadline) > time + watch_for / 2
    elseif tonumber(deadline) > time then
      others = others .. replica .. '=' .. deadline .. ';'
    end
  end
  if not current then
    ignore_memory_limit(session)
    redis.call('HSET', session, 'watchers', others .. watcher .. '=' .. from_now(watch_for) .. ';')
  end
end

-- A few at a time, since an entry may hold an image.
local length, entries, bytes = redis.call('LLEN', log), {}, 0
while from + #entries < length and #entries < PAGE_ENTRIES and bytes < PAGE_BYTES do
  for _, entry in ipairs(redis.call('LRANGE', log, from + #entries, from + #entries + STEP - 1)) do
    if bytes < PAGE_BYTES then entries[#entries + 1] = entry end
    bytes = bytes + #entry
  end
end
return {head, stored[2] or '', stored[3] or '{}', entries, length}
