-- Ink and sparks in a fluid that you stir; a scan packs the sparks that still glow
local cl, view = require "clune", require "clune.view"

local n, fine, capacity, births = 128, 448, 16384, 24
local k = cl.program {
  file = "fluid.cl", options = "-cl-denorms-are-zero",
  defines = { N = n, FINE = fine, CAPACITY = capacity },
}

-- The running count of live sparks is each one's place in the packed list. The total stays on the
-- device, where `ignite` adds new sparks after it, so nothing waits.
local pack = cl.scan {
  inputs = "float life, const float4 *sparks, float4 *packed, int *count",
  type = "int", map = "life > 0", combine = "a + b", neutral = "0",
  store = "if (item > previous) packed[previous] = sparks[i]; if (i == n - 1) *count = item;",
}

---Where the spoon is and how it moves, in a box of side 1.
local function spoon(frame)
  local mouse, state, t = frame.mouse, frame.state, frame.time
  local by = mouse.down and "hand" or frame.params.automatic and "itself" or nil
  local x, y = 0.5 + 0.32 * math.sin(1.9 * t), 0.5 + 0.32 * math.sin(2.7 * t + 1)
  if mouse.down then x, y = mouse.x, mouse.y end
  local last = by and state.by == by and state.at or { x, y }
  state.by, state.at = by, { x, y }
  return by and { x, y, (x - last[1]) / frame.dt, (y - last[2]) / frame.dt }
end

-- Overshooting spreads pressure far in few passes, and the last ones smooth what that leaves.
local settle = cl.compile(function(pressure, moved)
  for pass = 1, 70 do k.relax({ n // 2, n }, pressure, moved, pass % 2, pass <= 64 and 1.9 or 1) end
end)

local function advance(frame, ink, sparks)
  local p, dt = frame.params, math.min(frame.dt, 1 / 30)
  local flow = frame:buffer("flow", { n, n, 2 }, "float32")
  local moved = frame:buffer("moved", { n, n, 2 }, "float32")
  local pressure = frame:buffer("pressure", { n, n }, "float32")
  local count = frame:buffer("count", 1, "int32")
  local stir = spoon(frame)
  local at, radius, hue = stir or { 0, 0, 0, 0 }, stir and p.spoon or 0, 0.9 * frame.time

  k.carry_flow({ n, n }, moved, flow, dt, p.swirl, at, radius)
  settle(pressure, moved)
  k.project({ n, n }, flow, moved, pressure)

  local carried <close> = cl.empty(ink.shape, "float32")
  k.carry_ink({ fine, fine }, carried, ink, flow, dt, math.exp(-p.fade * dt), at, radius, hue)
  ink:assign(carried)

  local drifted <close> = cl.empty(sparks.shape, "float32")
  k.drift(capacity, drifted, sparks, flow, dt)
  sparks:fill(0)
  pack(drifted[{ {}, 3 }], drifted, sparks, count)
  if stir and p.sparks then k.ignite(births, sparks, count, at, radius, frame.index * births) end
  frame:text("live sparks", count)
end

return {
  title = "Fluid", size = { 720, 720 }, extent = { 0, 1, 0, 1 }, animate = true,
  params = {
    view.slider("spoon", 0.045, { min = 0.01, max = 0.12 }),
    view.slider("swirl", 4, { min = 0, max = 20 }),
    view.slider("fade", 0.12, { min = 0, max = 2 }),
    view.toggle("sparks", true),
    view.toggle("automatic", true),
  },
  draw = function(frame)
    local ink = frame:buffer("ink", { fine, fine, 4 }, "float32")
    local sparks = frame:buffer("sparks", { capacity, 4 }, "float32") -- x, y, seconds left, unused
    if frame.dt > 0 then advance(frame, ink, sparks) end

    local picture = frame:buffer("picture", { frame.height, frame.width, 4 }, "uint8")
    k.show({ frame.width, frame.height }, picture, ink, frame.extent)
    local glow = sparks[{ {}, { 3, 3 } }] * cl.array({ 1, 0.7, 0.4 }, "float32")
    local places = sparks[{ {}, { 1, 2 } }]
    return frame:points(places, { background = picture, color = glow, size = 1.3 })
  end,
}
