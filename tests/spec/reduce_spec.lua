-- labels: seeded
local cl = require "clune"
local T = require "support"
local fold = require "support.fold"

local NAN, INF = 0 / 0, math.huge
local all_reductions = {
  "sum", "prod", "mean", "var", "std", "norm", "min", "max", "argmin", "argmax", "any", "all",
  "count_nonzero",
}

local function is_nan(value) return value ~= value end

-- NumPy's answer in double precision. Over several axes, argmin counts through them in order.
local reference = [[
  axes = tuple(range(x.ndim)) if axis == "all" else tuple(sorted(int(a) - 1 for a in np.atleast_1d(axis)))
  x = np.moveaxis(x, axes, range(-len(axes), 0))
  x = x.reshape(*x.shape[:x.ndim - len(axes)], int(np.prod(x.shape[x.ndim - len(axes):])))
  if x.dtype.kind in "fc": x = x.astype(np.result_type(x, float))
  np.linalg.norm(x, axis=-1) if name == "norm" else getattr(np, name)(x, axis=-1) + (name[:3] == "arg")
]]

local function check(x, name, axis)
  local exact = not (name == "mean" or name == "var" or name == "std" or name == "norm")
  T.assert_numpy(x[name](x, { axis = axis }), reference, { x = x, name = name, axis = axis },
    { dtype = false, rtol = not exact and 2e-6 or 0 })
end

local function expected_dtype(name, dtype)
  local inexact = dtype:find("^float") or dtype:find("^complex")
  if name == "min" or name == "max" then return dtype end
  if name == "any" or name == "all" then return "bool" end
  if name:find("^arg") or name == "count_nonzero" then return "int64" end
  if name == "sum" or name == "prod" then
    return inexact and dtype or dtype:find("^u") and "uint64" or "int64"
  end
  if not inexact then return "float32" end
  return name ~= "mean" and ({ complex64 = "float32", complex128 = "float64" })[dtype] or dtype
end

-- Products stay exact: all but a few factors are 1.
local function sample(ctx, shape, dtype, name)
  local x = fold.integers(ctx, shape, dtype, (dtype == "bool" or dtype:find("^u")) and 0 or -9, 9)
  if name ~= "prod" then return x end
  return T.numpy("x.flat[np.arange(x.size) % (x.size // 5) > 0] = 1; np.where(x == 0, 1, x).astype(x.dtype)",
    { x = x }, ctx)
end

