-- What fusion promises, by the counters.
local cl = require "clune"
local T = require "support"

local SIZE = 100000

local function ramp(shape)
  local size = type(shape) == "table" and shape[1] * shape[2] or shape
  return cl.eval(cl.linspace(0, 1, size):reshape(shape))
end

local function expect_settled(step, warm_up, steps)
  for _ = 1, warm_up do step() end
  local counts = T.counted(cl, function()
    for _ = 1, steps do step() end
  end)
  assert.are.same({ 0, 0, 0 }, { counts.compiles, counts.cache_hits, counts.allocations })
end

describe("fusion", function()
  it("makes an expression one launch with no temporary", function()
    for _, size in ipairs { 10, SIZE } do
      local a, b, result = ramp(size), ramp(size), nil
      collectgarbage()
      local counts = T.counted(cl, function() result = cl.eval(cl.sqrt(a * a + b * b) * 0.5 + cl.sin(a)) end)
      assert.are.equal(1, counts.launches)
      assert.is_true(counts.bytes_live <= math.max(256, 4 * size * 9 / 8))
      T.assert_numpy(result, "np.sqrt(a*a + b*b) * np.float32(0.5) + np.sin(a)", { a = a, b = b }, { rtol = 1e-6 })
    end
  end)

  it("shares a kernel between results that are asked for together", function()
    local a = ramp(SIZE)
    local x = a + 1
    local y = x * a
    assert.are.equal(1, T.counted(cl, function() cl.eval(x, y, x) end).launches)
    T.assert_numpy(y, "(a + 1) * a", { a = a })
    T.assert_numpy(x, "a + 1", { a = a })
  end)

  it("keeps a node that a second kernel wants, and a costly one before it is broadcast", function()
    local a = ramp(SIZE)
    local shared = cl.sin(a)
    cl.eval(shared + 1)
    assert.are.equal(1, T.counted(cl, function() cl.eval(shared + 2) end).launches)
    assert.are.equal(1, T.counted(cl, function() cl.eval(shared + 3) end).launches)
    assert.is_nil(cl.explain(shared + 3):find("fused_sin", 1, true))
    local grid = ramp { 2, SIZE }
    assert.are.equal(2, T.counted(cl, function() cl.eval(grid + cl.sin(a)) end).launches)
  end)

  local inner, before, after = { 2, -2 }, { 1, -3 }, { 3, -1 }
  local function around(u)
    return u[{ before, inner }] + u[{ after, inner }] + u[{ inner, before }] + u[{ inner, after }]
  end
  local AROUND = "p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:]"
  local stencils = {
    slices = {
      function(u) u[{ inner, inner }] = around(u) * 0.25 end,
      "p = u.copy(); u[1:-1, 1:-1] = (" .. AROUND .. ") / 4; u", { "elementwise" },
    },
    rolls = {
      function(u) u:assign((u:roll(1, 1) + u:roll(-1, 1) + u:roll(1, 2) + u:roll(-1, 2)) * 0.25) end,
      "p = np.pad(u, 1, 'wrap'); (" .. AROUND .. ") / 4", { "elementwise" },
    },
    ["a pad"] = {
      function(u) u:assign(around(u:pad(1)) * 0.25) end,
      "p = np.pad(u, 1); (" .. AROUND .. ") / 4", { "elementwise" },
    },
  }
  for name, stencil in pairs(stencils) do
    it("passes over the grid once for a stencil of " .. name, function()
      local u, kernels = cl.eval(cl.sin(ramp { 300, 333 } * 1e4)), {}
      local old = cl.frombytes(u:tobytes(), u.dtype, u.shape)
      for i, entry in ipairs(cl.profile(function() stencil[1](u) end)) do
        assert.are.equal(1, entry.calls)
        kernels[i] = entry.name
      end
      table.sort(kernels)
      assert.are.same(stencil[3], kernels)
      T.assert_numpy(u, stencil[2], { u = old })
      expect_settled(function() stencil[1](u) end, 100, 200)
    end)
  end

  it("settles a loop that never asks for a value", function()
    local x, y, z = ramp(5000), ramp(5000), ramp(5000)
    local first = x:copy()
    local function step()
      x, y, z = x + 0.01 * (y - x), y + 0.001 * (x * (28 - z) - y), z + 0.001 * (x * y - 2.5 * z)
    end
    local counts = T.counted(cl, function() expect_settled(step, 200, 800) end)
    assert.is_true(counts.compiles + counts.cache_hits <= 8 and counts.launches <= 600)
    T.assert_numpy(x, [[
      y = z = x
      for _ in range(1000):
        x, y, z = x + 0.01 * (y - x), y + 0.001 * (x * (28 - z) - y), z + 0.001 * (x * y - 2.5 * z)
      x
    ]], { x = first })
  end)

  it("compiles once for any scalar", function()
    for _, size in ipairs { 10, SIZE } do
      local ctx <close> = cl.open()
      local a = ctx.ones(size)
      local counts = T.counted(ctx, function()
        for s = 1, 100 do assert.are.equal(s + 0.5, (a * (s + 0.5))[1]) end
      end)
      assert.are.equal(1, counts.compiles + counts.cache_hits)
    end
  end)

  it("builds at most three programs for twenty small expressions", function()
    local ctx <close> = cl.open()
    local a, b = ctx.linspace(1, 2, 10), ctx.rng(1):uniform(10)
    local expressions = {
      a + b, a - 2 * b, a / b, -a, a ^ b, a // 0.3, a % 0.3, cl.sqrt(a * a + b * b), cl.exp(-a) * cl.cos(b),
      cl.where(a:gt(1.5) & b:lt(0.5), a, 0), cl.clip(a, 1.2, 1.8), cl.maximum(a, b), a:flip() + b,
      a:roll(1) - a, a:pad(2) * 2, a:expand_dims(2) * b, (a * 10):astype "int32", cl.tanh(a) + ctx.range(1, 10),
      a - a:mean(), (a * b):cumsum(),
    }
    for _, expression in ipairs(expressions) do expression:totable() end
    assert.is_true(ctx.stats().compiles + ctx.stats().cache_hits <= 3)
  end)

  it("gives a small expression its own kernel once it has done enough work", function()
    local ctx <close> = cl.open()
    local a = ctx.ones(1000)
    local function kernel_used()
      return ctx.profile(function() ctx.eval(a + a) end)[1].name
    end
    assert.are.equal("interpret", kernel_used())
    for _ = 1, 300 do ctx.eval(a + a) end
    assert.are.equal("elementwise", kernel_used())
  end)

  it("adds a thousand distinct arrays", function()
    for _, ctx in ipairs { cl, T.context() } do
      local total = ctx.zeros(3)
      for _ = 1, 1000 do total = total + ctx.ones(3) end
      T.assert_array(total, { 1000, 1000, 1000 })
    end
  end)

  it("survives a very deep expression, read or dropped", function()
    local x, dropped = cl.zeros(1), cl.zeros(1)
    for _ = 1, 300000 do x, dropped = x + 1, dropped + 1 end
    dropped:free()
    assert.are.equal(300000, x[1])
  end)

  it("does not let a chain keep dropped arrays alive past the limit", function()
    local ctx <close> = cl.open { memory_limit = 48 << 20 }
    local total = ctx.zeros(1 << 20)
    for _ = 1, 60 do total = total + ctx.ones(1 << 20) end
    assert.are.equal(60, total[-1])
  end)

  it("runs each operation at once when it is off", function()
    local ctx = T.context { fuse = false }
    local a = ctx.ones(8)
    assert.are.equal(3, T.counted(ctx, function() return (a + a) + a + a end).launches)
  end)
end)

