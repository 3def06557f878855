local cl = require "clune"
local T = require "support"
local samples = require "support.samples"

-- The definition in docs/random.md, with Python's unbounded integers.
local definition = [[
def block(number):
    c = [number % 2**32, number >> 32, stream % 2**32, stream % 2**64 >> 32]
    k = [seed % 2**32, seed % 2**64 >> 32]
    for _ in range(10):
        p, q = 0xD2511F53 * c[0], 0xCD9E8D57 * c[2]
        c = [q >> 32 ^ c[1] ^ k[0], q % 2**32, p >> 32 ^ c[3] ^ k[1], p % 2**32]
        k = [(k[0] + 0x9E3779B9) % 2**32, (k[1] + 0xBB67AE85) % 2**32]
    return sum(word << 32 * j for j, word in enumerate(c))
def numbers(bits, count):
    return [block(position + i * bits // 128) >> i * bits % 128 & 2**bits - 1 for i in range(count)]
]]

local seed, stream = -0x123456789abcdef, 0x0fedcba987654321

local function variables(more)
  more.seed, more.stream, more.position = seed, stream, more.position or 0
  return more
end

local function generator(ctx)
  return ctx.rng(seed, { stream = stream })
end

describe("a generator", function()
  for shape, ctx in T.kernel_shapes() do
    local few = not samples.exhaustive and shape == "cpu"
    describe("with " .. shape .. "-shaped kernels", function()
      for _, dtype in ipairs(T.dtypes { "float32", not few and "float64" or nil }) do
        local bits = dtype == "float32" and 32 or 64

        it("draws the defined uniform " .. dtype, function()
          local rng, position = generator(ctx), 0
          for _, count in ipairs { 2, 0, 7, 257 } do
            T.assert_numpy(rng:uniform(count, { low = -1.1, high = 2.3, dtype = dtype }), definition .. [[
F, digits = np.dtype(dtype).type, 24 if bits == 32 else 53
unit = np.array([(x >> bits - digits) / 2**digits for x in numbers(bits, count)], F)
F(-1.1) + (F(2.3) - F(-1.1)) * unit]], variables { dtype = dtype, bits = bits, count = count, position = position })
            position = position + (count * bits + 127) // 128
          end
        end)

        it("draws the defined normal " .. dtype, function()
          T.assert_numpy(generator(ctx):normal(302, { mean = 1, std = 2, dtype = dtype }), definition .. [[
x = np.array([float(x) for x in numbers(bits, 302)])
radius, angle = np.sqrt(-2 * np.log((x[::2] + 0.5) / 2.0**bits)), 2 * np.pi * x[1::2] / 2.0**bits
1 + 2 * np.stack([radius * np.cos(angle), radius * np.sin(angle)], 1).ravel()]],
            variables { bits = bits }, { atol = bits == 32 and 2e-5 or 1e-12, dtype = dtype })
        end)
      end

      it("draws the defined integers", function()
        local ranges = { { 1, 6 }, { 5, 5 }, { -7, (1 << 32) - 8 }, { -7, (1 << 32) - 7 },
          { math.mininteger, 3 << 61 }, { math.mininteger, math.maxinteger } }
        for _, range in ipairs(ranges) do
          T.assert_numpy(generator(ctx):integers({ 9, 11 }, { low = range[1], high = range[2] }), definition .. [[
bits = 64 if high - low < 2**32 else 128
np.array([low + (x * (high - low + 1) >> bits) for x in numbers(bits, 99)]).reshape(9, 11)]],
            variables { low = range[1], high = range[2] })
        end
      end)
    end)
  end

  local ctx = T.context { kernel_shape = "gpu" }

  it("gives the values that every release gives", function()
    local rng = ctx.rng(42)
    T.assert_array(rng:uniform(3), { 10283760 / 2 ^ 24, 7861577 / 2 ^ 24, 1228624 / 2 ^ 24 })
    T.assert_array(rng:integers(5, { low = 1, high = 100 }), { 33, 46, 66, 78, 68 })
    T.assert_array(rng:integers(2, { low = 0, high = 1 << 40 }), { 259176693586, 44647581453 })
  end)

  it("draws the same integers in every dtype", function()
    local expected = generator(ctx):integers(100, { low = 0, high = 1 }):totable()
    for _, dtype in ipairs { "uint32", samples.exhaustive and "int8" or nil } do
      T.assert_array(generator(ctx):integers(100, { low = 0, high = 1, dtype = dtype }), expected, { dtype = dtype })
    end
    T.assert_array(generator(ctx):integers(3, { low = -1, high = -1, dtype = "uint64" }), { -1, -1, -1 })
  end)

  it("draws a few integers without a kernel, and they are the kernel's", function()
    local small = T.context { small_arrays = true }
    for _, range in ipairs { { -7, (1 << 32) - 8 }, { 0, 1, "bool" }, { 3, 200, "uint8" }, { -9, -1, "uint64" } } do
      local options = { low = range[1], high = range[2], dtype = range[3] }
      local own, other = generator(small), generator(ctx)
      for _ = 1, 2 do
        local got
        assert.equal(0, T.counted(small, function() got = own:integers(7, options):tobytes() end).launches)
        assert.equal(other:integers(7, options):tobytes(), got)
      end
    end
  end)

  it("takes its place in the stream when called, not when computed", function()
    local rng, again = generator(ctx), generator(ctx)
    local first, second = rng:uniform(100), rng:uniform(100)
    T.assert_array(second, again:uniform(200)[{ { 101, 200 } }])
    T.assert_array(first, generator(ctx):uniform(100))
  end)

  it("fuses with what reads it", function()
    local rng, inside = ctx.rng(1), 0
    local counters = T.counted(ctx, function()
      local x, y = rng:uniform(1e6), rng:uniform(1e6)
      inside = (x * x + y * y):lt(1):count_nonzero()
    end)
    assert.is_true(counters.launches <= 2 and counters.bytes_live < 1e6)
    assert.near(math.pi, 4 * inside / 1e6, 0.007)
  end)

  it("follows its distributions", function()
    local rng, n = ctx.rng(2), 1e6
    local distances = T.numpy([[
      import math
      ranks = (np.arange(u.size) + 0.5) / u.size
      cdf = 0.5 + 0.5 * np.frompyfunc(math.erf, 1, 1)(np.sort(z)[::100] / math.sqrt(2)).astype(float)
      [abs(np.sort(u) - ranks).max(), abs(cdf - ranks[::100]).max(), abs(np.corrcoef(z[1:], z[:-1])[0, 1]) / 2,
       abs(np.bincount(d, minlength=7) / d.size - ([0] + [1 / 6] * 6)).max()]
      ]], { u = rng:uniform(n), z = rng:normal(n), d = rng:integers(n, { high = 6 }) })
    for _, distance in ipairs(distances) do assert.is_true(distance < 0.002) end
  end)

  it("never gives `high`, even where rounding reaches it", function()
    local values = ctx.rng(3):uniform(1000, { low = 2 ^ 23, high = 2 ^ 23 + 2 })
    T.assert_array(T.numpy("np.unique(a)", { a = values }), { 2 ^ 23, 2 ^ 23 + 1 })
  end)

  it("differs by stream, and without a seed", function()
    local function first(rng) return rng:uniform(8):tobytes() end
    assert.are_not.equal(first(ctx.rng(1)), first(ctx.rng(1, { stream = 1 })))
    assert.are_not.equal(first(ctx.rng()), first(ctx.rng()))
    local unseeded = ctx.rng { stream = 2 }
    assert.equal(first(load("return " .. tostring(unseeded), "=", "t", ctx)()), first(unseeded))
  end)

  it("refuses bad arguments, and stays where it was", function()
    local rng = ctx.rng(5)
    T.assert_error(function() rng:uniform(3, { low = 2 }) end, "uniform", "low", "high")
    T.assert_error(function() rng:uniform(3, { high = 1e39 }) end, "finite", "float32")
    T.assert_error(function() rng:uniform(3, { low = -3e38, high = 3e38 }) end, "high - low")
    T.assert_error(function() rng:uniform(3, { dtype = "int32" }) end, "float32", "int32")
    T.assert_error(function() rng:uniform(-1) end, "uniform")
    T.assert_error(function() rng:normal(3, { std = -1 }) end, "std")
    T.assert_error(function() rng:normal(3, { mean = 0 / 0 }) end, "finite")
    T.assert_error(function() rng:integers(3) end, "high")
    T.assert_error(function() rng:integers(3, { low = 2, high = 1 }) end, "low (2)")
    T.assert_error(function() rng:integers(3, { high = 256, dtype = "uint8" }) end, "256", "uint8")
    T.assert_error(function() rng:integers(3, { high = 6, dtype = "float32" }) end, "integer")
    T.assert_error(function() cl.rng(1.5) end, "seed")
    T.assert_error(function() rng.uniform(3) end, "generator")
    T.assert_array(rng:uniform(4), ctx.rng(5):uniform(4))
  end)
end)