describe("a sum", function()
  for name, ctx in fold.contexts(1, 3, 48, 64, 256) do
    it("is right at every size, " .. name, function()
      for _, size in ipairs(fold.sizes) do check(fold.integers(ctx, size, "float32"), "sum", "all") end
    end)
  end

  for name, ctx in fold.contexts(3) do
    it("is right along rows and columns, " .. name, function()
      for _, shape in ipairs(fold.tables) do
        local x = fold.integers(ctx, shape, "float32")
        check(x, "sum", 1)
        check(x, "sum", 2)
      end
    end)
  end

  for name, ctx in fold.contexts() do
    it("is right for 2^23 + 3 elements, " .. name, function()
      check(fold.integers(ctx, fold.largest, "float32"), "sum", "all")
    end)

    it("takes any list of axes, " .. name, function()
      local x = fold.integers(ctx, { 6, 8, 1, 16, 24 }, "float32")
      for _, axes in ipairs { { 2, 3, 4 }, { 1, 4 }, { 5, 2 }, { 1, 2 }, { 3, 4, 5 } } do check(x, "sum", axes) end
    end)

    it("does not drift, " .. name, function()
      if T.odd_device then return pending "needs the real device" end
      local ones <close> = ctx.ones { 2e7, 2 }
      assert.equal(4e7, ones:sum())
      T.assert_array(ones:sum { axis = 1 }, { 2e7, 2e7 })
      local tenth = string.unpack("f", string.pack("f", 0.1))
      ones:fill(tenth)
      assert.near(4e7 * tenth, ones:sum(), 4)
      T.assert_array(ones:sum { axis = 1 }, { 2e7 * tenth, 2e7 * tenth }, { rtol = 1e-6 })
      T.assert_array(ones:reshape { 2, 2e7 }:sum { axis = 2 }, { 2e7 * tenth, 2e7 * tenth }, { rtol = 1e-6 })
      assert.near(19999999.5, ctx.range(0, 39999999, "float32"):mean(), 20)
    end)

    it("of a float view has the bits of its copy's, " .. name, function()
      local x = fold.uniform(ctx, { 304, 1000 })
      for _, view in ipairs { x:reshape(-1)[{ { 2, -1 } }], x:transpose() } do
        assert.equal(ctx.eval(view:copy()):sum(), view:sum())
      end
    end)
  end

  it("of an expression is one pass, with no temporary array", function()
    local ctx = T.context {}
    local a, b = fold.uniform(ctx, 2 ^ 20), ctx.eval(fold.uniform(ctx, 2 ^ 20) * 0.5)
    local plain = T.counted(ctx, function() a:sum() end)
    local sum
    local fused = T.counted(ctx, function() sum = ((a - b) ^ 2):sum() end)
    assert.equal(plain.launches, fused.launches)
    assert.is_true(fused.bytes_live < 2 ^ 20)
    T.assert_numpy(sum, "((a.astype(float) - b) ** 2).sum()", { a = a, b = b }, { rtol = 1e-6 })
  end)

  it("keeps a large array's variance right when its start is unlike the rest", function()
    local ctx = T.context {}
    local a = ctx.eval(fold.uniform(ctx, 2 ^ 22) + 1000)
    a[{ { 1, 2 ^ 19 } }] = -3000
    T.assert_numpy(a:var(), "a.astype(float).var()", { a = a }, { rtol = 2e-6 })
    a[-1] = math.huge
    assert.is_true(a:var() ~= a:var())
  end)

  it("allocates nothing from the driver in a steady loop, and does not wait with an axis", function()
    local ctx = T.context {}
    local a = fold.uniform(ctx, 2 ^ 18)
    a:sum()
    assert.equal(0, T.counted(ctx, function() for _ = 1, 50 do a:sum() end end).allocations)
    assert.equal(0, T.counted(ctx, function() a:sum { axis = "all" } end).downloads)
  end)
end)

