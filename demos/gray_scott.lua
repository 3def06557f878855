-- Two chemicals that grow patterns, in array expressions alone; paint with the mouse
local cl, view = require "clune", require "clune.view"

local n = 380
local rows, columns = cl.range(1, n):reshape { n, 1 }, cl.range(1, n)

local patterns = { -- feed and kill rates
  coral = { 0.0545, 0.062 },
  maze = { 0.029, 0.057 },
  cells = { 0.0367, 0.0649 },
  waves = { 0.014, 0.045 },
}

local function laplacian(a)
  return a:roll(1, 1) + a:roll(-1, 1) + a:roll(1, 2) + a:roll(-1, 2) - 4 * a
end

-- All of this becomes one kernel, with no array in between.
local react = cl.compile(function(u, v, feed, kill)
  local reaction = u * v * v
  local next_u = u + 0.2 * laplacian(u) - reaction + feed * (1 - u)
  local next_v = v + 0.1 * laplacian(v) + reaction - (feed + kill) * v
  return next_u, next_v:maximum(1e-12) -- some CPUs crawl on subnormal numbers
end)

local function drop(v, row, column, radius)
  local distance = (rows - row) ^ 2 + (columns - column) ^ 2
  return cl.where(distance:lt(radius ^ 2), 0.5, v)
end

return {
  title = "Gray-Scott reaction",
  size = { 2 * n, 2 * n },
  animate = true,
  smooth = true,
  colormap = "viridis",
  range = { 0, 0.42 },
  relief = 0.15,
  params = {
    view.choice("pattern", { "coral", "maze", "cells", "waves" }),
    view.slider("feed", 0.0545, { min = 0, max = 0.1 }),
    view.slider("kill", 0.062, { min = 0.03, max = 0.075 }),
    view.slider("speed", 20, { min = 1, max = 200, step = 1, log = true }),
    view.button("restart"),
  },
  draw = function(frame)
    local p, state, mouse = frame.params, frame.state, frame.mouse
    if p.pattern ~= (state.pattern or "coral") then
      p.feed, p.kill = table.unpack(patterns[p.pattern])
    end
    state.pattern = p.pattern

    local u, v = state.u, state.v
    if not u or p.restart then
      u, v = cl.ones { n, n }, cl.zeros { n, n }
      for k = 1, 21 do -- like the seeds of a sunflower
        local radius, angle = 0.085 * n * math.sqrt(k - 0.7), 2.39996 * k
        v =
          cl.eval(drop(v, n / 2 + radius * math.sin(angle), n / 2 + radius * math.cos(angle), 3.5))
      end
    end
    if mouse.down then v = cl.eval(drop(v, mouse.row, mouse.column, 3.5)) end

    local feed, kill = cl.array(p.feed), cl.array(p.kill) -- as arrays, so that one record serves
    for _ = 1, frame.dt > 0 and p.speed or 0 do u, v = react(u, v, feed, kill) end
    state.u, state.v = u, v
    return v
  end,
}
