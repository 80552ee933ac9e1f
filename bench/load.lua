-- Sends random ids and counts the right answers. The same script drives every server.
-- Arguments: body template, highest id, seed, rows expected, a column's name, then any bearer tokens.

local thread
local template, highest_id, rows, column
local heads = {}
local sent = 0

function setup(only_thread)
  thread = only_thread
end

function init(args)
  template, highest_id, rows, column = args[1], tonumber(args[2]), tonumber(args[4]), args[5]
  math.randomseed(tonumber(args[3]))
  -- Global, so that done() can read them.
  right, wrong = 0, 0

  -- wrk shares its cores with the servers, so all that is constant is formatted once.
  local head = "POST " .. wrk.path .. " HTTP/1.1\r\nHost: " .. wrk.host .. ":" .. wrk.port .. "\r\n"
  for name, value in pairs(wrk.headers) do
    if name ~= "Host" then head = head .. name .. ": " .. value .. "\r\n" end
  end
  heads[1] = head
  for place = 6, #args do
    heads[place - 5] = head .. "Authorization: Bearer " .. args[place] .. "\r\n"
  end
end

function request()
  sent = sent + 1
  local body = template:format(math.random(highest_id))
  return heads[sent % #heads + 1] .. "Content-Length: " .. #body .. "\r\n\r\n" .. body
end

-- Each row names each column once, however its JSON is wrapped.
local function count_rows(body)
  local count, position = 0, body:find(column, 1, true)
  while position do
    count = count + 1
    position = body:find(column, position + #column, true)
  end
  return count
end

function response(status, _, body)
  if status == 200 and count_rows(body) == rows then right = right + 1 else wrong = wrong + 1 end
end

function done(summary, latency)
  local errors = summary.errors
  local failed = thread:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
  print(string.format(
    '{"right":%d,"failed":%d,"seconds":%f,"median_ms":%f,"p99_ms":%f}',
    thread:get("right"), failed, summary.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3
  ))
end
