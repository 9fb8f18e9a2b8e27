-- Comes before every script.

-- Milliseconds by Redis's clock, the only one that leases trust.
local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function from_now(millis)
  return string.format('%d', now() + millis)
end

-- Tells the other replicas that own or watch a session that it has changed.
-- An owner is "<replica>.<lease>", and watchers are "<replica>=<until>;" repeated.
local function announce(name, sender, owner, watchers)
  if not owner and not watchers then return end
  local told = {[sender] = true}
  local function tell(replica)
    if told[replica] then return end
    told[replica] = true
    redis.call('PUBLISH', 'rt1:replica:' .. replica, '{"type":"changed","session":"' .. name .. '"}')
  end
  if owner then tell(string.match(owner, '^%x+')) end
  if watchers then
    local time = now()
    for replica, deadline in string.gmatch(watchers, '(%x+)=(%d+);') do
      if tonumber(deadline) > time then tell(replica) end
    end
  end
end

-- Redis refuses a script at its memory limit only if the script's first write needs memory.
-- Work that is under way starts with this write, which needs none, and so can finish.
local function ignore_memory_limit(key)
  redis.call('HDEL', key, '')
end

-- Every entry starts with the id of its commit.
local function was_written_by(log, position, commit)
  local entry = redis.call('LINDEX', log, position)
  return entry and string.sub(entry, 1, #commit) == commit
end
