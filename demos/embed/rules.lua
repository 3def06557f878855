-- The rules of simulation.c and worker.c: heat spreads along a ring, and some of it leaks away.

local cl = require "clune"

local spread, leak = 0.25, 0.01

---@param rod clune.Array The host's own buffer.
---@return number heat
local function step(rod)
  local flow = cl.roll(rod, 1) + cl.roll(rod, -1) - 2 * rod
  rod:assign((rod + spread * flow) * (1 - leak))
  return rod:sum() --[[@as number]]
end

return { step = step }
