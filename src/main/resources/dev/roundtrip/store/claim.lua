-- Takes the lease of a session that is due. Answers with one word:
--   free       it had no owner
--   takeover   its owner's lease had run out, and that owner can now write nothing
--   refused    it is not due
local session, due = KEYS[1], KEYS[3]
local name, token, lease = ARGV[1], ARGV[2], ARGV[3]

local due_at = redis.call('ZSCORE', due, name)
if not due_at or tonumber(due_at) > now() then return 'refused' end

local stored = redis.call('HMGET', session, 'head', 'owner')
if not stored[1] then
  redis.call('ZREM', due, name)
  return 'refused'
end
ignore_memory_limit(session)
redis.call('HSET', session, 'owner', token)
redis.call('ZADD', due, from_now(lease), name)
return stored[2] and 'takeover' or 'free'
