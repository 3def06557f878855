-- The harness must be able to fail.
local cl = require "clune"
local T = require "support"

local under_oclgrind = T.has_oclgrind() and it or pending

local nan = 0 / 0

describe("the array assertion", function()
  it("takes tables, arrays, NaN and tolerances", function()
    T.assert_array(cl.array { 0.1, nan, math.huge }, { 0.1, nan, math.huge })
    T.assert_array(cl.array { 1.0, 2.0 }, cl.array { 1.001, 2.0 }, { rtol = 0.01 })
    T.assert_array(cl.zeros { 0, 3 }, {}, { shape = { 0, 3 } })
  end)

  it("fails on a value, a shape, a dtype or a sign", function()
    local a = cl.array { 1.0, -0.0 }
    T.assert_error(function() T.assert_array(a, { 1, 1e-30 }) end, "flat element 2")
    T.assert_error(function() T.assert_array(a, { nan, 0 }, { atol = 9 }) end, "flat element 1")
    T.assert_error(function() T.assert_array(a, { math.huge, 0 }, { rtol = 1 }) end, "element 1")
    T.assert_error(function() T.assert_array(a, { { 1, 0 } }) end, "shape")
    T.assert_error(function() T.assert_array(a, cl.array { 1, 0 }) end, "dtype")
    T.assert_error(function() T.assert_array(a, { 1, 0 }, { signed_zero = true }) end, "element 2")
    T.assert_error(function() T.assert_array(cl.array { 1 << 60 }, { (1 << 60) + 1 }) end, "element")
  end)
end)

describe("the NumPy reference", function()
  it("returns arrays and Lua values", function()
    local doubled, count, text, list = T.numpy([[
      b = a * k
      b, b.size, name + "!", [0.5, True, 1j] ]], { a = cl.array { { 1, 2 } }, k = 2, name = "it's" })
    T.assert_array(doubled, { { 2, 4 } }, { dtype = "int64" })
    assert.same({ 2, "it's!", { 0.5, true, { re = 0, im = 1 } } }, { count, text, list })
  end)

  it("fails on a difference, and goes on working", function()
    local a = cl.array { 1.0, -0.0, nan }
    T.assert_error(function() T.assert_numpy(a, "a + 1", { a = a }) end, "2 of 3 differ")
    T.assert_error(function() T.assert_numpy(a, "abs(a)", { a = a }, { signed_zero = true }) end, "2")
    T.assert_error(function() T.assert_numpy(a, "a.astype(float)", { a = a }) end, "dtype")
    T.assert_error(function() T.numpy("missing") end, "NameError")
    T.assert_numpy(a, "a.astype(float) * 1.001", { a = a }, { rtol = 0.01, dtype = false })
    T.assert_numpy(3, "1 + 2")
  end)
end)

describe("other processes", function()
  it("report failure", function()
    assert.equal("2\n", T.script "print(1 + 1)")
    T.assert_error(function() T.script "error('no')" end, "exit status 1", "no")
  end)

  under_oclgrind("report what Oclgrind finds", function()
    local code = [[
      local k = cl.kernel "kernel void mark(global int *a) { a[get_global_id(0)] = 1; }"
      k(%d, cl.zeros(4, "int32"))
      cl.sync()]]
    T.oclgrind(code:format(4))
    T.assert_error(function() T.oclgrind(code:format(5)) end, "Invalid write")
  end)
end)
