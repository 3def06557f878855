local cl = require "clune"
local T = require "support"

local under_oclgrind = T.has_oclgrind() and it or pending

-- Floats are small whole numbers, so that every order of summation gives the same result.
local function sample(shape, dtype, ctx)
  return T.numpy([[
rng, kind = np.random.default_rng([seed] + shape), np.dtype(dtype).kind
whole = lambda: rng.integers(-8, 9, shape)
np.asarray(rng.random(shape) < 0.1 if kind == 'b' else whole() + 1j * whole() if kind == 'c' else whole() if kind == 'f'
           else rng.integers(-2**63, 2**63, shape)).astype(dtype)]],
    { shape = shape, dtype = dtype, seed = T.seed }, ctx)
end

local function check_arrays(a, b)
  T.assert_numpy(a:matmul(b), "np.asarray(a @ b)", { a = a, b = b })
end

local function check(left, right, dtype, ctx)
  check_arrays(sample(left, dtype, ctx), sample(right, dtype, ctx))
end

describe("matmul", function()
  it("takes tables, and promotes", function()
    T.assert_array(cl.matmul({ { 1, 2 }, { 3, 4 } }, { 1, 1 }), { 3, 7 }, { dtype = "int64" })
    T.assert_array(cl.matmul({ { 1, 2 } }, { { 0.5 }, { 1 } }), { { 2.5 } }, { dtype = "float32" })
  end)

  it("follows NumPy for vectors, batches and empty axes", function()
    for _, shapes in ipairs {
      { { 3 }, { 3 } }, { { 3 }, { 3, 4 } }, { { 2, 3 }, { 3 } }, { { 5, 2, 3 }, { 3 } }, { { 3 }, { 5, 3, 2 } },
      { { 4, 1, 2, 3 }, { 5, 3, 2 } }, { { 4, 5, 2, 3 }, { 3, 2 } }, { { 2, 3 }, { 4, 3, 2 } },
      { { 2, 1, 2, 1, 2, 3, 2, 70 }, { 3, 1, 2, 2, 1, 70, 1 } }, { { 2, 0 }, { 0, 3 } }, { { 0, 2 }, { 2, 3 } },
    } do
      check(shapes[1], shapes[2], "float32")
    end
  end)

  it("sums long vectors without drift", function()
    check({ 300 }, { 300 }, "int8")
    check({ 7, 300 }, { 300 }, "complex64")
    check({ 300 }, { 2, 300, 5 }, "bool")
    check({ 3, 2000 }, { 2000, 3 }, "float32")
    local tenths = cl.full(3e6, 0.1)
    T.assert_array(tenths:matmul(cl.ones(3e6)), 3e5, { rtol = 1e-6 })
  end)

  it("multiplies a transposed matrix and a vector, on either side", function()
    local turned = sample({ 2, 70, 70 }, "float32"):transpose { 1, 3, 2 }
    check_arrays(turned[{ {}, { 1, 9 } }], sample({ 70 }, "float32"))
    check_arrays(sample({ 3, 1, 1, 70 }, "float32"), turned[{ {}, {}, { 1, 9 } }])
  end)

  local usual = T.dtypes(not T.long and { "bool", "int16", "float32", "complex128" } or nil)

  it("multiplies small matrices of each kind", function()
    for _, dtype in ipairs(usual) do check({ 3, 50 }, { 50, 3 }, dtype) end
  end)

  for shape, ctx in T.kernel_shapes() do
    it("multiplies ragged blocks of each kind, shaped for a " .. shape, function()
      for _, dtype in ipairs(usual) do check({ 2, 1, 199, 261 }, { 2, 261, 67 }, dtype, ctx) end
    end)

    it("reads views in place, shaped for a " .. shape, function()
      local a, b = sample({ 70, 90 }, "float32", ctx), sample({ 90, 140 }, "float32", ctx)
      check_arrays(a, b)
      check_arrays(b:transpose(), a:transpose())
      check_arrays(a[{ { -1, 3, -1 }, { 2, -1, 2 } }], b[{ { 2, 46 }, { -1, 1, -3 } }])
      check_arrays(a[1]:broadcast_to { 130, 90 }, b)
      check_arrays(a, a:transpose())
    end)

    it("splits a long inner axis, and mirrors a symmetric product, shaped for a " .. shape, function()
      check({ 2, 33, 4999 }, { 2, 4999, 17 }, "float32", ctx)
      for _, size in ipairs { { 3001, 67 }, { 259, 301 } } do
        local tall = sample(size, "float32", ctx)
        check_arrays(tall:transpose(), tall)
      end
    end)

    it("keeps infinities, NaN, and tiny and huge values, shaped for a " .. shape, function()
      local a, b = sample({ 199, 261 }, "float32", ctx), sample({ 261, 67 }, "float32", ctx)
      for _, exponents in ipairs { { -140, 20 }, { -70, -70 }, { 120, -125 }, { -45, -45 }, { 55, 55 } } do
        local left, right = a * 2.0 ^ exponents[1], b * 2.0 ^ exponents[2]
        if left:any() then check_arrays(left, right) end -- some devices flush tiny values
      end
      a[{ 3, 200 }], a[{ 150, 7 }], b[{ 100, 9 }] = math.huge, 0 / 0, -math.huge
      T.assert_numpy(a:matmul(b), "(a[:, :, None] * b).sum(axis=1)", { a = a, b = b })
    end)

    it("is as exact as float32 sums unless told to be fast, shaped for a " .. shape, function()
      local a, b = ctx.rng(1):uniform { 199, 1001 }, ctx.rng(2):uniform { 1001, 67 }
      for precision, rtol in pairs { full = 2e-6, fast = 1e-3 } do
        T.assert_numpy(a:matmul(b, { precision = precision }), "a.astype('d') @ b", { a = a, b = b },
          { rtol = rtol, dtype = "float32" })
      end
    end)
  end

  -- Large enough for the kernel that a GPU has for these, with edges that are no whole tiles.
  for dtype, precision in pairs { float16 = "full", bfloat16 = "full", float32 = "fast" } do
    local on_gpu = cl.device().type == "gpu" and it or pending
    on_gpu(("multiplies %s with %s precision, however the operands lie"):format(dtype, precision), function()
      local function whole(seed, rows, columns, is_turned)
        local a = cl.rng(seed):integers({ 2, rows, columns }, { low = -3, high = 3 }):astype(dtype)
        return is_turned and a:matrix_transpose():copy():eval():matrix_transpose() or a
      end
      for turn = 0, 7 do
        local depth, columns = ({ 32, 72, 200, 1000, 256, 333, 1000, 777 })[turn + 1], turn < 4 and 328 or 797 + turn
        local a, b = whole(1, 1160, depth, turn % 2 == 1), whole(2, depth, columns, turn % 4 > 1)
        local wanted = a:astype "int32":matmul(b[1]:astype "int32"):astype(dtype)
        assert.is_true(a:matmul(b[1], { precision = precision }):eq(wanted):all())
      end
    end)
  end

  it("multiplies thin and narrow matrices with ragged edges, either way round", function()
    for _, sizes in ipairs { { 1, 75, 2101 }, { 7, 133, 67 }, { 1031, 141, 1 }, { 2003, 9, 3 }, { 1001, 300, 15 } } do
      local a, b = sample({ sizes[1], sizes[2] }, "float32"), sample({ 2, sizes[2], sizes[3] }, "float32")
      check_arrays(a, b)
      check_arrays(b:matrix_transpose(), a:transpose())
    end
    check({ 3001, 3, 4 }, { 3001, 4, 2 }, "float32")
  end)

  it("works at any group limit", function()
    for _, limit in ipairs { 1, 3, 64 } do
      check({ 41, 35 }, { 35, 39 }, "float32", T.context { kernel_shape = "gpu", max_group = limit })
    end
  end)

  it("is not spoilt by what a pooled buffer held", function()
    local ctx = T.context()
    ctx.eval(ctx.full({ 1, 1 }, 0 / 0)):free()
    T.assert_array(ctx.matmul({ { 1.0 } }, { { 2.0 } }), { { 2 } })
  end)

  it("names shapes that do not fit", function()
    T.assert_error(function() cl.matmul(cl.zeros { 2, 3 }, cl.zeros { 2, 3 }) end, "{2, 3}", "3 columns", "2 rows")
    T.assert_error(function() cl.matmul(cl.zeros { 2, 1, 1 }, cl.zeros { 3, 1, 1 }) end, "{3, 1, 1}", "broadcast")
    T.assert_error(function() cl.matmul(cl.zeros {}, cl.zeros(1)) end, "need an axis")
    T.assert_error(function() cl.matmul(cl.zeros(1), T.context().zeros(1)) end, "context")
    T.assert_error(function() cl.matmul({ 1 }, { 1 }, { precision = "tf32" }) end, "'fast'")
  end)

  under_oclgrind("makes no bad access under Oclgrind", function()
    local script = [[
      local check = require("support.compare").assert_array
      check(cl.ones { 2, 3, 2 }:matmul(cl.ones { 2, 2, 3 }), cl.full({ 2, 3, 3 }, 2.0))
      check(cl.ones({ 9, 300 }, "complex64"):matmul(cl.ones { 300, 13 }):real(), cl.full({ 9, 13 }, 300.0))]]
    T.oclgrind(script, { max_group = 6, kernel_shape = "gpu" })
    T.oclgrind(script, { kernel_shape = "cpu" })
  end)
end)
