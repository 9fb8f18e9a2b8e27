-- Appends entries to a session's log, if the log and the lease are as the writer believes.
-- Answers with one word:
--   committed
--   repeated   this very commit was made before, and its reply was lost
--   conflict   the log has moved on, or somebody else has taken the lease
--   fenced     the writer no longer owns the session
local session, log, due, sessions, waiting = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local name, expected_head, position, commit = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local role = ARGV[5]         -- owner | taker (takes the lease if it is free) | guest
local token = ARGV[6]        -- "<replica>.<lease>"; from a guest, its replica
local lease = ARGV[7]        -- keep | release
local due_in = ARGV[8]       -- milliseconds | never | "" for no change
local summary = ARGV[9]      -- "" for no change
local credentials = ARGV[10] -- "" for no change
local listed = ARGV[11]      -- the session's member in the listings
local waits = ARGV[12]       -- yes | no | "" for no change
local work = ARGV[13]        -- new | old: only what is under way may pass Redis's memory limit
local FIRST_ENTRY = 14

local stored = redis.call('HMGET', session, 'head', 'owner', 'watchers')
local head, owner, watchers = stored[1] or '', stored[2], stored[3]
local moved = head ~= expected_head or redis.call('LLEN', log) ~= tonumber(position)

if moved and was_written_by(log, position, commit) then return 'repeated' end
if role == 'owner' and owner ~= token then return 'fenced' end
if moved or (role == 'taker' and owner and owner ~= token) then return 'conflict' end

if role == 'owner' or work == 'old' then ignore_memory_limit(session) end
for first = FIRST_ENTRY, #ARGV, 1000 do
  redis.call('RPUSH', log, unpack(ARGV, first, math.min(first + 999, #ARGV)))
end

local fields = {'head', #ARGV >= FIRST_ENTRY and commit or head}
local function set(field, value)
  fields[#fields + 1] = field
  fields[#fields + 1] = value
end
if summary ~= '' then set('summary', summary) end
if role == 'taker' and lease == 'keep' then set('owner', token) end
if head == '' then
  set('listed', listed)
  redis.call('ZADD', sessions, '0', listed)
end
if credentials == '{}' then
  redis.call('HDEL', session, 'credentials')
elseif credentials ~= '' then
  set('credentials', credentials)
end
redis.call('HSET', session, unpack(fields))
if role == 'owner' and lease == 'release' then redis.call('HDEL', session, 'owner') end

if waits == 'yes' then
  redis.call('ZADD', waiting, '0', listed)
elseif waits == 'no' then
  redis.call('ZREM', waiting, listed)
end

if role == 'guest' and not owner then due_in = '0' end
if due_in == 'never' then
  redis.call('ZREM', due, name)
elseif due_in ~= '' then
  redis.call('ZADD', due, from_now(due_in), name)
end

if role == 'guest' or watchers then
  announce(name, string.match(token, '^%x+'), role == 'guest' and owner, watchers)
end
return 'committed'
