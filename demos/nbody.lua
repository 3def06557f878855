-- Two galaxies collide, every star pulling every other, in a kernel tiled through local memory
local cl, view = require "clune", require "clune.view"

local tile, disc_mass = 256, 0.15
local k = cl.program { file = "nbody.cl", defines = { TILE = tile } }

---Fills half of the rows with a core of mass 1 in a spinning disc.
local function galaxy(state, rng, before, centre, drift, tilt, tint)
  local count, light = state.count // 2, math.min(1, math.sqrt(8192 / state.count))
  cl.each(state.count, function(row)
    local star = row - before
    if star < 1 or star > count then return end
    local share, angle = (star - 1) / (count - 1), 2 * math.pi * rng:uniform()
    local radius = 0.9 * share ^ 0.7
    local speed = radius * math.sqrt((1 + disc_mass * share) / (radius ^ 2 + 0.01) ^ 1.5)
    local across, along = cl.vec(1.0, 0, 0), cl.vec(0, math.cos(tilt), math.sin(tilt))
    local at = centre + (across * math.cos(angle) + along * math.sin(angle)) * radius
    local move = drift + (along * math.cos(angle) - across * math.sin(angle)) * speed
    local color = cl.vec(1, 0.8, 0.5) * (1 - math.sqrt(share)) + tint * math.sqrt(share)
    state.bodies[row] = cl.vec(at.x, at.y, at.z, star == 1 and 1 or disc_mass / (count - 1))
    state.moves[row] = cl.vec(move.x, move.y, move.z, 0)
    state.places[row], state.glow[row], state.colors[row] = at, color * 0.07, color * (0.8 * light)
  end)
end

local function start(state, count, tilt)
  state.count, state.tilt, state.first_energy = count, tilt, nil
  for name, width in pairs { bodies = 4, moves = 4, places = 3, glow = 3, colors = 3 } do
    state[name] = cl.empty({ count, width }, "float32")
  end
  local rng, centre, drift = cl.rng(1), cl.vec(-1.3, -0.75, 0.0), cl.vec(0.42, -0.06, 0.0)
  galaxy(state, rng, 0, centre, drift, 0.3, cl.vec(0.2, 0.45, 1.0))
  galaxy(state, rng, count // 2, centre * -1, drift * -1, math.rad(tilt), cl.vec(1.0, 0.3, 0.35))
end

return {
  title = "Colliding galaxies", size = { 960, 720 }, animate = true,
  params = {
    view.choice("stars", { 8192, 2048, 32768, 131072 }),
    view.slider("tilt", 45, { min = 0, max = 180, step = 1 }),
    view.slider("time_step", 0.015, { min = 0.001, max = 0.03 }),
    view.orbit("camera", { distance = 6, pitch = 0 }),
    view.button("restart"),
  },
  draw = function(frame)
    local p, state = frame.params, frame.state
    if p.restart or state.count ~= p.stars or state.tilt ~= p.tilt then
      start(state, p.stars, p.tilt)
    end

    if frame.dt > 0 then -- leapfrog: a kick, then a drift
      k.pull({ p.stars, group = math.min(tile, k.pull.max_group), round = true },
        state.moves, state.bodies, p.stars, 0.1, p.time_step)
      k.drift(p.stars, state.bodies, state.places, state.moves, p.time_step)
      -- The sum stays an array, so the chart costs no wait.
      local energy = state.moves[{ {}, 4 }]:sum { keepdims = true }
      state.first_energy = state.first_energy or energy
      frame:track("energy drift", 1 - energy / state.first_energy)
    end

    -- A wide faint disc for the glow, then a sharp one for the star: their light adds up.
    local size = 9 * math.min(1, math.sqrt(8192 / p.stars))
    frame:points(state.places, { camera = p.camera, size = size, color = state.glow })
    return frame:points(state.places, { camera = p.camera, size = 1.5, color = state.colors })
  end,
}
