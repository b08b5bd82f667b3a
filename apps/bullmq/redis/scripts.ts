// The Lua that runs in Redis. KEYS[1] is the prefix of the queue's keys, which also routes the call in a cluster.
// `claim` and `tend` move jobs between BullMQ's states, and must leave its keys and events as its own workers do.

const PRELUDE = `
local base = KEYS[1]
local call = redis.call
local events, wait, prioritized, delayed = base .. "events", base .. "wait", base .. "prioritized", base .. "delayed"
local leader, runners, reports = base .. "taskfit:leader", base .. "taskfit:runners", base .. "taskfit:reports"
local inboxes = base .. "taskfit:inbox:"
-- A key that nobody writes to goes away.
local KEY_LIFE = 3600000

local function post(stream, json)
  call("XADD", stream, "*", "json", json)
  call("PEXPIRE", stream, KEY_LIFE)
end

local function dropThrough(stream, id)
  call("XTRIM", stream, "MINID", id)
  call("XDEL", stream, id)
end

local function versionOf(data, timestamp, starts, priority)
  return string.sub(redis.sha1hex(data or ""), 1, 12) .. "." .. timestamp .. "." .. (starts or 0) .. "." .. (priority or 0)
end

-- A client reads one text much sooner than many. An empty table would come out as an object.
local function asJson(list)
  return #list > 0 and cjson.encode(list) or "[]"
end
`;

/** ARGV: the time, the terms as JSON, and { job id, version, token }... Returns { outcomes, delay, jobs left }. */
const CLAIM = `
local now, terms = ARGV[1], cjson.decode(ARGV[2])
local active, limiter = base .. "active", base .. "limiter"
local paused, concurrency, max, duration = unpack(call("HMGET", base .. "meta", "paused", "concurrency", "max", "duration"))
max = tonumber(max or terms.max)
duration = tonumber(duration or terms.duration)
local lockDuration, processedBy = string.format("%d", terms.lockDuration), terms.name and { "pb", terms.name } or {}

-- How many milliseconds to wait before the next try, or 0 if the queue lets a job start.
local function delay()
  if terms.ignoresLimits then return 0 end
  if paused then return 250 end
  if concurrency and call("LLEN", active) >= tonumber(concurrency) then return 50 end
  if not max or tonumber(call("GET", limiter) or 0) < max then return 0 end
  return math.min(call("PTTL", limiter) + 1, 1000)
end

-- A job that has stalled is in the plain list, whatever its priority.
local function unlist(id, priority)
  return (priority and priority ~= "0" and call("ZREM", prioritized, id) == 1) or call("LREM", wait, -1, id) == 1
end

local function activate(id, token, starts)
  local key = base .. id
  if max and not terms.ignoresLimits and call("INCR", limiter) == 1 then
    call("PEXPIRE", limiter, math.floor(math.abs(duration)))
  end
  call("LPUSH", active, id)
  call("SET", key .. ":lock", token, "PX", lockDuration)
  call("HSET", key, "processedOn", now, "ats", tostring(starts + 1), unpack(processedBy))
  call("XADD", events, "*", "event", "active", "jobId", id, "prev", "waiting")
  return call("HGETALL", key)
end

-- Nil if it has to wait for the queue's limits.
local function claim(id, version, token)
  local data, timestamp, starts, priority = unpack(call("HMGET", base .. id, "data", "timestamp", "ats", "priority"))
  if not timestamp then return "gone" end
  if versionOf(data, timestamp, starts, priority) ~= version then
    -- A client sends a call again if the connection broke before the answer came.
    return call("GET", base .. id .. ":lock") == token and call("HGETALL", base .. id) or "changed"
  end
  if delay() > 0 then return nil end
  return unlist(id, priority) and activate(id, token, tonumber(starts or 0)) or "gone"
end

local outcomes = {}
for i = 3, #ARGV, 3 do
  local outcome = claim(ARGV[i], ARGV[i + 1], ARGV[i + 2])
  if not outcome then return { asJson(outcomes), delay(), 1 } end
  outcomes[#outcomes + 1] = outcome
end
return { asJson(outcomes), 0, call("EXISTS", wait, prioritized) }
`;

/** ARGV: the report. */
const REPORT = `
post(reports, ARGV[1])
`;

/** ARGV: the runner, and the last entry of its inbox that it has read. */
const REGISTER = `
call("SADD", runners, ARGV[1])
call("PEXPIRE", runners, KEY_LIFE)
dropThrough(inboxes .. ARGV[1], ARGV[2])
`;

/** ARGV: runners. */
const UNREGISTER = `
for _, runner in ipairs(ARGV) do
  call("SREM", runners, runner)
  call("DEL", inboxes .. runner)
end
`;

