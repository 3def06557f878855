-- The wave equation on a pond, with rain. This is Lua 5.4, which main.lua runs through clune.host.

local cl = require "clune"

-- The host sets the first two, and the third lasts across loads.
local width, height, state = _ENV.width, _ENV.height, _ENV.state

local rows, columns = cl.linspace(0, 1, height):reshape { height, 1 }, cl.linspace(0, 1, width)
state.now = state.now or cl.zeros { height, width }
state.before = state.before or state.now:copy()
cl.eval(rows, columns, state.now, state.before)

---@param depth number
---@param across number From 0 to 1, as is `down`.
---@param down number
---@return clune.Array
local function dent(depth, across, down)
  local distance = ((columns - across) * width) ^ 2 + ((rows - down) * height) ^ 2
  return depth * cl.exp(-distance:minimum(600) / 20)
end

---Every frame is the same work with other numbers, so only the first builds kernels.
---@param pressed boolean
---@param across number
---@param down number
---@return clune.Array picture
local function step(pressed, across, down)
  local rains = not pressed and math.random(30) == 1
  if rains then across, down = math.random(), math.random() end
  local push = dent(pressed and 0.3 or rains and 1.0 or 0.0, across, down)
  local now, before = cl.eval(state.now - push, state.before - push)
  for _ = 1, 2 do
    local around = now:roll(1, 1) + now:roll(-1, 1) + now:roll(1, 2) + now:roll(-1, 2)
    now, before = cl.eval(0.996 * (around / 2 - before)), now
  end
  state.now, state.before = now, before
  return cl.colorize(now, { colormap = "coolwarm", range = { -0.15, 0.15 }, relief = 0.05 })
end

return { step = step }
