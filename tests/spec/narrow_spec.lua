-- labels: seeded
local cl, T = require "clune", require "support"

local samples = require "support.samples"

local every_pattern = cl.range(0, 65535, "uint16"):tobytes()

-- bfloat16 by its definition: the nearest float32 whose low half is zero, ties to even.
local BFLOAT = [[
def bfloat(x):
    x = np.asarray(x, np.longdouble)
    with np.errstate(all="ignore"):
        step = np.ldexp(np.longdouble(1), np.maximum(np.frexp(x)[1], -125) - 8)
        return (np.rint(x / step) * step).astype(np.float32)
]]
local rounding = { float16 = "x.astype(np.float16).astype(np.float32)", bfloat16 = BFLOAT .. "bfloat(x)" }

local function wide(a) return a:astype "float32" end

for _, dtype in ipairs { "float16", "bfloat16" } do
  describe(dtype, function()
    for shape, ctx in T.kernel_shapes() do
      -- Each case takes a few builds, so a short run gives each dtype one shape, and a seeded twelfth of the calls.
      local is_chosen = samples.exhaustive or (#dtype + shape:byte() // 4 + T.seed) % 2 == 0
      local it = is_chosen and it or function() end
      local function draw(size, seed)
        return ctx.rng(seed):normal(size, { std = 3 }):astype(dtype)
      end

      it("converts every value, and rounds ties to even: " .. shape, function()
        local all = wide(ctx.frombytes(every_pattern, dtype))
        T.assert_numpy(all, dtype == "float16" and "np.arange(65536, dtype='u2').view('f2').astype('f4')"
          or "(np.arange(65536, dtype='u4') << 16).view('f4')", {}, { signed_zero = true })
        local ties = all[{ { 1, -2 } }] / 2 + all[{ { 2, -1 } }] / 2
        local x = ctx.concat { all, ties, ties:nextafter(math.huge), ties:nextafter(-math.huge), all * 1.001 }
        T.assert_numpy(wide(x:astype(dtype)), rounding[dtype], { x = x }, { signed_zero = true })
      end)

      it("rounds wide numbers once: " .. shape, function()
        local inputs = { ctx.array { (1 << 60) + (1 << 52) + 1, -(1 << 40) - (1 << 32) - 1, 2049, 2051, 0 },
          ctx.array({ (1 << 30) + (1 << 22) + 1, 65519, 65520 }, "uint32"), ctx.array({ -1, 257 }, "uint64") }
        if ctx.device().float64 then
          inputs[4] = ctx.array({ 1 + 2 ^ -11 + 2 ^ -40, 1 + 2 ^ -8 + 2 ^ -40, 1e300, -1e-300, 0 / 0 }, "float64")
        end
        for _, few in ipairs(inputs) do
          for _, x in ipairs { few, few:tile(2000) } do
            T.assert_numpy(wide(x:astype(dtype)), rounding[dtype], { x = x })
          end
        end
      end)

      it("is rounded after each operation: " .. shape, function()
        for _, size in ipairs { 7, 5003 } do
          local a, b = draw(size, 1), draw(size, 2)
          local function rounded(x) return wide(x:astype(dtype)):eval() end
          local result = (a * b + a):abs():sqrt() - b ^ 3
          assert.equal(dtype, result.dtype)
          T.assert_array(wide(result), rounded(rounded(rounded(rounded(wide(a) * wide(b)) + wide(a)):abs():sqrt())
            - rounded(wide(b) ^ 3)))
          T.assert_array(wide(ctx.where(a:lt(b), a, 0.1)),
            ctx.where(wide(a):lt(wide(b)), wide(a), rounded(ctx.array(0.1))))
        end
      end)

      local calls = {
        sum = function(a) return a:sum(1) end,
        std = function(a) return a:std(2) end,
        max = function(a) return a:max(2) end,
        argmin = function(a) return a:argmin(2) end,
        any = function(a) return a:any(1) end,
        cumsum = function(a) return a:cumsum(2) end,
        dot = function(a) return a:dot(a, { axis = 2 }) end,
        sort = function(a) return a:sort(2) end,
        argsort = function(a) return a:flatten():argsort() end,
        unique = function(a) return a:unique() end,
        topk = function(a) return a:flatten():topk(3) end,
        median = function(a) return a:median(2) end,
        searchsorted = function(a) return a[1]:sort():searchsorted(a[2]) end,
        histogram = function(a) return a:histogram() end,
        take = function(a) return a:flatten():take(ctx.array { 3, 1, 3 }) end,
        select = function(a) return a[a:gt(0)] end,
        pad = function(a) return a:roll(1, 2):pad(1) end,
        matmul = function(a) return a:sign():matmul(a:round():transpose()) end,
        correlate = function(a) return a:correlate(a[{ { 1, 2 }, { 1, 3 } }]) end,
        softmax = function(a) return a:softmax(2) end,
        fft = function(a) return a[{ 1, { 1, 4 } }]:rfft() end,
        inv = function(a) return ctx.linalg.inv(a[{ { 1, 3 }, { 1, 3 } }]) end,
        colorize = function(a) return ctx.colorize(a) end,
        add_at = function(a)
          local target = a[1]:copy()
          target:add_at(ctx.ones(a.shape[2], "int32"), a[2])
          return target
        end,
      }
      local stays_wide = { histogram = true, fft = true }
      for name, call in pairs(calls) do
        local turn = #name + name:byte(2) + #dtype + 2 * shape:byte() + T.seed
        local case = (samples.exhaustive or turn % 12 == 0) and it or function() end
        case(("%s is that of float32, rounded once: %s"):format(name, shape), function()
          for _, size in ipairs { { 3, 5 }, { 4, 5000 } } do
            local a = draw(size, 3):eval()
            local wanted = call(wide(a):eval())
            if wanted.dtype == "float32" and not stays_wide[name] then wanted = wanted:astype(dtype) end
            local got = call(a)
            assert.equal(wanted.dtype, got.dtype)
            if got.dtype == dtype then got, wanted = wide(got), wide(wanted) end
            -- A sum in another order may fall on the other side of a tie.
            local is_sum = name == "sum" or name == "std" or name == "cumsum" or name == "dot"
            T.assert_array(got, wanted, { rtol = is_sum and cl.finfo(dtype).eps or 0, atol = is_sum and 1e-3 or 0 })
          end
        end)
      end
    end

    it("is stored from the host as the device rounds", function()
      local x = cl.rng(4):normal(3000):multiply(20):exp() * 1e-3
      assert.equal(x:astype(dtype):tobytes(), cl.array(x:totable(), dtype):tobytes())
      local all = cl.frombytes(every_pattern, dtype)
      T.assert_array(cl.array(all:totable(), "float32"), wide(all))
    end)

    it("sums past what its own additions could", function()
      local ones = cl.ones(10000, dtype)
      assert.same({ dtype == "float16" and 10000 or 9984, 1 }, { ones:sum(), ones:mean() })
      assert.equal(ones:sum(), ones:dot(ones))
      assert.equal(10000, ones:sum { dtype = "float32" })
    end)

    it("steps to its own neighbours", function()
      local info = cl.finfo(dtype)
      local from, to = cl.array({ 1, 1, 0, info.max, -1 }, dtype), cl.array({ 2, 0, -1, math.huge, -1 }, dtype)
      assert.same({ 1 + info.eps, 1 - info.eps / 2, -info.smallest_normal * info.eps, math.huge, -1 },
        from:nextafter(to):totable())
    end)

    it("draws below the upper limit, and makes sequences", function()
      local drawn = cl.rng(5):uniform(100000, { dtype = dtype })
      assert.same({ dtype, 1 - cl.finfo(dtype).eps / 2 }, { drawn.dtype, drawn:max() })
      assert.near(1, cl.rng(5):normal(100000, { dtype = dtype }):std(), 0.02)
      T.assert_array(wide(cl.linspace(0, 1, 5000, dtype)), wide(cl.linspace(0, 1, 5000, "float32"):astype(dtype)))
      assert.same({ 0, 0.25, -0.5, -0.25 }, cl.fftfreq(4, 1, dtype):totable())
    end)

    it("is read and written by Lua kernels", function()
      local a, out = cl.array({ 1, 2, 3 }, dtype), cl.zeros(3, dtype)
      cl.each(3, function(i) out[i] = a[i] / 3 end)
      assert.same((a / 3):totable(), out:totable())
      assert.same({ 4, 5, 6 }, cl.map(function(x) return x + a[3] end)(a):totable())
    end)

    it("prints its shortest digits", function()
      assert.matches("0.1,? +1.5", tostring(cl.array({ 0.1, 1.5 }, dtype)))
    end)

    it("is saved whole, and loads as float32 unless asked", function()
      local a = cl.array({ { 0.1, -2.5 }, { 1e-6, math.huge } }, dtype)
      for _, ending in ipairs { "npy", "npz", "csv" } do
        local path = T.temp_dir() .. "/a." .. ending
        cl.save(path, a)
        local function load(options)
          local loaded = cl.load(path, options)
          return ending == "npz" and loaded.arr_0 or loaded
        end
        assert.equal(a:tobytes(), load({ dtype = dtype }):tobytes())
        if ending ~= "csv" then T.assert_array(load(), wide(a)) end
        if ending == "npy" then
          assert.equal(dtype == "float16" and dtype or "float32", T.numpy("str(np.load(p).dtype)", { p = path }))
        end
      end
    end)
  end)
end

describe("floats of 16 bits", function()
  it("promote", function()
    for _, case in ipairs {
      { "float16", "bfloat16", "float32" }, { "float16", "int64", "float16" }, { "bfloat16", 0.5, "bfloat16" },
      { "float16", "float32", "float32" }, { "bfloat16", "complex64", "complex64" },
    } do assert.equal(case[3], cl.result_type(case[1], case[2])) end
    assert.same({ false, false, true, true, false }, { cl.can_cast("float16", "bfloat16"),
      cl.can_cast("bfloat16", "float16"), cl.can_cast("uint8", "float16"), cl.can_cast("bfloat16", "float32"),
      cl.can_cast("int16", "float16") })
    assert.same({ 65504, 2 ^ -10, 2 ^ -7, 2 ^ -126 }, { cl.finfo("float16").max, cl.finfo("float16").eps,
      cl.finfo("bfloat16").eps, cl.finfo("bfloat16").smallest_normal })
  end)

  it("reach OpenCL's half pointers, as do their bits", function()
    local k = cl.kernel "kernel void k(global const half *in, global float *out) { *out = vload_half(0, in); }"
    local out = cl.zeros(1, "float32")
    for _, given in ipairs { cl.array({ 1.5 }, "float16"), cl.array({ 0x3e00 }, "uint16") } do
      out[1] = 0
      k(1, given, out)
      assert.equal(1.5, out[1])
    end
    T.assert_error(function() k(1, cl.zeros(1, "bfloat16"), out) end, "bfloat16")
    T.assert_error(function() cl.map { inputs = "bfloat16 x", outputs = "float y", body = "y = x;" } end,
      "computed as float")
  end)
end)
