-- What the scheduler promises, by the counters: launches, memory and builds.
local T = require "support"

local all, mid, lo, hi = {}, { 2, -2 }, { 1, -3 }, { 3, -1 }
local CLOSE = { rtol = 2e-5, atol = 2e-6 }

local function noise(ctx, shape, seed) return ctx.eval(ctx.rng(seed or 1):uniform(shape)) end

local function builds(counts) return counts.compiles + counts.cache_hits end

for name, ctx in T.kernel_shapes { small_arrays = true } do
  -- `make` must take `launches`, and give what `python` does.
  local function expect(launches, make, python, inputs)
    local result
    assert.equal(launches, T.counted(ctx, function() result = ctx.eval(make()) end).launches)
    T.assert_numpy(result, python, inputs, CLOSE)
  end

  describe("one launch, in " .. name .. " kernels,", function()
    local a, b = noise(ctx, { 90, 1024 }), noise(ctx, { 90, 1024 }, 2)
    local inputs = { a = a, b = b }
    local along = { axis = -1, keepdims = true }

    it("takes a softmax along rows of any length", function()
      for _, shape in ipairs { { 90, 1024 }, { 700, 10 }, { 150, 33 }, { 300, 4999 } } do
        local x = noise(ctx, shape)
        expect(1, function()
          local e = ctx.exp(x - x:max(along))
          return e / e:sum(along)
        end, "e = np.exp(x - x.max(1, keepdims=True)); e / e.sum(1, keepdims=True)", { x = x })
      end
    end)

    it("standardises rows", function()
      expect(1, function() return (a - a:mean(along)) / a:std(along) end,
        "(a - a.mean(1, keepdims=True)) / a.std(1, keepdims=True)", inputs)
    end)

    it("takes a view of a pending expression", function()
      expect(1, function() return (a * b)[{ { 3, 80, 2 }, { -2, 1, -1 } }] + 1 end,
        "(a * b)[2:80:2, -2::-1] + 1", inputs)
      expect(1, function() return (a * b):transpose() + 1 end, "(a * b).T + 1", inputs)
      expect(1, function() return (a + b[1]):reshape { 1024, 90 } + 1 end, "(a + b[0]).reshape(1024, 90) + 1", inputs)
      expect(1, function() return (a:transpose() * 2):reshape { -1 } + 1 end, "(a.T * 2).ravel() + 1", inputs)
    end)

    it("joins expressions", function()
      expect(1, function() return ctx.concat({ a * 2, b[{ { 1, 7 } }] - 3, ctx.sin(a) }) + 1 end,
        "np.concatenate([a * 2, b[:7] - 3, np.sin(a)]) + 1", inputs)
      expect(1, function() return ctx.concat({ a[{ all, { 1, 1 } }] * 2, b * a }, 2) + 1 end,
        "np.concatenate([a[:, :1] * 2, b * a], 1) + 1", inputs)
      expect(1, function() return ctx.stack({ a * 2, a * b, b }, 3) + 1 end,
        "np.stack([a * 2, a * b, b], 2) + 1", inputs)
    end)

    it("gathers by indices whose bounds are known, and does not wait", function()
      local at = ctx.eval(ctx.rng(3):integers(5000, { high = 89 }))
      local counts = T.counted(ctx, function()
        ctx.eval(a.flat[at * 7 + 1] + 1, a[91 - at] + 1)
      end)
      assert.same({ 2, 0 }, { counts.launches, counts.downloads })
      expect(1, function() return a[at + 1] + 1 end, "a[at] + 1", { a = a, at = at })
    end)

    it("sets four edges", function()
      local edges = {
        ["u[0] = 1; u[-1] = 2; u[:, 0] = 3; u[:, -1] = 4; u"] = function(u)
          u[1] = 1
          u[-1] = 2
          u[{ all, 1 }] = 3
          u[{ all, -1 }] = 4
        end,
        ["u[:, -1] = u[:, -2]; u[0] = u[1]; u[:, 0] = u[:, 1]; u[-1] = 0; u"] = function(u)
          u[{ all, -1 }] = u[{ all, -2 }]
          u[1] = u[2]
          u[{ all, 1 }] = u[{ all, 2 }]
          u[-1] = 0
        end,
        ["u[0] = b[4] * 2; u[-1] = -b[5]; u[:, 0] = b[:, 6] + 1; u[:, -1] = b[:, 7] ** 2; u"] = function(u)
          u[1] = b[5] * 2
          u[-1] = -b[6]
          u[{ all, 1 }] = b[{ all, 7 }] + 1
          u[{ all, -1 }] = b[{ all, 8 }] ^ 2
        end,
      }
      for python, set in pairs(edges) do
        local u = ctx.eval(a:copy())
        expect(1, function()
          set(u)
          return u
        end, "u = a.copy(); " .. python, inputs)
      end
    end)

    it("does a stencil with its rim", function()
      local start = noise(ctx, { 40, 41, 42 })
      local u = ctx.eval(start:copy())
      expect(1, function()
        u[{ mid, mid, mid }] = u[{ lo, mid, mid }] + u[{ mid, hi, mid }] + u[{ mid, mid, lo }]
        return u
      end, "v = u.copy(); v[1:-1, 1:-1, 1:-1] = u[:-2, 1:-1, 1:-1] + u[1:-1, 2:, 1:-1] + u[1:-1, 1:-1, :-2]; v",
        { u = start })
    end)

    it("does a small stencil and then its edges, where the device can tell when it is done", function()
      local start, device = noise(ctx, { 70, 91 }), ctx.device()
      local u, w = ctx.eval(start:copy(), start * 2)
      local launches = device.platform:find(name == "cpu" and "Portable Computing Language" or "NVIDIA") and 1 or 2
      local function edges(v)
        v[{ all, -1 }] = v[{ all, -2 }]
        v[1] = v[2]
        v[{ all, 1 }] = v[{ all, 2 }]
        v[-1] = 7
        return v
      end
      local python = "v[1:-1, 1:-1] = u[:-2, 1:-1] * u[1:-1, 2:]; v[:, -1] = v[:, -2]; v[0] = v[1]; v[:, 0] = v[:, 1]; "
        .. "v[-1] = 7; v"
      expect(launches, function()
        w[{ mid, mid }] = u[{ lo, mid }]:square():sqrt() * u[{ mid, hi }]
        return edges(w)
      end, "v = u * 2; " .. python, { u = start })
      expect(launches, function()
        u[{ mid, mid }] = u[{ lo, mid }] * u[{ mid, hi }]
        return edges(u)
      end, "v = u.copy(); " .. python, { u = start })
    end)

    it("rolls a short expression, but for the store that a CPU prefers", function()
      local stores = name == "cpu" and 1 or 0
      expect(stores + 1, function() return (a * b + 2):roll({ 1, -3 }, { 1, 2 }) - a end,
        "np.roll(a * b + 2, (1, -3), (0, 1)) - a", inputs)
      local for_sum = T.counted(ctx, function() ctx.eval(b:sum { axis = "all" }) end).launches
      expect(for_sum + stores + 1, function() return (a * b:sum { axis = "all" } + b):roll(5, 2) / 1e5 end,
        "np.roll(a * b.sum() + b, 5, 1) / 1e5", inputs)
    end)

    it("sums neighbours along a line, in any order and from any start", function()
      local line = a:flatten():eval()
      for _, case in ipairs { { 0, 6, 1, 5000 }, { 7, 1, -1, 5001 } } do
        local first, last, step, count = table.unpack(case)
        expect(1, function()
          local sum = 0
          for k = first, last, step do sum = sum + line[{ { k + 1, k + count } }] * (k + 1.5) end
          return sum:sqrt()
        end, ("np.sqrt(sum(x[k:k + %d] * (k + 1.5) for k in range(%d, %d, %d)))")
          :format(count, first, last + step, step), { x = line })
      end
    end)

    it("sums 81 shifted copies", function()
      expect(1, function()
        local sum = 0
        for k = 0, 80 do sum = sum + a[{ { k // 9 + 1, k // 9 + 82 }, { k % 9 + 1, k % 9 + 1016 } }] * k end
        return sum
      end, "sum(a[k // 9:k // 9 + 82, k % 9:k % 9 + 1016] * k for k in range(81))", inputs)
    end)
  end)

  describe("nothing is stored for each pair, in " .. name .. " kernels, by", function()
    local function expect_small(shape, make, python, limit)
      local tight <close> = require("clune").open { kernel_shape = name, memory_limit = "1G" }
      local x, result = noise(tight, shape), nil
      assert.is_true(T.counted(tight, function() result = tight.eval(make(tight, x)) end).bytes_peak < limit)
      T.assert_numpy(result, python, { x = x }, { rtol = 1e-3, atol = 1e-2 })
    end

    it("all-pairs forces", function()
      expect_small({ 500, 3 }, function(cl, x)
        local d = x:expand_dims(1) - x:expand_dims(2)
        local r2 = (d * d):sum { axis = 3, keepdims = true } + 0.01
        return (d / (r2 * cl.sqrt(r2))):sum { axis = 2 }
      end, "d = x[None] - x[:, None]; (d / ((d * d).sum(2, keepdims=True) + 0.01) ** 1.5).sum(1)", 500 * 500)
    end)

    it("the nearest of 32 centres", function()
      expect_small({ 20000, 3 }, function(_, x)
        return ((x:expand_dims(2) - x[{ { 1, 32 } }]) ^ 2):sum { axis = 3 }:argmin { axis = 2 }
      end, "((x[:, None] - x[:32]) ** 2).sum(2).argmin(1) + 1", 20000 * 32)
    end)
  end)
end

describe("pending work", function()
  local cl = require "clune"

  local ways = {
    slice = function(u) return u[{ { 1, 8 } }]:copy() end,
    sum = function(u) return u:max { axis = "all" } end,
    gather = function(u, at) return u[at] end,
  }
  for name, keep in pairs(ways) do
    it("does not pin a large array for a small " .. name, function()
      for _, in_place in ipairs { true, false } do
        local ctx <close> = cl.open { memory_limit = "256M" }
        local u, at, kept = ctx.zeros(1000000), ctx.range(1, 5000, 1, "int32"), {}
        for i = 1, 200 do
          if in_place then u:assign(u + 1) else u = ctx.eval(u + 1) end
          kept[i] = keep(u, at)
        end
        collectgarbage()
        assert.is_true(ctx.stats().bytes_live < (in_place and 14e6 or 90e6))
        for i = 1, 200, 7 do assert.equal(i, kept[i].flat[1]) end
      end
    end)
  end

  it("fits wherever eager work does", function()
    for _, fuse in ipairs { false, true } do
      local ctx <close> = cl.open { memory_limit = "64M", fuse = fuse }
      local kept = {}
      for i = 1, 40 do kept[i] = ctx.full(250000, i + 0.0) + ctx.ones(250000) + ctx.ones(250000) end
      for i = 1, 40 do assert.equal(i + 2, kept[i][-1]) end
    end
  end)

  it("is looked at by only a few of the writes that pass it", function()
    local ctx <close> = cl.open()
    local n = 3000
    local a, old = ctx.zeros { n, 40 }, {}
    local counts = T.counted(ctx, function()
      for i = 2, n do
        old[i] = a[i - 1]:copy()
        a[i] = i
      end
    end)
    -- Each copy that has been made holds a block of its own, and no longer reads `a`.
    assert.is_true(counts.bytes_live >= (n - 40) * 256 and counts.bytes_live <= n * 256)
    for i = 3, n, 97 do assert.equal(i - 1, old[i][40]) end
  end)

  it("does not make a small write copy the array", function()
    local ctx <close> = cl.open()
    local a, kept = ctx.eval(ctx.range(1, 1000000, 1, "float32")), {}
    collectgarbage "stop"
    local counts = T.counted(ctx, function()
      for i = 1, 200 do
        kept[i] = a * 2
        a[i] = 0
      end
    end)
    collectgarbage "restart"
    assert.is_true(counts.bytes_peak < 1000000)
    for _, i in ipairs { 200, 1, 100 } do
      assert.same({ 2 * i, i == 1 and 2 or 0, 2e6 }, { kept[i][i], kept[i][1], kept[i][-1] })
    end
  end)
end)

describe("a loop", function()
  local cl = require "clune"

  it("that branches at random stops compiling", function()
    local ctx <close> = cl.open()
    local x, v, expected = ctx.ones(2000), ctx.ones(2000), 1
    math.randomseed(7)
    local counts = T.counted(ctx, function()
      for step = 1, 6400 do
        local heads = math.random(2) == 1
        x, expected = heads and x + v or x * 0.5, heads and expected + 1 or expected * 0.5
        if step > 3200 and step % 100 == 0 then ctx.eval(x) end
      end
    end)
    assert.near(expected, x[2000], 1e-5)
    assert.is_true(builds(counts) <= 4)
  end)

  it("on a CPU builds nothing for its rare work, and gets the same bits", function()
    local ctx <close> = cl.open { kernel_shape = "cpu" }
    local works = {
      function(_, a, b) return a * b - 3 end,
      function(_, a, b) return -a / b end,
      function(c, a, b) return c.where(a:lt(b), a:abs(), 0 / 0):minimum(b) end,
      function(_, a, b) return a:ge(0.5):astype "float32" + b[1] * b[{ all, { 2, 2 } }] end,
      function(_, a, b) return a:roll(3, 2):clip(0.2, 0.7) - b:flip(1):flip(2) end,
      function(_, a, b) return a[{ mid, mid }]:pad(1, { value = 4 }) * b:roll(-1, 1) end,
      function(_, a) return a:copy() end,
    }
    local a, b, results = noise(ctx, { 130, 141 }), noise(ctx, { 130, 141 }, 2), {}
    local counts = T.counted(ctx, function()
      for k, work in ipairs(works) do results[k] = work(ctx, a, b):tobytes() end
    end)
    assert.is_true(builds(counts) <= 3)
    counts = T.counted(ctx, function()
      for _ = 1, 600 do ctx.eval(works[3](ctx, a, b)) end
    end)
    assert.equal(1, builds(counts))
    local own = T.context { kernel_shape = "cpu", small_arrays = false }
    for k, work in ipairs(works) do assert(results[k] == work(own, a:to(own), b:to(own)):tobytes(), k) end
  end)

  it("that adds up many arrays is cut alike each time", function()
    local ctx <close> = cl.open { small_arrays = false }
    local start = noise(ctx, 5000)
    local function run()
      local x, p = ctx.zeros(5000), start
      for _ = 1, 70 do
        local step = 1 / (p * p):sum { axis = "all" }
        x, p = x + step * p, p:roll(1) + step * p
      end
      ctx.eval(x)
    end
    run()
    assert.equal(0, builds(T.counted(ctx, function() for _ = 1, 12 do run() end end)))
  end)

  it("is cut where it repeats", function()
    local ctx <close> = cl.open()
    local function slope(x, y, z) return 10 * (y - x), x * (28 - z) - y, x * y - 2.5 * z end
    local start, h = noise(ctx, 20000), 0.001
    local x, y, z = start, noise(ctx, 20000), noise(ctx, 20000)
    local counts = T.counted(ctx, function()
      for _ = 1, 100 do
        local a1, b1, c1 = slope(x, y, z)
        local a2, b2, c2 = slope(x + h / 2 * a1, y + h / 2 * b1, z + h / 2 * c1)
        local a3, b3, c3 = slope(x + h / 2 * a2, y + h / 2 * b2, z + h / 2 * c2)
        local a4, b4, c4 = slope(x + h * a3, y + h * b3, z + h * c3)
        x = x + h / 6 * (a1 + 2 * a2 + 2 * a3 + a4)
        y = y + h / 6 * (b1 + 2 * b2 + 2 * b3 + b4)
        z = z + h / 6 * (c1 + 2 * c2 + 2 * c3 + c4)
      end
      ctx.eval(x, y, z)
    end)
    assert.is_true(builds(counts) <= 3 and counts.launches <= 55)
    T.assert_numpy(x, [=[
      f = lambda s: np.array([10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 2.5 * s[2]])
      s, h = np.array([x, x, x], float), 0.001
      for _ in range(100):
        a = f(s); b = f(s + h / 2 * a); c = f(s + h / 2 * b); s = s + h / 6 * (a + 2 * b + 2 * c + f(s + h * c))
      s[0].astype("float32")
    ]=], { x = start }, { rtol = 1e-4 })
  end)

  it("uploads a table once", function()
    local ctx <close> = cl.open()
    local p = ctx.zeros { 5000, 3 }
    local counts = T.counted(ctx, function()
      for turn = 1, 20 do p = ctx.eval(p - (turn % 2 == 0 and { 0, 0, 4 } or { 1, 0, 0 })) end
    end)
    assert.equal(2, counts.uploads)
    assert.same({ -10, 0, -40 }, p[-1]:totable())
  end)

  it("sorts the same indices twice at most, and sees them change", function()
    local ctx <close> = cl.open { kernel_shape = "gpu" }
    local at, sums, launches = ctx.eval(ctx.range(0, 19999) % 100 + 1), ctx.zeros(100), {}
    for turn = 1, 4 do launches[turn] = T.counted(ctx, function() sums:add_at(at, 0.5) end).launches end
    assert.is_true(launches[4] <= 5 and launches[4] < launches[1])
    at[1] = 2
    sums:add_at(at, 0.5)
    assert.same({ 499.5, 500.5, 500 }, sums[{ { 1, 3 } }]:totable())
  end)
end)

describe("many additions through indices", function()
  it("are exact in GPU-shaped kernels, whatever their range", function()
    if not T.has "float64" then return pending "needs float64" end
    local ctx = T.context { kernel_shape = "gpu" }
    local rng, sums = ctx.rng(4), ctx.full({ 2, 2100 }, -0.0):transpose()
    local at = ctx.eval(rng:integers(30000, { low = 7, high = 4200 }))
    local values = ctx.eval(rng:normal(30000) * 2 ^ ((at % 64) * 4 - 140.0) * 2 ^ (rng:uniform(30000) * 14))
    at[{ { 1, 8 } }] = { 1, 1, 1, 2, 3, 3, 4, 5 }
    values[{ { 1, 8 } }] = { 1e6, 0.001, -1e6, math.huge, math.huge, -math.huge, -math.huge, 0 / 0 }
    sums:add_at(at, values)
    T.assert_numpy(sums, "s = np.zeros(4200); np.add.at(s, at - 1, v.astype(float)); s.reshape(-1, 2).astype('f')",
      { at = at, v = values }, { rtol = 2e-7 })
    assert.equal(-math.huge, 1 / sums.flat[6])
  end)
end)

describe("a wait is spared by", function()
  local ctx = T.context {}
  local a = ctx.eval(ctx.range(1, 60000, 1, "float32"))

  it("a mask that has been counted, until it changes", function()
    local mask, rows = (a % 3):eq(0), ctx.eval(a:expand_dims(2) + { 0, 1 })
    local picked
    assert.equal(1, T.counted(ctx, function() picked = { a[mask], (a * 2)[mask], rows[mask] } end).downloads)
    assert.same({ { 20000 }, 120000, { 60000, 60001 } }, { picked[1].shape, picked[2][-1], picked[3][-1]:totable() })
    mask[1] = true
    assert.equal(20001, #a[mask])
  end)

  it("indices near ones that have been checked, but none out of range gets by", function()
    local at = (a * 0.5 + 1):astype "int32"
    assert.equal(1, T.counted(ctx, function() ctx.eval(a[at] + a[at + 1] + a[at + 29999]) end).downloads)
    T.assert_error(function() return a[at + 30000] end, "index 60001 is out of range")
    T.assert_error(function() return a[at - 1] end, "index 0 is out of range")
  end)
end)

describe("a search", function()
  it("does not copy a column", function()
    local ctx <close> = require("clune").open()
    local rows = ctx.eval(ctx.range(1, 2000000, 1, "float32"):reshape { -1, 2 })
    local counts = T.counted(ctx, function()
      assert.equal(501, ctx.array(rows[{ all, 2 }]:searchsorted(1001)):item())
    end)
    assert.is_true(counts.bytes_peak < 100000)
  end)
end)
