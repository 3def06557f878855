-- Each shipped demo against its physics or its mathematics. None of this needs a window.
local cl = require "clune"
local view = require "clune.view"
local T = require "support"

local function run(session, frames)
  local result
  for _ = 1, frames do result = session:step() end
  return result
end

local function shipped(name) return ("%s/demos/%s"):format(T.root, name) end

-- Escape counts and the last |z|^2 in NumPy's float64, from z, c, iterations and a bailout of 1e4.
local escape_in_numpy = [[
steps, size = np.zeros(z.shape), np.zeros(z.shape)
with np.errstate(all="ignore"):
    for _ in range(iterations):
        size = np.where(size < 1e4, abs(z) ** 2, size)
        steps += size < 1e4
        z = z * z + c
    time = steps - np.log2(np.log(size) / np.log(1e4))
]]

local function grid_in_numpy(extent, width, height)
  return ([[
x = %a + (np.arange(%d) + 0.5) * (%a / %d)
y = %a - (np.arange(%d) + 0.5) * (%a / %d)
grid = x + 1j * y[:, None]
]]):gsub("%%a", "float.fromhex('%%a')"):format(extent[1], width, extent[2] - extent[1], width,
    extent[4], height, extent[4] - extent[3], height)
end

-- The share of pixels that differ. Near the set's edge, rounding decides.
local function share_apart(values, code, tolerance)
  return (values - T.numpy(code .. ".astype(np.float32)", {}, cl)):abs():le(tolerance):eq(false):mean()
end

describe("julia", function()
  it("has NumPy's smooth escape times", function()
    local session = view.session("julia", { size = { 131, 90 }, set = { c = { -0.4, 0.3 }, iterations = 60 } })
    local values = session:step()
    local code = grid_in_numpy(session.camera:extent(), 131, 90) .. "z, c, iterations = grid, -0.4 + 0.3j, 60\n"
      .. escape_in_numpy .. "np.log2(1 + np.where(size < 1e4, steps, time))"
    assert.is_true(share_apart(values, code, 1e-3) < 0.002)
    T.assert_array(session:picture(), values:colorize { colormap = "rainbow", relief = true })
  end)

  it("is the unit disc for c = 0", function()
    local values = view.session("julia", { size = { 320, 320 }, set = { c = "0,0" } }):step()
    assert.near(math.pi, values:eq(values:max()):sum() * 0.01 ^ 2, 0.01)
  end)
end)

describe("mandelbrot", function()
  it("has the set's known area", function()
    local values = view.session("mandelbrot", { size = { 340, 255 }, set = { iterations = 5000 } }):step()
    assert.near(1.5066, values:eq(0):sum() * 0.01 ^ 2, 0.015)
  end)

  if T.has("float64") then
    it("agrees with NumPy at a zoom of 1e11", function()
      local session = view.session("mandelbrot", { size = { 61, 45 }, set = { place = "star" } })
      local values, extent = session:step(), session.camera:extent()
      assert.near(2.55e-11, extent[4] - extent[3], 1e-13)
      local code = grid_in_numpy(extent, 61, 45) .. "z, c, iterations = grid, grid, 500\n" .. escape_in_numpy
        .. "np.where(size < 1e4, 0, 0.5 - 0.48 * np.cos((np.sqrt(time + 1) - 1.7) * 0.6))"
      assert.is_true(share_apart(values, code, 2e-3) < 0.01)
      assert.is_true(values:std() > 0.02, "float32 would give one flat colour")
    end)
  end
end)

describe("gray_scott", function()
  it("takes the steps that NumPy takes", function()
    local session = view.session("gray_scott")
    run(session, 2)
    local before = { u = session.state.u, v = session.state.v }
    T.assert_numpy(session:step(), [[
lap = lambda a: sum(np.roll(a, s, k) for s in (1, -1) for k in (0, 1)) - 4 * a
for _ in range(20):
    r = u * v * v
    u, v = u + 0.2 * lap(u) - r + 0.0545 * (1 - u), v + 0.1 * lap(v) + r - (0.0545 + 0.062) * v
v]], before, { atol = 1e-5, rtol = 1e-4 })
    assert.is_true(session.state.v:sum() > before.v:sum(), "the seeds grow")
  end)

  it("is painted under the mouse, and takes a pattern's rates", function()
    local session = view.session("gray_scott", { set = { pattern = "maze" } })
    assert.equal(0, session:step(0)[{ 19, 361 }])
    assert.same({ 0.029, 0.057 }, { session.params.feed, session.params.kill })
    session.mouse = { x = 0.95, y = 0.95, down = true }
    assert.equal(0.5, session:step(0)[{ 19, 361 }])
  end)
end)

