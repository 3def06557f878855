-- labels: unsanitized
local T = require "support"

local under_oclgrind = T.has_oclgrind() and it or pending

-- Checks against plain Lua. The sizes are just past the point where each kernel takes over.
local script = [=[
local assert_array = require("support.compare").assert_array
local function values(count, distinct)
  local list = {}
  for i = 1, count do list[i] = (i * 7919 % 10007) % distinct + 1 end
  return list
end

local function check_sort(count, dtype)
  local list, order, sorted = values(count, 120), {}, {}
  for i = 1, count do order[i] = i end
  table.sort(order, function(a, b) return list[a] < list[b] or (list[a] == list[b] and a < b) end)
  for i = 1, count do sorted[i] = list[order[i]] end
  assert_array(cl.array(list, dtype):argsort(), order)
  assert_array(cl.array(list, dtype):sort(), sorted)
end
check_sort(300, "float32")
check_sort(4700, "int16")
assert_array(cl.array({ { 3, 1, 2 }, { 6, 5, 4 } }):sort(), { { 1, 2, 3 }, { 4, 5, 6 } })

local indices, sums, lasts, counts = values(300, 8), {}, {}, {}
for i, index in ipairs(indices) do
  sums[index], lasts[index], counts[index] = (sums[index] or 0) + i, i, (counts[index] or 0) + 1
end
for _, dtype in ipairs { "float32", "int32", "int64" } do
  assert_array(cl.zeros(8, dtype):add_at(indices, cl.range(1, 300, 1, dtype)), sums)
end
assert_array(cl.zeros(8, "int64"):put(indices, cl.range(1, 300)), lasts)
assert_array(cl.range(1, 8):take(indices), indices)
assert_array(cl.range(1, 8):searchsorted(indices), indices)
assert_array(cl.histogram(indices, { bins = 8 }), counts)
assert(cl.histogram(indices, { bins = 5000, range = { 0, 9 } }):sum() == 300)
assert_array(select(2, cl.unique(indices)), counts)
assert(cl.rng(0):integers(4, { low = 0, high = 0xffffffff })[1] == 0xe169c58d)
]=]

describe("sorting, searching and scattering under Oclgrind", function()
  for _, max_group in ipairs(T.long and { 1, 3, 64, 256 } or { 3, 256 }) do
    under_oclgrind("has no race or bad access with groups of " .. max_group, function()
      T.oclgrind(script, { kernel_shape = "gpu", max_group = max_group })
    end)
  end

  under_oclgrind("has no bad access with CPU-shaped kernels", function()
    T.oclgrind(script, { kernel_shape = "cpu" })
  end)
end)
