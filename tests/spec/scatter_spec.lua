-- labels: seeded
local cl = require "clune"
local T = require "support"
local samples = require "support.samples"

local skip = { mode = "skip" }

-- The array after each write in turn, with 1-based indices of which the valid are `keep`.
local function check_write(method, a, indices, values, options)
  local before = T.numpy("a", { a = a })
  a[method](a, indices, values, options)
  T.assert_numpy(a, [[
    i = i.astype('int64').ravel()
    v = np.broadcast_to(np.asarray(v).astype(a.dtype), shape).ravel()
    keep = (i >= 1) & (i <= a.size) if skips else i != 0
    (np.add.at if adds else np.put)(a.reshape(-1), (i - (i > 0))[keep], v[keep])
    a]], { a = before, i = indices, shape = indices.shape, v = values, adds = method == "add_at",
      skips = options ~= nil })
end

describe("take, put and add_at", function()
  samples.each_dtype(it, "match NumPy for", { bool = "cpu", int8 = "cpu", int64 = "gpu", complex64 = "cpu" },
    function(ctx, dtype)
      local a, indices = samples.whole(ctx, dtype, { 300 }, 0, 100), samples.whole(ctx, "int64", { 5000 }, -5, 310)
      T.assert_numpy(a:take(indices, skip), "np.where((i >= 1) & (i <= 300), a[(i - 1) % 300], a.dtype.type(0))",
        { a = a, i = indices })
      -- Integers wrap; floats are whole and small, so that their sums are exact in any order.
      local values = dtype:find("int") and samples.awkward(ctx, dtype, { 5000 })
        or samples.whole(ctx, dtype, { 5000 }, 0, 1)
      check_write("add_at", a, indices, values, skip)
      check_write("put", a, indices, values, skip)
    end)

  for shape, ctx in T.kernel_shapes() do
    describe("with " .. shape .. "-shaped kernels", function()
      it("match NumPy at many sizes, with duplicates and negative indices", function()
        for _, count in ipairs { 0, 2, 128, 129, 255, 256, 257, 4091, 4101, (1 << 20) + 1 } do
          for _, size in ipairs { 3, 70000 } do
            local a = samples.whole(ctx, "float32", { size }, 0, 9)
            local indices = samples.draw(ctx, "rng.integers(1, m + 1, n) * rng.choice([-1, 1], n)",
              { m = size, n = count })
            local values = samples.whole(ctx, "float32", { count }, 0, 9)
            T.assert_numpy(a:take(indices), "a[i - (i > 0)]", { a = a, i = indices })
            check_write("add_at", a, indices, values)
            check_write("put", a, indices, values)
            check_write("put", a, indices, 7)
          end
        end
      end)

      it("put a few duplicates into a large array", function()
        local a = T.numpy("np.zeros(5000000, 'float32')", {}, ctx)
        local indices = samples.draw(ctx, "rng.choice(rng.integers(-9, 5000001, 99), 500)")
        check_write("put", a, indices, samples.whole(ctx, "float32", { 500 }, 1, 999), skip)
      end)

      it("add floats to the same bits on every run", function()
        local indices = samples.whole(ctx, "int64", { 100000 }, 1, 20)
        local values = samples.draw(ctx, "rng.standard_normal(100000, np.float32)")
        local function sums() return T.numpy("np.zeros(20, 'float32')", {}, ctx):add_at(indices, values) end
        local first = sums()
        T.assert_numpy(first, "np.bincount(i - 1, v)", { i = indices, v = values }, { atol = 0.01, dtype = false })
        for _ = 1, 10 do assert.equal(first:tobytes(), sums():tobytes()) end
      end)

      it("refuse an index out of range, and change nothing", function()
        local a = samples.whole(ctx, "float32", { 10 }, 1, 9)
        local before = a:totable()
        for bad, text in pairs { [0] = "indices start at 1", [11] = "index 11 is out of range",
          [-11] = "index -11", [math.mininteger] = "index -9223372036854775808" } do
          local indices = samples.whole(ctx, "int64", { 5000 }, 1, 10)
          indices[4321] = bad
          T.assert_error(function() a:take(indices) end, "take", text, "size 10")
          T.assert_error(function() a:put(indices, 0) end, "put", text)
          T.assert_error(function() a:add_at(indices, 1) end, "add_at", text)
        end
        T.assert_array(a, before)
      end)
    end)
  end

  local contexts = { T.context { kernel_shape = "cpu" } }
  if samples.exhaustive then contexts[2] = T.context { kernel_shape = "gpu" } end

  it("read and write through any view", function()
    for _, ctx in ipairs(contexts) do
      local whole = samples.whole(ctx, "float32", { 8, 30, 9 }, 0, 99)
      local view = whole[{ { 2, 7 }, { -1, 1, -2 } }]:transpose()
      local indices = samples.whole(ctx, "int64", { 20, 25 }, 1, view.size)
      local outside = whole[1]:totable()
      T.assert_numpy(view:take(indices), "np.take(a, i - 1)", { a = view, i = indices })
      check_write("add_at", view, indices, samples.whole(ctx, "float32", { 25 }, 0, 9))
      check_write("put", view, indices, samples.whole(ctx, "float32", { 20, 25 }, 0, 9))
      T.assert_array(whole[1], outside)
    end
  end)

  it("take along any axis, with indices of any shape and integer dtype", function()
    for _, ctx in ipairs(contexts) do
      local a = samples.whole(ctx, "float32", { 5, 6, 7 }, 0, 99)
      for axis, dtype in ipairs { "int64", "uint8", "int32" } do
        local indices = samples.whole(ctx, dtype, { 3, 4 }, 1, 5)
        T.assert_numpy(a:take(indices, { axis = axis }), "np.take(a, i - 1, axis - 1)",
          { a = a, i = indices, axis = axis })
      end
    end
  end)

  it("read and assign rows, of which the last duplicate wins", function()
    for _, ctx in T.kernel_shapes() do
      for _, length in ipairs { 24, samples.exhaustive and 7 or nil } do
        local a = samples.whole(ctx, "float32", { 40, length + 1 }, 0, 9)[{ {}, { 2, -1 } }]
        local rows = samples.whole(ctx, "int64", { 300 }, 1, 35)
        local values = samples.whole(ctx, "float32", { 300, length }, 10, 99)
        local expected = T.numpy("a[i - 1] = v; a", { a = a, i = rows, v = values }, ctx)
        a[rows] = values
        T.assert_array(a, expected)
        T.assert_numpy(a[rows], "a[i - 1]", { a = a, i = rows })
      end
    end
  end)

  it("read all that they need before they write", function()
    for _, ctx in ipairs { cl, table.unpack(contexts) } do
      local a = ctx.array { 3, 1, 4, 2 }
      local earlier = a + 10
      a:put(a, a:flip())
      T.assert_array(a, { 4, 3, 2, 1 })
      T.assert_array(earlier, { 13, 11, 14, 12 })
    end
  end)

  it("wait only to check indices that the host knows nothing about", function()
    local ctx = T.context { kernel_shape = "gpu" }
    local a = samples.whole(ctx, "float32", { 5000 }, 0, 9)
    local function downloads(indices, options)
      return T.counted(ctx, function() a:put(indices, a:take(indices, options), options) end).downloads
    end
    local unknown = samples.whole(ctx, "int64", { 5000 }, 1, 5000)
    assert.equal(0, downloads(unknown, skip))
    assert.equal(1, downloads(unknown))
    assert.equal(0, downloads(unknown))
    T.assert_error(function() a[{ { 1, 100 } }]:take(unknown) end, "out of range")
    unknown[1] = 5001
    T.assert_error(function() a:take(unknown) end, "index 5001")
    assert.equal(0, downloads(a:argsort()))
    assert.equal(0, downloads(ctx.eval(ctx.range(1, 5000))))
    assert.equal(0, downloads(ctx.eval(ctx.rng(1):integers(5000, { low = 1, high = 5000 }))))
  end)

  it("write distinct indices in one launch, but not a broadcast of them", function()
    local ctx = T.context { kernel_shape = "gpu" }
    local a, values = samples.whole(ctx, "float32", { 5000 }, 0, 9), samples.whole(ctx, "float32", { 5000 }, 0, 9)
    local order = values:argsort()
    assert.equal(1, T.counted(ctx, function() a:put(order, values) end).launches)
    local twice = order:broadcast_to { 2, 5000 }:copy():reshape(-1)
    check_write("add_at", a, twice, samples.whole(ctx, "float32", { 10000 }, 0, 9))
  end)

  it("serve small arrays that the host knows without the device", function()
    local ctx <close> = cl.open { small_arrays = true }
    local a = ctx.array { { 1, 2, 3 }, { 4, 5, 6 } }
    T.assert_array(a:take { 6, -2, 1 }, { 6, 5, 1 })
    T.assert_array(a:take({ 0, 2, 7, -1 }, skip), { 0, 2, 0, 0 })
    T.assert_array(a:transpose():take({ 2, 2 }, { axis = 2 }), { { 4, 4 }, { 5, 5 }, { 6, 6 } })
    assert.equal(3, a:take(3):item())
    T.assert_array(a:put({ 1, 6, 1 }, { 7, 8, 9 }), { { 9, 2, 3 }, { 4, 5, 8 } })
    T.assert_array(a:put({ 0, 2, 99 }, 0, skip), { { 9, 0, 3 }, { 4, 5, 8 } })
    T.assert_error(function() a:put({ 1, 7 }, 1) end, "index 7")
    assert.same({ 0, 0 }, { ctx.stats().launches, ctx.stats().downloads })
  end)

  it("handle empty arrays", function()
    assert.same({ 0 }, cl.zeros(3):take({}).shape)
    assert.same({ 2, 0 }, cl.zeros({ 3, 0 }):take({ 1, 2 }, { axis = 1 }).shape)
    T.assert_array(cl.zeros(0):take({ 1, 2 }, skip), { 0, 0 })
    T.assert_error(function() cl.zeros(0):take { 1 } end, "size 0")
    assert.equal(0, cl.zeros(0):put({ 1 }, 5, skip).size)
  end)

  if T.long and not T.odd_device then
    it("reach past 2^31 elements", function()
      local a <close> = cl.zeros((1 << 31) + 2, "uint8")
      a:add_at({ a.size, 1, -1 }, { 1, 2, 4 })
      T.assert_array(a:take { 1, 2, a.size - 1, a.size }, { 2, 0, 0, 5 })
    end)
  end

  it("refuse bad arguments", function()
    local a = cl.array { 1, 2, 3 }
    T.assert_error(function() a:take(cl.array { 1.0 }) end, "integers", "float32", "astype")
    T.assert_error(function() a:take(cl.array { true }) end, "nonzero")
    T.assert_error(function() a:put({ { true } }, 0) end, "nonzero")
    T.assert_error(function() a:take(cl.array({ -1 }, "uint64")) end, "index 18446744073709551615")
    T.assert_error(function() a:take({ 1 }, { mode = "fold" }) end, "mode", "skip", "wrap")
    T.assert_error(function() a:put({ 1, 2 }, { 1, 2, 3 }) end, "{3}", "{2}")
    T.assert_error(function() a:put({ 1 }, 0.5) end, "astype")
    T.assert_error(function() a:add_at({ 1 }, cl.array { 1.0 }) end, "astype")
    T.assert_error(function() a:broadcast_to({ 2, 3 }):put({ 1 }, 1) end, "broadcast")
    T.assert_error(function() a:take(T.context().array { 1 }) end, "different contexts")
    local deep = cl.ones({ 1, 1, 1, 1, 1 }, "int64")
    T.assert_error(function() deep:take(deep, { axis = 1 }) end, "9 axes")
    T.assert_array(a, { 1, 2, 3 })
  end)
end)

