-- Replaces a replica's last announcement with a new one ("" when it leaves), and lists those of all live replicas.
local replicas = KEYS[1]
local last, announcement, lives_for = ARGV[1], ARGV[2], ARGV[3]

redis.call('ZREM', replicas, last)
redis.call('ZREMRANGEBYSCORE', replicas, '-inf', from_now(0))
if announcement ~= '' then redis.call('ZADD', replicas, from_now(lives_for), announcement) end
return redis.call('ZRANGE', replicas, 0, -1)
