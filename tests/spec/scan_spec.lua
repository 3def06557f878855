-- labels: seeded
local cl = require "clune"
local T = require "support"
local fold = require "support.fold"

local NAN, INF = 0 / 0, math.huge

-- Scans each segment of each line by itself.
local reference = [=[
  ufunc = dict(cumsum=np.add, cumprod=np.multiply, cummin=np.minimum, cummax=np.maximum)[name]
  starts = np.broadcast_to(starts, x.shape)
  x, starts = (np.moveaxis(a, axis - 1, -1) if axis else a.ravel() for a in (x.astype(dtype), starts))
  result = ufunc.accumulate(x, axis=-1, dtype=dtype)
  for line in map(tuple, np.argwhere(starts.any(axis=-1))):
    cuts = [*np.flatnonzero(starts[line]), x.shape[-1]]
    for first, end in zip(cuts, cuts[1:]):
      result[line][first:end] = ufunc.accumulate(x[line][first:end], dtype=dtype)
  if exclusive:
    result = np.roll(result, 1, axis=-1)
    result[..., :1] = result[starts] = neutral
  np.moveaxis(result, -1, axis - 1) if axis else result
]=]

local function check(x, name, options, neutral)
  local result = x[name](x, options)
  T.assert_numpy(result, reference, {
    x = x, name = name, axis = options.axis or 0, starts = options.segments or false,
    exclusive = options.exclusive or false, neutral = neutral or 0, dtype = result.dtype,
  })
  return result
end

describe("cumsum", function()
  for name, ctx in fold.contexts(1, 3, 48, 64, 256) do
    it("is right at every size, " .. name, function()
      for k, size in ipairs(fold.sizes) do
        check(fold.integers(ctx, size, "float32"), "cumsum", { exclusive = k % 2 == 0 })
      end
    end)
  end

  for name, ctx in fold.contexts() do
    it("is right for 2^23 + 3 elements, " .. name, function()
      check(fold.integers(ctx, fold.largest, "float32"), "cumsum", {})
    end)

    it("is right along rows and columns, " .. name, function()
      for k, shape in ipairs(fold.tables) do
        local x = fold.integers(ctx, shape, "float32")
        check(x, "cumsum", { axis = 1, exclusive = k % 2 == 0 })
        check(x, "cumsum", { axis = 2, exclusive = k % 2 == 1 })
      end
      check(fold.integers(ctx, { 5, 300, 24 }, "float32"), "cumsum", { axis = 2 })
    end)

    it("restarts at segments, " .. name, function()
      for _, size in ipairs { 1, 9, 4097, 2 ^ 19 + 1 } do
        local x, chance = fold.integers(ctx, size, "float32"), fold.uniform(ctx, size)
        for k, density in ipairs { 1e-5, 0.01, size < 1e4 and 0.7 or 1e-3 } do
          local starts = T.numpy("chance < density", { chance = chance, density = density }, ctx)
          check(x, "cumsum", { segments = starts, exclusive = k == 2 })
        end
      end
      local x = fold.integers(ctx, { 3000, 16 }, "float32")
      local starts = T.numpy("chance < 0.003", { chance = fold.uniform(ctx, x.shape) }, ctx)
      check(x, "cumsum", { segments = starts, axis = 1, exclusive = true })
      if T.long then check(x, "cumsum", { segments = starts, axis = 2, exclusive = true }) end
    end)

    it("works in place, and leaves earlier results alone, " .. name, function()
      local x = fold.integers(ctx, { 300, 1001 }, "float32")
      local before, expected = x + 0, x:cumsum():reshape(x.shape)
      local original = x:tobytes()
      assert.equal(x, x:cumsum { out = x })
      T.assert_array(x, expected)
      assert.is_true(original == before:tobytes())
    end)

    it("does not drift, " .. name, function()
      if T.odd_device then return pending "needs the real device" end
      local tenth = string.unpack("f", string.pack("f", 0.1))
      local x <close> = ctx.full({ 1e7, 2 }, tenth)
      assert.near(2e7 * tenth, x:cumsum()[-1], 4)
      assert.near(1e7 * tenth, x:cumsum { axis = 1 }[{ -1, 2 }], 2)
    end)
  end

  it("writes to a view that overlaps its input", function()
    local x = T.context {}.range(1, 6, "float32")
    x[{ { 1, 3 } }]:cumsum { out = x[{ { 6, 2, -2 } }] }
    T.assert_array(x, { 1, 6, 3, 3, 5, 1 })
  end)

  it("gives a large transposed view the bits of its copy, in place too", function()
    local ctx = T.context {}
    local turned = fold.uniform(ctx, { 520, 512 }):transpose()
    local dense = ctx.eval(turned:copy())
    T.assert_array(turned:cumsum(), dense:cumsum())
    turned:cumsum { axis = 2, out = turned }
    T.assert_array(turned, dense:cumsum { axis = 2 })
  end)

  it("neither waits nor allocates from the driver in a steady loop", function()
    local ctx = T.context {}
    local x, out = fold.uniform(ctx, 2 ^ 19), ctx.empty(2 ^ 19)
    x:cumsum { out = out }
    local cost = T.counted(ctx, function() for _ = 1, 50 do x:cumsum { out = out } end end)
    assert.same({ 0, 0 }, { cost.allocations, cost.downloads })
  end)
end)

