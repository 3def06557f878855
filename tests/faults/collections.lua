-- fault_host collections.lua
--
-- A loop that makes a new large result in each turn runs on young collections alone, on a GPU too.

local clune = require "clune"
local faults = require "faults"

collectgarbage "generational"
for _, limits in ipairs { "gpu=0", "gpu=1" } do
  faults.limit(limits)
  for _, size in ipairs { 1 << 18, 1 << 20, 1 << 22 } do
    local cl <close> = clune.open()
    local a, result = cl.eval(cl.full(size, 3.0)), nil
    local function loop()
      for _ = 1, 100 do result = cl.eval(a * 2 + 1) end
    end

    local old = {}
    local watched = setmetatable({ old }, { __mode = "v" })
    collectgarbage()
    loop()
    old = nil -- luacheck: no unused
    loop()
    assert(watched[1], ("%s: a full collection in a loop over %d elements"):format(limits, size))
    assert(result[size] == 7)
  end
end
