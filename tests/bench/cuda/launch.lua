-- clune launch.lua FILE KERNEL GRID_X GRID_Y BLOCK REPEATS ARGUMENT...: launches a kernel on whole
-- numbers and .npy files, saves those after one launch, and prints the least seconds of the rest.
local cl = require "clune"

local kernel = cl.kernel { file = arg[1], name = arg[2] }
local x, y, block, repeats = tonumber(arg[3]), tonumber(arg[4]), tonumber(arg[5]), tonumber(arg[6])
local launch, arguments = { grid = { x, y }, block = { block, 1 } }, {}
for k = 7, #arg do arguments[k - 6] = tonumber(arg[k]) or cl.load(arg[k]) end
kernel(launch, table.unpack(arguments))
for k = 7, #arg do
  if not tonumber(arg[k]) then cl.save(arg[k], arguments[k - 6]) end
end
local least = math.huge
for _ = 1, 5 do
  local start = cl.now()
  for _ = 1, repeats do kernel(launch, table.unpack(arguments)) end
  cl.sync()
  least = math.min(least, cl.now() - start)
end
print(least / math.max(repeats, 1))
