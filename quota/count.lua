-- Spends, reads or refunds one subject's counters in one atomic step.
--
-- KEYS: the subject's counts; this call's receipt.
-- ARGV: the action (peek, spend, refund, or undo for whatever the receipt's call spent); the deadline;
-- the window to refund; then counter, limit and cost for each demand.
-- Returns the time, then what each counter had used before; past the deadline, the time alone.
-- Times are milliseconds on Redis's clock.
local counts, receipt = KEYS[1], KEYS[2]
local action, deadline = ARGV[1], tonumber(ARGV[2])
local refundWindow, undoing = tonumber(ARGV[3]), action == 'undo'

local earlier = redis.call('GET', receipt)
if undoing then
  if not earlier then
    return {}
  end
  redis.call('DEL', receipt)
  action, deadline, refundWindow = 'refund', math.huge, math.floor(cjson.decode(earlier)[1] / 60000)
elseif earlier then -- The client sends a call again when its reply is lost.
  return cjson.decode(earlier)
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
-- A paused Redis runs what it was sent when it wakes. By then the caller has been told that nothing was spent.
if now >= deadline then
  return { now }
end

local window = math.floor(now / 60000)
local current = tonumber(redis.call('HGET', counts, 'window')) == window
local reply, after, fits = { now }, { 'window', window }, true
for i = 4, #ARGV, 3 do
  local counter, limit, cost = ARGV[i], tonumber(ARGV[i + 1]), tonumber(ARGV[i + 2])
  local used = current and tonumber(redis.call('HGET', counts, counter)) or 0
  table.insert(reply, used)
  if cost > 0 then
    fits = fits and used + cost <= limit
    table.insert(after, counter)
    table.insert(after, action == 'refund' and math.max(0, used - cost) or used + cost)
  end
end

local changes = action == 'spend' and fits or action == 'refund' and current and refundWindow == window
if changes and #after > 2 then
  if not current then
    redis.call('DEL', counts)
  end
  redis.call('HSET', counts, unpack(after))
  redis.call('PEXPIREAT', counts, (window + 1) * 60000 + 1000)
  if not undoing then
    redis.call('SET', receipt, cjson.encode(reply), 'PX', deadline - now + 2000)
  end
end
return reply
