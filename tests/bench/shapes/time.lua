-- Reads lines of "setup|expression" over arrays a and b, and prints for each the seconds of a call
-- and the mean magnitude of its result. `draw` gives numbers that every contestant can make alike.
local cl = require "clune"

local function draw(shape, dtype)
  local size = 1
  for _, length in ipairs(shape) do size = size * length end
  local k = cl.range(0, size - 1)
  return (((k * k + k * 40503) % 1000003):astype "float32" / 1000003):reshape(shape):astype(dtype):eval()
end

for line in io.lines() do
  local setup, expression = line:match "(.*)|(.*)"
  local a, b = assert(load("local draw = ... return " .. setup))(draw)
  local work = assert(load("local cl, a, b = ... local result = " .. expression
    .. " return tonumber(result) or result:eval()"))
  local result, samples = work(cl, cl.eval(a, b)), {}
  for k = 1, 7 do
    cl.sync()
    local start = cl.now()
    for _ = 1, 3 do work(cl, a, b) end
    cl.sync()
    samples[k] = (cl.now() - start) / 3
  end
  table.sort(samples)
  print(samples[4], type(result) == "number" and result or result:astype("float32"):abs():mean())
  collectgarbage()
end
