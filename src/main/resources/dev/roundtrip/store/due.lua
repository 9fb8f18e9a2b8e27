-- Lists sessions of one partition that need an owner: a lease ran out, a wait is over, or retention has passed.
return redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', from_now(0), 'LIMIT', 0, ARGV[1])
