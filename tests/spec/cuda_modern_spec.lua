local cl, T = require "clune", require "support"

local function kernel(file, name) return cl.kernel { file = "cuda/" .. file .. ".cu", name = name } end

describe("a CUDA kernel template", function()
  it("is picked by name, with its defaults", function()
    for name, wanted in pairs {
      ["ramp<int>"] = { "int32", 5, 6, 7 }, ["ramp<float, 2 * 2, true>"] = { "float32", -5, -9, -13 },
    } do
      local out = cl.zeros(3, wanted[1])
      kernel("templates", name)({ grid = 1, block = 3 }, out, 5)
      assert.same({ table.unpack(wanted, 2) }, out:totable())
    end
  end)

  it("or overload is picked by its first types", function()
    local whole, real = cl.zeros(1, "int32"), cl.zeros(1, "float32")
    kernel("overloads", "mark(int *)")(1, whole, 3)
    kernel("overloads", "mark(float *, int)")(1, real, 3)
    assert.same({ 3, -3 }, { whole[1], real[1] })
    T.assert_error(function() kernel("overloads", "mark") end, "overloaded", "mark(float *)")
  end)

  it("says what is wrong with an instance", function()
    T.assert_error(function() kernel("templates", "ramp") end, "typename T", "int Step")
    T.assert_error(function() kernel("templates", "ramp<int, 0>") end, "the step must be positive", "static_assert(")
    T.assert_error(function() kernel("templates", "ramp<1>") end, "ramp")
  end)

  for type, dtype in pairs { half = "float16", __nv_bfloat16 = "bfloat16" } do
    it("takes " .. dtype .. " for " .. type, function()
      local values, scale = cl.array({ 1, 0.1, -7 }, dtype), kernel("halves", "scale<" .. type .. ">")
      local wanted = (values * 0.3):totable()
      scale({ grid = 1, block = 3 }, values, 0.3)
      assert.same(wanted, values:totable())
      local bits = cl.array({ 0x4000 }, "uint16")
      scale(1, bits, -1)
      assert.equal(0xc000, bits[1])
      T.assert_error(function() scale(1, cl.zeros(1, dtype == "float16" and "bfloat16" or "float16"), 1) end, dtype)
    end)
  end
end)

describe("CUDA warps", function()
  local it = cl.device().max_group >= 96 and it or pending

  local function check(name, block, threads, row_of)
    local rows = cl.zeros({ threads, 12 }, "int32")
    kernel("warps", name)({ grid = 1, block = block }, rows)
    for t, row in ipairs(rows:totable()) do
      local wanted = row_of(t - 1, (t - 1) % 32, (t - 1) // 32 * 32)
      assert.same(wanted, { table.unpack(row, 1, #wanted) }, "thread " .. t - 1)
    end
  end

  it("shuffle and vote, in blocks of one and two dimensions", function()
    for _, block in ipairs { 96, { 16, 6 } } do
      check("shuffles", block, 96, function(t, lane, first)
        local votes = 0
        for k = 0, 31 do votes = votes | ((first + k) % 3 == 0 and 1 or 0) << k end
        return { first + 5, t // 8 * 8 + (t + 3) % 8, lane >= 2 and t - 2 or t, t % 16 < 13 and t + 3 or t, t ~ 9,
          32 * first + 496, lane < 31 and t + 1 or t, votes >= 1 << 31 and votes - (1 << 32) or votes,
          ({ 2, 1, 0 })[first // 32 + 1], -1 }
      end)
    end
  end)

  it("work where only some warps, or some lanes, arrive", function()
    check("some_warps", 96, 96, function(t, lane, first)
      local turns = first // 32 + 1
      return { t < 32 and 4560 or 0, turns * first + turns * (turns - 1) // 2, t % 2 == 0 and t ~ 2 or 0,
        t >= 32 and 32 or -1, t >= 64 and 0 or lane > 0 and t - 1 or t }
    end)
  end)

  it("split into tiles", function()
    check("tiles", 64, 64, function(t, _, first)
      return { 32 * first + 496, t | 7, t & ~7 | 1, t % 8 < 6 and t + 2 or t, t % 8 + 80, t // 8 + 200, 0x22 }
    end)
  end)

  it("reduce as CUB does", function()
    check("collectives", 80, 80, function(t)
      return t == 0 and { 28, 3160, 44, 49 } or { t % 8 == 0 and 8 * t + 28 or 0 }
    end)
  end)

  it("keep lockstep through pointers into shared memory", function()
    check("lockstep", 4, 4, function(t) return { 3 - t } end)
  end)
end)

describe("cl.null", function()
  it("is a null pointer in both dialects, and no number", function()
    for _, source in ipairs {
      "__global__ void k(int *o, const float *maybe, int n) { o[0] = maybe ? n : 0; }",
      "kernel void k(global int *o, global const float *maybe, int n) { o[0] = maybe ? n : 0; }",
    } do
      local k, out = cl.kernel(source), cl.full(1, 7, "int32")
      k(1, out, cl.zeros(1, "float32"), 1)
      assert.equal(1, out[1])
      k(1, out, cl.null, 1)
      assert.equal(0, out[1])
      T.assert_error(function() k(1, out, cl.null, cl.null) end, "'n'")
    end
  end)
end)
