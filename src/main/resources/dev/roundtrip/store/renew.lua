-- Extends leases of one partition. KEYS are its due index, then the sessions; ARGV the lease, then each name and token.
-- Answers, for each session, the id of its last commit, or "" if the lease is lost.
local due, deadline = KEYS[1], from_now(ARGV[1])
local heads = {}
ignore_memory_limit(KEYS[2])
for i = 2, #KEYS do
  local name, token = ARGV[2 * i - 2], ARGV[2 * i - 1]
  local stored = redis.call('HMGET', KEYS[i], 'owner', 'head')
  if stored[1] == token then redis.call('ZADD', due, deadline, name) end
  heads[i - 1] = stored[1] == token and stored[2] or ''
end
return heads