/** ARGV: the term, and the lease's length. Returns { concurrency } if the term has begun. */
const CAMPAIGN = `
if not call("SET", leader, ARGV[1], "PX", ARGV[2], "NX") and call("GET", leader) ~= ARGV[1] then return nil end
call("DEL", reports)
return call("HMGET", base .. "meta", "concurrency")
`;

/** ARGV: the term. */
const RESIGN = `
if call("GET", leader) == ARGV[1] then call("DEL", leader) end
`;

/**
 * ARGV: the term, the lease's length, the last report read, the time.
 * Returns { runners, next due, paused, concurrency }, or nil if the term is over.
 */
const TEND = `
if call("GET", leader) ~= ARGV[1] then return nil end
call("PEXPIRE", leader, ARGV[2])
dropThrough(reports, ARGV[3])

-- A delayed job's score has its time above 12 bits of sequence, and a prioritized job's has its priority above 32.
local function promote(id)
  local priority = tonumber(call("HGET", base .. id, "priority")) or 0
  call("ZREM", delayed, id)
  if priority == 0 then
    call("LPUSH", wait, id)
  else
    call("ZADD", prioritized, priority * 2 ^ 32 + call("INCR", base .. "pc") % 2 ^ 32, id)
  end
  call("HSET", base .. id, "delay", 0)
  call("XADD", events, "*", "event", "waiting", "jobId", id, "prev", "delayed")
end

for _, id in ipairs(call("ZRANGEBYSCORE", delayed, 0, ARGV[4] * 4096 + 4095, "LIMIT", 0, 1000)) do promote(id) end
local score = call("ZRANGE", delayed, 0, 0, "WITHSCORES")[2]
local nextDue = score and math.floor(score / 4096) or false
return { call("SMEMBERS", runners), nextDue, unpack(call("HMGET", base .. "meta", "paused", "concurrency")) }
`;

/** Returns { the last event, the waiting ids with the next to run last, the prioritized ids with their scores }. */
const SURVEY = `
local last = call("XREVRANGE", events, "+", "-", "COUNT", 1)[1]
local plain, scored = call("LRANGE", wait, 0, -1), call("ZRANGE", prioritized, 0, -1, "WITHSCORES")
return { last and last[1] or "0-0", asJson(plain), asJson(scored) }
`;

/** ARGV: an event's id or "", and job ids. Returns the first so many jobs, or nil if that event has been trimmed. */
const DESCRIBE = `
local MOST_BYTES = 4000000
if ARGV[1] ~= "" and #call("XRANGE", events, ARGV[1], ARGV[1]) == 0 then return nil end

local hasOthers = call("EXISTS", delayed, base .. "waiting-children") > 0

-- A search of the waiting list would take too long. A job that is wrongly taken to wait cannot be claimed.
local function seemsToWait(id)
  -- A job that was moved without its token keeps its lock.
  if call("EXISTS", base .. id .. ":lock") == 1 and call("LPOS", base .. "active", id) then return false end
  return not (hasOthers and (call("ZSCORE", delayed, id) or call("ZSCORE", base .. "waiting-children", id)))
end

-- False unless it waits.
local function describe(id)
  local data, timestamp, priority, name, options, starts, attempts, failure, finishedOn =
    unpack(call("HMGET", base .. id, "data", "timestamp", "priority", "name", "opts", "ats", "atm", "defa", "finishedOn"))
  if not timestamp or finishedOn or not seemsToWait(id) then return false end
  return { versionOf(data, timestamp, starts, priority), data, timestamp, priority, name, options, starts, attempts, failure }
end

local jobs, bytes = {}, 0
for i = 2, #ARGV do
  local job = describe(ARGV[i])
  jobs[#jobs + 1] = job
  bytes = bytes + #(job and job[2] or "")
  if bytes > MOST_BYTES then break end
end
return asJson(jobs)
`;

/** ARGV: the term, and { runner, message }... */
const SEND = `
if call("GET", leader) ~= ARGV[1] then return end
for i = 2, #ARGV, 2 do post(inboxes .. ARGV[i], ARGV[i + 1]) end
`;

/** ARGV: { job id, line }... */
const LOG = `
for i = 1, #ARGV, 2 do
  local key, line = base .. ARGV[i], ARGV[i + 1]
  if call("EXISTS", key) == 1 and call("LINDEX", key .. ":logs", -1) ~= line then call("RPUSH", key .. ":logs", line) end
end
`;

const BODIES = { CLAIM, REPORT, REGISTER, UNREGISTER, CAMPAIGN, RESIGN, TEND, SURVEY, DESCRIBE, SEND, LOG };

export type ScriptName = keyof typeof BODIES;

export const SCRIPTS = Object.entries(BODIES).map(([name, body]) => ({ name, lua: PRELUDE + body }));