describe("fluid", function()
  local function buffer(session, name) return session.buffers[name].array end

  it("flows the way it is stirred, and neither piles up nor leaks", function()
    local session = view.session("fluid", { size = { 64, 64 }, set = { automatic = false } })
    for step = 1, 12 do
      session.mouse = { x = 0.3 + step / 60, y = 0.75, down = true }
      session:step()
    end
    local flow = buffer(session, "flow")
    assert.is_true(flow[{ 96, 62, 1 }] > 0.4)
    local ratio = T.numpy([[
def outflow(f):
    return np.diff(f[:, :, 0], axis=1, append=0) + np.diff(f[:, :, 1], axis=0, append=0)
float(np.linalg.norm(outflow(after)) / np.linalg.norm(outflow(before)))]],
      { before = buffer(session, "moved"), after = flow })
    assert.is_true(ratio < 0.1, ratio)
    assert.same({ 0, 0 }, { flow[{ {}, 1, 1 }]:abs():max(), flow[{ 1, {}, 2 }]:abs():max() })
    local picture = session:picture()
    assert.is_true(picture[{ 16, 31, { 1, 3 } }]:max() > 120 and picture[{ 56, 31, { 1, 3 } }]:max() < 30)
  end)

  it("packs exactly the sparks that live on, in order, without waiting", function()
    local session = view.session("fluid", { size = { 64, 64 } })
    for _ = 1, 20 do session:step(1 / 30) end
    local life = buffer(session, "sparks")[{ {}, 3 }]:copy()
    local left = life - 1 / 30
    local survivors = left[left:gt(0)]
    assert.is_true(survivors.size > 400 and survivors.size < life:gt(0):sum())
    session.params.sparks = false
    -- The one download is the readout's fetch.
    assert.equal(1, T.counted(cl, function() session:step(1 / 30) end).downloads)
    cl.sync()
    session.readouts:update()
    assert.equal(tostring(survivors.size), session.readouts[1].text)
    local packed = buffer(session, "sparks")[{ {}, 3 }]
    assert.equal(survivors.size, buffer(session, "count")[1])
    assert.equal(survivors.size, packed:count_nonzero())
    T.assert_array(packed[{ { 1, survivors.size } }], survivors, { atol = 1e-6 })
  end)
end)

describe("nbody", function()
  it("pulls as the direct sum does, when tiles and groups are not full", function()
    local pull = cl.program { file = shipped("nbody.cl"), defines = { TILE = 256 } }.pull
    local bodies = T.numpy("np.random.default_rng(2).random((700, 4), dtype=np.float32)", {}, cl)
    local kicks = cl.zeros({ 700, 4 }, "float32")
    pull({ 700, group = math.min(256, pull.max_group), round = true }, kicks, bodies, 700, 0.1, 0.5)
    T.assert_numpy(kicks[{ {}, { 1, 3 } }], [[
d = b[None, :, :3].astype(float) - b[:, None, :3]
0.5 * (d * (b[:, 3] / ((d * d).sum(2) + 0.01) ** 1.5)[:, :, None]).sum(1)]],
      { b = bodies }, { atol = 2e-3, rtol = 1e-4, dtype = false })
  end)

  it("conserves energy and momentum as the galaxies fall together", function()
    local session = view.session("nbody", { size = { 64, 48 }, set = { stars = 2048 } })
    local function totals()
      -- Velocities are half a step behind places.
      return T.numpy([[
m, v = b[:, 3].astype(float), v[:, :3].astype(float)
p = b[:, :3] - v * 0.015 / 2
r = np.sqrt(sum((p[:, k] - p[:, k, None]) ** 2 for k in range(3)) + 0.01)
np.fill_diagonal(r, np.inf)
kinetic = (m * (v * v).sum(1)).sum() / 2
np.array([kinetic - m @ (1 / r) @ m / 2, kinetic, *(m @ v)], np.float32)]],
        { b = session.state.bodies, v = session.state.moves }, cl):totable()
    end
    session:step()
    local before = totals()
    assert.is_true(run(session, 150)[{ {}, {}, 1 }]:max() == 255)
    local after = totals()
    assert.is_true(after[2] > 1.5 * before[2])
    assert.near(before[1], after[1], 0.005 * after[2])
    for axis = 3, 5 do assert.near(before[axis], after[axis], 1e-5) end
    assert.near(after[1], session.state.moves[{ {}, 4 }]:sum(), 0.01 * after[2])
    session.readouts:update()
    local drift = session.readouts[1].samples
    assert.is_true(drift[1] == 0 and drift[#drift] ~= 0 and math.abs(drift[#drift]) < 0.01)
  end)
end)

describe("hologram", function()
  local session = view.session("hologram")
  local function at(distance, plate)
    session.params.distance, session.params.plate = distance, plate or "hologram"
    return session:step()
  end

  it("brings each figure to a focus at its own depth, and loses no light", function()
    local power = (at(0) ^ 2):sum()
    local parts = { [20] = { { 60, 280 }, { 40, 200 } }, [50] = { { 60, 280 }, { 310, 470 } },
      [80] = { { 330, 470 }, {} } }
    for depth, part in pairs(parts) do
      local function sharpness(distance) return (at(distance)[part] ^ 4):sum() end
      assert.is_true(sharpness(depth) > 1.5 * math.max(sharpness(depth - 8), sharpness(depth + 8)))
      assert.near(power, (at(depth) ^ 2):sum(), 1e-4 * power)
    end
  end)

  it("gives Young's fringes, a wavelength times the distance over the slits' gap apart", function()
    local line = at(100, "slits")[257]:totable()
    local spacing = 532e-6 * 100 / 0.3 / (4 / 512)
    local function level(fringes) return line[257 + math.floor(fringes * spacing + 0.5)] end
    for order = 0, 1 do assert.is_true(level(order) > 4 * level(order + 0.5)) end
  end)
end)

describe("raymarch", function()
  it("shows the ball in its tint under the sky", function()
    local picture = view.session("raymarch", { size = { 64, 48 }, set = { tint = { 0, 1, 0 } } }):step()
    local ball, corner = picture[{ 18, 32 }]:totable(), picture[{ 1, 1 }]:totable()
    assert.is_true(ball[2] > ball[1] + 0.2 and corner[3] > corner[1])
  end)
end)

describe("splash", function()
  it("spreads along the floor", function()
    local session = view.session("splash", { size = { 64, 48 } })
    local function lower_right() return session:step()[{ { 40, 48 }, { 36, 64 }, 3 }]:mean() end
    local before = lower_right()
    for _ = 1, 60 do session:step() end
    assert.is_true(lower_right() > before)
  end)
end)
