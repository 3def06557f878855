-- labels: seeded
local cl = require "clune"
local T = require "support"
local samples = require "support.samples"

local nan, inf = 0 / 0, math.huge

describe("unique", function()
  local function check(a)
    local values, counts = a:unique()
    T.assert_numpy(values, "np.unique(a)", { a = a })
    T.assert_numpy(counts, "np.unique(a, return_counts=True)[1]", { a = a })
  end

  samples.each_dtype(it, "matches NumPy for", { float32 = "gpu" }, function(ctx, dtype)
    for _, size in ipairs { 0, 1, 2, 257, 4101, 70001 } do
      check(samples.whole(ctx, dtype, { size }, 0, size // 3))
    end
    check(samples.whole(ctx, dtype, { 30, 40 }, 0, 99))
  end)

  it("counts all NaNs as one value, and both zeros", function()
    local values, counts = T.context { kernel_shape = "gpu" }.array({ nan, 0.0, 3, -nan, -0.0, 3, -inf }):unique()
    T.assert_array(values, { -inf, 0, 3, nan })
    T.assert_array(counts, { 1, 2, 2, 2 })
  end)
end)

describe("searchsorted", function()
  samples.each_dtype(it, "matches NumPy for", { float32 = "gpu", uint64 = "cpu", complex64 = "cpu" },
    function(ctx, dtype)
      local values = samples.awkward(ctx, dtype, { 30, 41 })
      for _, size in ipairs { 0, 1, 2, 3, 255, 256, 257, 5000 } do
        local sorted = T.numpy("np.sort(a)", { a = samples.awkward(ctx, dtype, { size }) }, ctx)
        for _, side in ipairs { "left", "right" } do
          T.assert_numpy(sorted:searchsorted(values, { side = side }), "np.searchsorted(s, v, side) + 1",
            { s = sorted, v = values, side = side })
        end
      end
    end)

  it("gives a number for a number, compared exactly with integers", function()
    local a = cl.array({ 0, 2, 2, 100, 255 }, "uint8")
    for value, places in pairs { [2] = { 2, 4 }, [2.5] = { 4, 4 }, [1.5] = { 2, 2 }, [-1] = { 1, 1 },
      [-0.5] = { 1, 1 }, [255] = { 5, 6 }, [255.5] = { 6, 6 }, [300] = { 6, 6 }, [inf] = { 6, 6 } } do
      assert.same(places, { a:searchsorted(value), a:searchsorted(value, { side = "right" }) })
    end
    assert.equal(6, a:searchsorted(nan))
  end)

  it("takes tables, views and mixed dtypes", function()
    T.assert_array(cl.searchsorted({ 1, 3, 5 }, { 0.5, 3, 9 }), { 1, 2, 4 }, { dtype = "int64" })
    T.assert_array(cl.array({ 9.0, 7, 5, 3, 1 })[{ { -1, 1, -2 } }]:searchsorted({ 2.0, 5, 6 }), { 2, 2, 3 })
    assert.same({ 0 }, cl.searchsorted({ 1.0 }, cl.zeros(0)).shape)
  end)

  it("refuses bad arguments", function()
    T.assert_error(function() cl.zeros({ 2, 2 }):searchsorted(1) end, "one axis", "{2, 2}")
    T.assert_error(function() cl.zeros(2):searchsorted(1, { side = "middle" }) end, "side", "left")
  end)
end)

describe("histogram", function()
  -- Float edges are NumPy's float64 ones, rounded. Integers are counted against the unrounded.
  local reference = [[
finite = a[np.isfinite(a)].astype('float64')
edges = np.histogram_bin_edges(finite, bins, tuple(limits) or None)
if a.dtype.kind == 'f':
    edges = edges.astype(a.dtype)
]]

  local function check(a, bins, range)
    local counts, edges = a:histogram { bins = bins, range = range }
    local all = { a = a, bins = bins or 10, limits = range or {}, got = edges }
    if cl.device().float64 then
      T.assert_numpy(edges, reference .. "edges.astype(got.dtype)", all)
      T.assert_numpy(counts, reference .. "np.histogram(finite, edges)[0]", all)
    else
      T.assert_numpy(edges, reference .. "edges", all, { rtol = 1e-5, atol = 1e-5, dtype = false })
      T.assert_numpy(counts, reference .. "np.histogram(finite, got)[0]", all)
    end
  end

  for shape, ctx in T.kernel_shapes() do
    it("matches NumPy at many sizes with " .. shape .. "-shaped kernels", function()
      for _, size in ipairs { 0, 1, 255, 256, 257, 4091, 4101, (1 << 20) + 1 } do
        local a = samples.draw(ctx, "rng.standard_normal(n, np.float32)", { n = size })
        for _, bins in ipairs { 1, 37, 4096, 4097, 70000 } do check(a, bins, { -1.3, 2.1 }) end
      end
    end)

    it("puts values on an edge in the upper bin with " .. shape .. "-shaped kernels", function()
      check(T.numpy("np.linspace(0.1, 0.8, 701).astype('float32')", {}, ctx), 70, { 0.1, 0.8 })
    end)
  end

  samples.each_dtype(it, "finds the range of", { float32 = "cpu", uint8 = "gpu" }, function(ctx, dtype)
    if dtype:find("complex") then
      return T.assert_error(function() ctx.zeros(3, dtype):histogram() end, "real", dtype)
    end
    local a = samples.whole(ctx, dtype, { 50, 101 }, 0, 120)
    assert.equal(0, T.counted(ctx, function() ctx.eval(a:histogram()) end).downloads)
    check(a)
    check(a, 7, { 2.5, 90.25 })
    check(a, 512, { -128, 384 })
    check(a, 4, { -9, -1 })
    check(samples.whole(ctx, dtype, { 500 }, 1, 1), 4)
    check(ctx.zeros(0, dtype))
  end)

  it("leaves out NaN and infinities", function()
    local counts, edges = T.context { kernel_shape = "cpu" }.histogram({ 1, nan, 2, inf, 5, -inf }, { bins = 2 })
    T.assert_array(counts, { 2, 1 }, { dtype = "int64" })
    T.assert_array(edges, { 1, 3, 5 }, { dtype = "float32" })
  end)

  it("and searchsorted keep large integers apart beside a table of floats", function()
    if not T.has "float64" then return pending "needs float64" end
    local times = cl.array { 1700000000, 1700000001, 1700000002 }
    local counts, edges = times:histogram { bins = { 1.7e9, 1.7e9 + 0.5, 1.7e9 + 2 } }
    T.assert_array(counts, { 1, 2 })
    assert.equal("float32", edges.dtype)
    T.assert_array(times:searchsorted { 1.7e9 + 1.5 }, { 3 })
    T.assert_array(cl.searchsorted({ 1.7e9 + 0.5 }, times), { 1, 2, 2 })
  end)

  it("puts the greatest 64-bit integers in their own bin when the range goes far past them", function()
    local signed, unsigned = cl.array { 1, math.maxinteger }, ~cl.array({ 0, 1 }, "uint64")
    T.assert_array(signed:histogram { bins = 4, range = { 0, 3e19 } }, { 1, 1, 0, 0 })
    T.assert_array(signed:histogram { bins = 2, range = { 2 ^ 63, 3e19 } }, { 0, 0 })
    T.assert_array(unsigned:histogram { bins = 4, range = { 0, 6e19 } }, { 0, 2, 0, 0 })
  end)

  it("takes uneven edges", function()
    local ctx = T.context { kernel_shape = "gpu" }
    local a, given = samples.whole(ctx, "float32", { 5000 }, -5, 120), { -inf, 0, 1, 1, 2.5, 99, 100 }
    local counts, edges = a:histogram { bins = given }
    T.assert_numpy(counts, "np.histogram(a, edges)[0]", { a = a, edges = given })
    T.assert_array(edges, given)
  end)

  for _, max_group in ipairs(samples.exhaustive and { 1, 3, 64 } or { 3 }) do
    it("works with a max_group of " .. max_group, function()
      local ctx = T.context { kernel_shape = "gpu", max_group = max_group }
      check(samples.whole(ctx, "float32", { 4101 }, 0, 99), 16, { 0, 64 })
    end)
  end

  it("refuses bad arguments", function()
    local function refused(options, ...)
      T.assert_error(function() cl.histogram({ 1.0, 2 }, options) end, "histogram", ...)
    end
    refused({ bins = 0 }, "bins")
    refused({ bins = "auto" }, "bins")
    refused({ range = { 2, 1 } }, "lower end")
    refused({ range = { 0, inf } }, "finite")
    refused({ range = { 1 } }, "two numbers")
    refused({ bins = { 1, 3, 2 } }, "decrease")
    refused({ bins = { nan, 1 } }, "NaN")
    refused({ bins = { 1 } }, "two or more")
    refused({ bins = { 1, 2 }, range = { 0, 1 } }, "range")
  end)
end)
