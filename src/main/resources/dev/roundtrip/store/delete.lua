-- Erases a session and every mention of it. With an expected head, only if nothing has happened in it since.
-- Answers 1 if it did.
local session, log, due, sessions, waiting = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local name, expected_head, sender = ARGV[1], ARGV[2], ARGV[3]

local stored = redis.call('HMGET', session, 'head', 'owner', 'watchers', 'listed')
if not stored[1] or (expected_head ~= '' and stored[1] ~= expected_head) then return 0 end

redis.call('UNLINK', session, log)
redis.call('ZREM', due, name)
redis.call('ZREM', sessions, stored[4])
redis.call('ZREM', waiting, stored[4])
announce(name, sender, stored[2], stored[3])
return 1