describe("assignment through a mask", function()
  local ctx = T.context { kernel_shape = "gpu" }

  it("takes a number or a row without waiting", function()
    local a = samples.whole(ctx, "float32", { 50, 4 }, 0, 9)
    local rows = samples.whole(ctx, "bool", { 50 }, 0, 1)
    local expected = T.numpy("a[a > 6] = -1; a[m] = [1, 2, 3, 4]; a", { a = a, m = rows }, ctx)
    assert.equal(0, T.counted(ctx, function()
      a[a:gt(6)] = -1
      a[rows] = { 1, 2, 3, 4 }
    end).downloads)
    T.assert_array(a, expected)
  end)

  it("takes one value for each true element, on any view", function()
    local a = samples.whole(ctx, "float32", { 70, 90 }, 0, 9):transpose()
    local mask = samples.whole(ctx, "bool", { 90, 70 }, 0, 1)
    local values, expected = T.numpy("v = np.arange(m.sum(), dtype='float32'); a[m] = v; v, a",
      { a = a, m = mask }, ctx)
    a[mask] = values
    T.assert_array(a, expected)
  end)

  it("refuses a wrong mask or count, and changes nothing", function()
    local a = cl.array { 1, 2, 3 }
    T.assert_error(function() a[cl.array { true, false }] = 0 end, "{2}", "{3}")
    T.assert_error(function() a[cl.array { true, false, true }] = { 1, 2, 3 } end, "2 places", "{3}")
    T.assert_error(function() a[cl.array { true, false, true }] = 0.5 end, "astype")
    T.assert_array(a, { 1, 2, 3 })
  end)
end)

describe("a range of a.flat", function()
  it("reads and writes a view that cannot be flattened, without waiting", function()
    local ctx = T.context { kernel_shape = "cpu" }
    local a = ctx.array { { 1.0, 2, 3 }, { 4, 5, 6 } }
    local columns, read = a:transpose(), nil
    assert.equal(0, T.counted(ctx, function()
      read = columns.flat[{ { -1, 1, -2 } }]
      columns.flat[{ { 2, 4 } }] = { 7, 8, 9 }
    end).downloads)
    T.assert_array(read, { 6, 5, 4 })
    T.assert_array(a, { { 1, 8, 3 }, { 7, 9, 6 } })
  end)
end)