describe("every scan", function()
  local extremes = { float32 = INF, float64 = INF, int16 = 32767, int64 = math.maxinteger }

  for shape_name, ctx in fold.contexts() do
    it("matches NumPy, " .. shape_name, function()
      local cases = { { "cumsum", "uint8" }, { "cumprod", "int32" }, { "cummin", "int16" }, { "cummax", "float32" } }
      for _, dtype in ipairs(T.long and T.dtypes() or {}) do
        for _, name in ipairs { "cumsum", "cummin", "cummax" } do cases[#cases + 1] = { name, dtype } end
      end
      for _, case in ipairs(fold.share(cases, shape_name)) do
        local name, dtype = table.unpack(case)
        local x = fold.integers(ctx, 300001, dtype, 0, 9)
        if name == "cumprod" then x = T.numpy("x | 1", { x = x }, ctx) end
        if dtype == "float32" then x[200000] = NAN end
        check(x, name, {})
        if name == "cummin" and extremes[dtype] then check(x, name, { exclusive = true }, extremes[dtype]) end
      end
    end)
  end

  for shape_name, ctx in T.kernel_shapes { small_arrays = true } do
    it("matches NumPy on small arrays, " .. shape_name .. "-shaped", function()
      local x = fold.integers(ctx, { 4, 3, 5 }, "float32", -2, 2)
      local starts = T.numpy("chance < 0.3", { chance = fold.uniform(ctx, { 3, 5 }) }, ctx)
      for name, neutral in pairs { cumsum = 0, cumprod = 1, cummin = INF, cummax = -INF } do
        for axis = 0, 3 do
          local along = axis > 0 and axis or nil
          check(x + 0, name, { axis = along })
          check(x:flip(2), name, { axis = along, exclusive = true, segments = starts }, neutral)
        end
      end
      local expected = x:cumsum { axis = 1 }
      T.assert_array(x:cumsum { axis = 1, out = x }, expected)
    end)
  end

  it("takes complex numbers along lines on a GPU, where each line is a segment", function()
    check(fold.integers(T.context { kernel_shape = "gpu" }, { 7, 3001 }, "complex64"), "cumsum", { axis = 2 })
  end)

  it("follows the type rules", function()
    T.assert_array(cl.cumsum { true, true, false }, { 1, 2, 2 }, { dtype = "int64" })
    local bytes = cl.array({ 200, 100 }, "uint8")
    T.assert_array(bytes:cumsum(), { 200, 300 }, { dtype = "uint64" })
    T.assert_array(bytes:cumsum { dtype = "uint8" }, { 200, 44 }, { dtype = "uint8" })
    T.assert_array(bytes:cummax { exclusive = true }, { 0, 200 }, { dtype = "uint8" })
    T.assert_array(bytes:cumsum { out = cl.empty(2) }, { 200, 300 }, { dtype = "float32" })
    T.assert_array(bytes:cumsum { out = cl.empty(2), dtype = "uint8" }, { 200, 44 }, { dtype = "float32" })
    T.assert_array(cl.cumprod { { re = 0, im = 1 }, { re = 0, im = 2 } }, { { re = 0, im = 1 }, { re = -2, im = 0 } })
  end)

  it("flattens without an axis, segments and all", function()
    local x = cl.array { { 1, 2 }, { 3, 4.0 } }
    T.assert_array(x:transpose():cumsum(), { 1, 4, 6, 10 })
    T.assert_array(x:cumsum { segments = { false, false, true, false } }, { 1, 3, 3, 7 })
    assert.same({ 0, 3 }, cl.zeros { 0, 3 }:cumsum { axis = 2 }.shape)
  end)

  it("refuses bad options, and changes nothing", function()
    local x, whole = cl.ones { 2, 3 }, cl.zeros(6, "int32")
    T.assert_error(function() x:cumsum { out = whole } end, "cumsum", "float32", "int32", "astype")
    T.assert_array(whole, { 0, 0, 0, 0, 0, 0 })
    T.assert_error(function() x:cumsum { out = cl.zeros(5) } end, "{6}", "{5}")
    T.assert_error(function() x:cumsum { axis = 1, out = cl.zeros(6) } end, "{2, 3}", "{6}")
    T.assert_error(function() x:cumsum { out = cl.zeros(1):broadcast_to(6) } end, "broadcast")
    T.assert_error(function() x:cumsum { segments = x } end, "bool", "float32")
    T.assert_error(function() x:cumsum { segments = { true, false } } end, "segments", "{2}")
    T.assert_error(function() x:cumsum { segments = T.context {}.zeros(6, "bool") } end, "context")
    T.assert_error(function() x:cumsum { axis = 3 } end, "axis")
    T.assert_error(function() x:cumsum { exclusiv = true } end, "'exclusive'")
  end)
end)

describe("selection", function()
  local function check_selection(x, threshold)
    local variables = { x = x, threshold = threshold }
    T.assert_numpy(x[x:gt(threshold)], "x[x > threshold]", variables)
  end

  for name, ctx in fold.contexts(1, 3, 64) do
    it("by a mask is right at every size, " .. name, function()
      for k, size in ipairs(fold.sizes) do
        check_selection(fold.uniform(ctx, size), ({ 0.5, 0.9375, -1, 2 })[k % 4 + 1])
      end
    end)
  end

  for name, ctx in fold.contexts() do
    it("by a mask is right for 2^23 + 3 elements, " .. name, function()
      check_selection(fold.uniform(ctx, fold.largest), 0.5)
    end)

    it("by nonzero is right, with and without a size, " .. name, function()
      for _, size in ipairs { 0, 1, 4099, 2 ^ 19 + 1 } do
        local x = fold.integers(ctx, size, "float32", 0, 2)
        T.assert_numpy(x:nonzero(), "np.flatnonzero(x) + 1", { x = x })
        for _, room in ipairs { 0, size // 3, size + 2 } do
          local found, count
          assert.equal(0, T.counted(ctx, function() found, count = x:nonzero { size = room } end).downloads)
          T.assert_numpy(found, "np.pad(np.flatnonzero(x) + 1, (0, int(room)))[:int(room)]", { x = x, room = room })
          T.assert_numpy(count, "np.array(np.count_nonzero(x))", { x = x })
        end
      end
    end)

    it("takes a mask over leading axes, " .. name, function()
      local x = fold.uniform(ctx, { 50, 7, 30 })
      local mask = T.numpy("x[:, :, 0] > 0.5", { x = x }, ctx)
      T.assert_numpy(x[mask], "x[mask]", { x = x, mask = mask })
      assert.same({ 2, 0 }, ctx.zeros { 3, 0 }[ctx.array { true, false, true }].shape)
    end)

    if T.long then
      it("takes every dtype, " .. name, function()
        for _, dtype in ipairs(T.dtypes()) do
          local x = fold.integers(ctx, 70001, dtype, 0, 2)
          T.assert_numpy(x[x:ne(0)], "x[x != 0]", { x = x })
          T.assert_numpy(x:nonzero(), "np.flatnonzero(x) + 1", { x = x })
        end
      end)
    end
  end

  it("computes its condition in passing, and keeps little memory for a sparse result", function()
    local ctx = T.context {}
    local x = fold.uniform(ctx, 2 ^ 20)
    local names, kept = {}, nil
    local cost = T.counted(ctx, function()
      for _, entry in ipairs(ctx.profile(function() kept = x[x:gt(0.999)] end)) do names[#names + 1] = entry.name end
    end)
    assert.same({ "select" }, names)
    assert.is_true(kept.size > 0 and cost.bytes_live < 2 ^ 16)
  end)

  it("takes large transposed views", function()
    local ctx = T.context {}
    local x = fold.uniform(ctx, { 520, 512 })
    local mask = ctx.eval(x:gt(0.5))
    T.assert_numpy(x:transpose()[mask:transpose()], "x.T[mask.T]", { x = x, mask = mask })
  end)

  it("counts first when there is no room for every element", function()
    local ctx <close> = cl.open { memory_limit = 6 << 20 }
    check_selection(fold.uniform(ctx, 2 ^ 20), 0.75)
  end)

  it("works on small arrays and views", function()
    local x = cl.array { { 0, 2 }, { NAN, -0.0 } }
    T.assert_array(x:nonzero(), { 2, 3 }, { dtype = "int64" })
    T.assert_array(x:transpose()[cl.array { { true, false }, { true, false } }], { 0, 2 })
    T.assert_array(x[cl.array { true, false }], { { 0, 2 } })
    local found, count = x:nonzero { size = 3 }
    T.assert_array(found, { 2, 3, 0 })
    assert.equal(2, count:item())
  end)

  it("refuses a mask or a size that does not fit", function()
    T.assert_error(function() return cl.ones { 2, 3 }[cl.ones(3, "bool")] end, "{3}", "{2, 3}")
    T.assert_error(function() return cl.ones(2)[cl.ones({ 2, 1 }, "bool")] end, "{2, 1}")
    T.assert_error(function() return cl.ones(2):nonzero { size = -1 } end, "size")
  end)
end)