describe("the write barrier", function()
  it("keeps a write from a pending expression, whichever way it moves the reader", function()
    local writes = {
      function(x) x[1] = 9 end,
      function(x) x:fill(9) end,
      function(x) x[{ { 1, -2 } }] = 9 end,
      function(x) x[{ { 1, -1, 2 } }] = x[{ { 1, -1, 2 } }] + 9 end,
    }
    for _, size in ipairs { 4, 3 * SIZE } do
      for _, write in ipairs(writes) do
        for _, read in ipairs { {}, { 1, 2 } } do
          collectgarbage()
          local x = cl.zeros(size)
          local pending = x[{ read }] + 10
          write(x)
          assert.are.same({ 10, 10, 9 }, { pending[1], pending[-1], x[1] })
        end
      end
    end
  end)

  it("writes in place beside a reader", function()
    local u = ramp { 400, 400 }
    local column = u[{ {}, 2 }] * 2
    collectgarbage()
    local counts = T.counted(cl, function() u[{ {}, 1 }] = u[{ {}, 3 }] end)
    assert.are.same({ 1, 0 }, { counts.launches, counts.bytes_live })
    T.assert_numpy(column, "u[:, 1] * 2", { u = u })
  end)

  it("reads all of an overlapping source first", function()
    local x = cl.array { { 1, 2 }, { 3, 4 } }
    x:assign(x + x:transpose())
    T.assert_array(x, { { 2, 5 }, { 5, 8 } })
  end)
end)
