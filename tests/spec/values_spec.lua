-- Values at the limits of their dtypes, and hints that must not mislead.
local cl = require "clune"
local T = require "support"

describe("an integer linspace", function()
  it("is exact beyond 2^53", function()
    assert.are.same({ 0, 9007199254740993 }, cl.linspace(0, 9007199254740993, 2, "int64"):totable())
    assert.are.same({ 9007199254740993 }, cl.linspace(9007199254740993, 0, 1, "int64"):totable())
    assert.are.same({ 0, 9007199254740993 }, cl.linspace(0.5, 9007199254740993, 2, "int64"):totable())
    for _, case in ipairs {
      { math.mininteger, math.maxinteger, 1001, "int64" }, { math.maxinteger, -7, 38, "int64" },
      { 3, 2 ^ 64 - 2048, 77, "uint64" }, { 0, 49, 50, "uint8" }, { 127, -128, 7, "int8" }, { 5, 5, 3, "int16" },
    } do
      T.assert_numpy(cl.linspace(table.unpack(case)),
        "np.array([int(a) + k * (int(b) - int(a)) // (n - 1) for k in range(n)], t)",
        { a = case[1], b = case[2], n = case[3], t = case[4] })
    end
  end)

  it("rounds down between fractions, and refuses what does not fit", function()
    assert.are.same({ -1, 0, 2 }, cl.linspace(-0.5, 2.25, 3, "int32"):totable())
    T.assert_error(function() cl.linspace(0, 256, 2, "uint8") end, "256 does not fit in uint8")
    T.assert_error(function() cl.linspace(-1, 5, 2, "uint64") end, "-1 does not fit in uint64")
  end)
end)

describe("a bound beyond the dtype", function()
  local bytes, signed = cl.array({ 0, 255 }, "uint8"), cl.array({ -128, 127 }, "int8")

  it("holds nothing back", function()
    for _, result in ipairs {
      bytes:clip(0, 4550), bytes:clip(-1, 256), bytes:clip(nil, 300), bytes:clip(-3), bytes:minimum(300),
      cl.maximum(-1, bytes), bytes:clip(bytes, 999),
    } do
      T.assert_array(result, { 0, 255 }, { dtype = "uint8" })
    end
    assert.are.same({ -128, 5 }, signed:clip(-999, 5):totable())
    assert.are.same({ 0, 7 }, bytes:astype "uint64":clip(-1, 7):totable())
  end)

  it("is refused if it would be the result", function()
    T.assert_error(function() bytes:clip(300, 400) end, "300 does not fit in uint8")
    T.assert_error(function() signed:minimum(-129) end, "-129 does not fit in int8")
  end)
end)

it("roll adds the shifts of a repeated axis", function()
  local m = cl.range(1, 10):reshape { 2, 5 }
  T.assert_numpy(m:roll({ 1, 1 }, { 2, 2 }), "np.roll(m, 2, 1)", { m = m })
  T.assert_numpy(m:roll(1, { 2, 1, -1 }), "np.roll(m, (1, 2), (0, 1))", { m = m })
end)

describe("a hint", function()
  local a = cl.ones(3)

  it("is not given for a word with a meaning of its own", function()
    for _, case in ipairs {
      { function() a:astype "int" end, "'int8', 'uint8'" }, { function() a:astype "float" end, "'float64'" },
      { function() a:astype "int4" end, "'int16'" }, { function() a:astype "complex" end, "'complex64'" },
      { function() a:pad(1, { mode = "mean" }) end, "'edge', 'wrap'" },
      { function() a:take({ 1 }, { mode = "chop" }) end, "'skip'" },
      { function() return a.nancumsum end, "no field" }, { function() return a.log3 end, "no field" },
    } do
      assert.is_nil(T.assert_error(case[1], case[2]):find "did you mean")
    end
  end)

  it("is given for one slip, a capital or an abbreviation", function()
    for word, meant in pairs { unit8 = "uint8", float23 = "float32", Int64 = "int64", boool = "bool" } do
      T.assert_error(function() a:astype(word) end, ("did you mean '%s'?"):format(meant))
    end
    T.assert_error(function() a:pad(1, { mode = "sym" }) end, "did you mean 'symmetric'?")
  end)

  it("follows the program's error for a misspelt function, which stays nil", function()
    assert.is_nil(cl.linspce)
    local function errors(code) return T.clune({ "-i" }, { stdin = code, env = { CLUNE_HISTORY = "" } }).err end
    assert.matches("(field 'linspce'); did you mean 'linspace'?", T.clune { "-e", "cl.linspce(0, 1, 5)" }.err, 1, true)
    assert.matches("did you mean 'zeros'?", errors "cl.open().zeroes(3)\n", 1, true)
    assert.is_nil(errors "local own = {}; own.linspce()\ncl.nothing_like_it()\n":find "did you mean")
  end)
end)