describe("every reduction", function()
  for shape_name, ctx in fold.contexts() do
    it("matches NumPy in the templates, " .. shape_name, function()
      local cases = {
        { "prod", "int8" }, { "var", "float32" }, { "std", "float32" }, { "norm", "complex64" },
        { "min", "int16" }, { "max", "float32" }, { "argmax", "float32" }, { "any", "bool" },
        { "count_nonzero", "uint8" },
      }
      for _, dtype in ipairs(T.long and T.dtypes() or {}) do
        for _, name in ipairs(all_reductions) do cases[#cases + 1] = { name, dtype } end
      end
      for _, case in ipairs(fold.share(cases, shape_name)) do
        local name, dtype = table.unpack(case)
        local x = sample(ctx, { 400, 504 }, dtype, name)
        check(x, name, "all")
        if T.long or name == "argmax" then check(x, name, 1) end
        assert.equal(expected_dtype(name, dtype), x[name](x, { axis = "all" }).dtype)
      end
    end)

    it("finds the first of equal extremes and of NaNs, in any lane, " .. shape_name, function()
      for _, shape in ipairs { { 3, 70001 }, { 203, 43 } } do
        local x = fold.integers(ctx, shape, "float32")
        for _ = 1, 2 do
          for _, axis in ipairs { "all", 1, 2 } do check(x, "argmax", axis) end
          x = T.numpy("np.where(x == -9, np.float32('nan'), x)", { x = x }, ctx)
        end
      end
    end)

    it("propagates NaN, " .. shape_name, function()
      local x = fold.uniform(ctx, 200000)
      x[150001], x[170000], x[5] = NAN, NAN, INF
      assert.is_true(is_nan(x:max()) and is_nan(x:sum()) and is_nan(x:var()))
      assert.equal(150001, x:argmax())
      assert.equal(1, ctx.full(200000, -INF):argmax())
    end)

    it("keeps the variance of data with a large mean, " .. shape_name, function()
      local x = ctx.eval(fold.uniform(ctx, 300001) + 1e6)
      T.assert_numpy(x:var(), "x.astype(float).var()", { x = x }, { rtol = 1e-5 })
      T.assert_numpy(x:std { ddof = 1000 }, "x.astype(float).std(ddof=1000)", { x = x }, { rtol = 1e-5 })
    end)
  end

  it("keeps the variance of integers that a float cannot hold", function()
    for _, small_arrays in ipairs { true, false } do
      local ctx = T.context { small_arrays = small_arrays }
      local times = ctx.array { { 1700000004, 1700000000 }, { -1 << 62, 1 << 62 } }
      for _, x in ipairs { times, times + 0 } do T.assert_array(x:std { axis = 2 }, { 2, 2 ^ 62 }, { rtol = 1e-6 }) end
    end
  end)

  it("keeps a negation that NVIDIA's assembler would merge into a maximum and lose", function()
    local x = fold.integers(T.context {}, 300000, "int32", 1, 1000)
    assert.equal(-1, (-x):max())
  end)

  it("gives a large transposed view the bits of its copy", function()
    local ctx = T.context()
    local turned = ctx.eval(ctx.rng(1):uniform { 520, 530 }):transpose()
    assert.are.equal(ctx.eval(turned:copy()):sum(), turned:sum())
    T.assert_numpy(turned:sum(), "x.sum(dtype=float)", { x = turned }, { rtol = 1e-6 })
  end)

  it("reads a large transposed view in place when there is no room for a copy", function()
    local ctx = T.context { memory_limit = 9 << 20 }
    local ballast, turned = ctx.zeros(7 << 18), ctx.ones { 520, 530 }:transpose()
    assert.equal(520 * 530, turned:sum())
    ballast:free()
  end)

  it("reads a view in memory order where the order cannot matter", function()
    local x = fold.integers(T.context {}, { 24, 16, 32 }, "int16")
    for _, order in ipairs { { 3, 2, 1 }, { 2, 3, 1 }, { 1, 3, 2 } } do
      for _, axes in ipairs { "all", { 1, 2 }, { 2, 3 } } do check(x:transpose(order), "min", axes) end
    end
  end)

  it("matches NumPy on the host, for every dtype and view", function()
    local ctx = T.context { small_arrays = true }
    for _, dtype in ipairs(T.dtypes()) do
      for _, name in ipairs(dtype:find("^complex") and {} or all_reductions) do
        local x = sample(ctx, { 3, 5, 40 }, dtype, name)
        local launches = T.counted(ctx, function()
          for _, axes in ipairs { "all", 2, { 1, 3 } } do check(x, name, axes) end
          check(x:transpose():flip(1), name, { 1, 2 })
        end).launches
        assert.equal(0, launches)
        assert.equal(expected_dtype(name, dtype), x[name](x, { axis = 1 }).dtype)
      end
    end
  end)

  for shape_name, ctx in T.kernel_shapes { small_arrays = true } do
    it("gives the host's bits for a small array on the device, " .. shape_name .. "-shaped", function()
      for _, shape in ipairs { { 1, 1 }, { 3, 85 }, { 257, 2 }, { 4, 1024 } } do
        local known = fold.uniform(ctx, shape)
        for _, name in ipairs(all_reductions) do
          for _, axis in ipairs { "all", 1, 2 } do
            local unknown = ctx.eval(known * 1)
            assert.equal(known[name](known, { axis = axis }):tobytes(),
              unknown[name](unknown, { axis = axis }):tobytes())
          end
        end
      end
    end)
  end

  it("matches NumPy for small complex and integer arrays on the device", function()
    local ctx = T.context { small_arrays = true }
    for _, dtype in ipairs(T.long and T.dtypes() or { "complex64", "int64" }) do
      for _, name in ipairs(all_reductions) do
        check(ctx.eval(sample(ctx, { 3, 5, 20 }, dtype, name):astype("complex64"):astype(dtype)), name, { 1, 3 })
      end
    end
  end)
end)

describe("a small array", function()
  it("is summed with no launch: from the host's values, or from one read", function()
    local ctx = T.context { small_arrays = true }
    local known = ctx.ones(400)
    local cost = T.counted(ctx, function() assert.equal(400, known:sum()) end)
    assert.same({ 0, 0, 0 }, { cost.launches, cost.downloads, cost.allocations })
    local unknown = ctx.eval(known + known)
    cost = T.counted(ctx, function() assert.equal(800, unknown:sum()) end)
    assert.same({ 0, 1 }, { cost.launches, cost.downloads })
  end)

  it("costs three programs for twenty different expressions", function()
    local ctx <close> = cl.open { small_arrays = true, fuse = true }
    local a, b = ctx.linspace(1, 10, 10), ctx.array { 3, 1, 4, 1, 5, 9, 2, 6, 5, 3.0 }
    local grid = a:reshape { 2, 5 }
    for _, result in ipairs {
      (a + b):sum(), (a * b):mean(), (a - b):max(), (a / b):argmin(), ctx.sin(a):var(), a:dot(b),
      a:gt(b):any(), a:lt(5):count_nonzero(), a[a:gt(b)], (a - 3):nonzero(), a:allclose(b + 1),
      (a + 1):cumsum(), (b * 2):cumprod(), (-a):cummin { exclusive = true }, (grid + 1):cummax { axis = 1 },
      (grid * 2):cumsum { axis = 2 }, (grid - 1):sum { axis = 1 }, ctx.sqrt(grid):std { axis = 2 },
      (a ^ 2):norm { axis = "all" }, (b - a):argmax { keepdims = true },
    } do
      tostring(result)
    end
    local stats = ctx.stats()
    assert.is_true(stats.compiles + stats.cache_hits <= 3, stats.compiles + stats.cache_hits)
  end)
end)

describe("the results", function()
  it("are numbers without axis or keepdims, and otherwise arrays", function()
    local a = cl.array { { 1, 2, 3 }, { 4, 5, 6 } }
    assert.equal("integer", math.type(a:sum()))
    assert.equal(true, a:all())
    assert.same({ re = 3, im = -1 }, cl.array { { re = 1, im = 1 }, { re = 2, im = -2 } }:sum())
    assert.same({}, a:sum { axis = "all" }.shape)
    T.assert_array(a:sum { keepdims = true }, { { 21 } })
    T.assert_array(a:max { axis = -1, keepdims = true }, { { 3 }, { 6 } })
    T.assert_array(a:sum { axis = {} }, a)
    assert.equal(6, cl.sum { 1, 2, 3 })
    assert.equal(5, cl.array { 5 }:reshape {}:max())
  end)

  it("follow dtype", function()
    local a = cl.array({ 100, 100, 100 }, "int8")
    assert.equal(300, a:sum())
    assert.equal(44, a:sum { dtype = "int8" })
    assert.equal(true, a:sum { dtype = "bool" })
    assert.equal(3, cl.array { 1.5, 2.75 }:sum { dtype = "int32" })
    assert.equal("uint8", a:argmax { axis = 1, dtype = "uint8" }.dtype)
    assert.equal(math.mininteger, cl.array { math.maxinteger, 1 }:sum())
    assert.equal(-1, cl.array({ 1, -1 }, "uint64"):max())
    if T.has("float64") then assert.equal(2 ^ 24 + 1, cl.array { 2 ^ 24, 1 }:sum { dtype = "float64" }) end
  end)

  it("propagate NaN on the host", function()
    assert.is_true(is_nan(cl.array { 1, NAN }:max()) and is_nan(cl.array { NAN, 1 }:min()))
    assert.equal(2, cl.array { 3, NAN, 1, 5 }:argmax())
    assert.equal(2, cl.array { 3, NAN, 1, NAN }:argmin())
    assert.is_true(cl.array { NAN }:all())
    assert.is_true(is_nan(cl.array { 1.0 }:var { ddof = 1 }))
  end)

  it("of nothing are the neutral values", function()
    local none = cl.zeros(0)
    assert.same({ 0, 1, true, false, 0, 0 },
      { none:sum(), none:prod(), none:all(), none:any(), none:count_nonzero(), none:norm() })
    assert.is_true(is_nan(none:mean()) and is_nan(none:std()))
    T.assert_array(cl.zeros { 0, 3 }:prod { axis = 1 }, { 1, 1, 1 })
    assert.same({ 0 }, cl.zeros { 0, 3 }:max { axis = 2 }.shape)
    for _, name in ipairs { "min", "max", "argmin", "argmax" } do
      T.assert_error(function() return none[name](none) end, name, "no elements")
    end
  end)

  it("reach past 32-bit positions", function()
    if T.odd_device or T.sanitized or cl.device().memory < 2 ^ 33 then
      return pending "needs 8 GiB of device memory, and no sanitizer"
    end
    local a <close> = cl.zeros(2 ^ 31 + 2, "uint8")
    a[-1] = 1
    assert.equal(2147483650, a:argmax())
    if T.long then
      assert.equal(1, a:sum())
      T.assert_array(a:nonzero(), { 2147483650 })
    end
  end)

  it("refuse bad options", function()
    local a = cl.ones { 2, 300 }
    T.assert_error(function() a:sum { axis = 0 } end, "sum", "axis")
    T.assert_error(function() a:sum { axis = 3 } end, "axis")
    T.assert_error(function() a:sum { axis = { 1, -2 } } end, "axis")
    T.assert_error(function() a:sum { axis = "rows" } end, "'all'")
    T.assert_error(function() a:sum { axes = 1 } end, "'axis'")
    T.assert_error(function() a:sum { ddof = 1 } end, "ddof")
    T.assert_error(function() a:sum("1") end, "sum")
    T.assert_error(function() a:var { ddof = NAN } end, "ddof")
    T.assert_error(function() a:mean { dtype = "int32" } end, "float", "int32")
    T.assert_error(function() a:argmax { dtype = "uint8" } end, "600", "uint8")
  end)
end)

describe("dot", function()
  it("is the sum of conj(a) * b", function()
    local a, b = fold.integers(cl, { 4, 50 }, "complex64"), fold.integers(cl, { 4, 50 }, "complex64", 0, 5)
    T.assert_numpy(a:dot(b), "np.vdot(a, b)", { a = a, b = b })
    T.assert_numpy(a:dot(b, { axis = 2 }), "(a.conj() * b).sum(axis=1)", { a = a, b = b })
    local long = fold.integers(cl, 100001, "float32")
    T.assert_numpy(long:dot(long), "long @ long", { long = long })
  end)

  it("does not wrap the products of narrow integers", function()
    local a = cl.array({ 200, 200 }, "uint8")
    assert.equal(80000, a:dot(a))
  end)

  it("is never a matrix product", function()
    T.assert_error(function() cl.dot(cl.ones { 2, 3 }, cl.ones(3)) end, "{2, 3}", "{3}", "matmul")
  end)
end)

describe("equal and allclose", function()
  it("compare shapes and values", function()
    assert.is_true(cl.equal({ 1, 2 }, { 1.0, 2.0 }))
    assert.is_true(cl.equal(cl.zeros { 0, 2 }, cl.zeros { 0, 2 }))
    assert.is_false(cl.equal({ 1, 2 }, { 1, 3 }))
    assert.is_false(cl.equal({ 1, 1 }, { { 1, 1 } }))
    assert.is_false(cl.equal({ NAN }, { NAN }))
  end)

  it("follow NumPy's tolerances", function()
    assert.is_true(cl.allclose({ 1.0, 1000.005 }, { 1.0, 1000.0 }))
    assert.is_false(cl.allclose({ 1.0, 1000.02 }, { 1.0, 1000.0 }))
    assert.is_true(cl.allclose({ 1.0 }, 2, { rtol = 0.5 }))
    assert.is_false(cl.allclose(2, { 1.0 }, { rtol = 0.5 }))
    assert.is_true(cl.allclose({ { 0.1 }, { -0.1 } }, { 0, 0 }, { atol = 0.2 }))
    assert.is_true(cl.allclose({ INF, -INF }, { INF, -INF }))
    assert.is_false(cl.allclose({ 1.0 }, { INF }))
    assert.is_false(cl.allclose({ NAN }, { NAN }))
    T.assert_error(function() cl.allclose({ 1 }, { 1 }, { atol = -1 }) end, "atol")
    T.assert_error(function() cl.allclose({ 1, 2 }, { 1, 2, 3 }) end, "{2}", "{3}")
  end)

  it("tell integers apart that floats cannot", function()
    assert.is_false(cl.allclose({ 1 << 40 }, { (1 << 40) + 1 }, { rtol = 0 }))
    assert.is_true(cl.allclose(cl.array({ 1 }, "uint8"), cl.array({ 2 }, "uint8"), { atol = 1 }))
  end)
end)
