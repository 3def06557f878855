local cl = require "clune"
local T = require "support"

local vec = cl.vec

describe("a vec in plain Lua", function()
  it("has float components by name and by place", function()
    local v = vec(1, 2.5, 3)
    assert.equal("vec(1.0, 2.5, 3.0)", tostring(v))
    assert.same({ 1, 2.5, 3, 3, 2.5 }, { v.x, v.y, v.z, #v, v[2] })
    assert.is_nil(v.w)
    v.z = 7
    assert.equal("float", math.type(v[3]))
    assert.equal(vec(1, 2.5, 7), v)
    assert.not_equal(vec(1, 2.5), v)
  end)

  it("does arithmetic with vecs and numbers", function()
    local a, b = vec(1, -2), vec(4, 8)
    assert.same({ vec(5, 6), vec(-3, -10), vec(4, -16), vec(0.25, -0.25), vec(1, 6), vec(-1, 2) },
      { a + b, a - b, a * b, a / b, a % b, -a })
    assert.same({ vec(2, -4), vec(2, 5), vec(2, 1) }, { a * 2, 3 - a, 8 / b })
    assert.same({ vec(1, 2), vec(0, -1), vec(0, -2), vec(4, 8) }, { a:abs(), (a / 4):floor(), a:min(0), a:max(b) })
  end)

  it("has dot, cross, length and normalize", function()
    assert.equal(32, vec(1, 2, 3):dot(vec(4, 5, 6)))
    assert.equal(vec(-3, 6, -3), vec(1, 2, 3):cross(vec(4, 5, 6)))
    assert.equal(5, vec(3, 4):length())
    assert.equal(vec(0.6, 0.8), vec(3, 4):normalize())
  end)

  it("is loaded from a row and stored in one", function()
    local p = cl.array { { 1.0, 2 }, { 3, 4 } }
    p[1] = vec(p[2]) * 2
    assert.same({ { 6, 8 }, { 3, 4 } }, p:totable())
    assert.same({ { 7, 10 }, { 4, 6 } }, (vec(1, 2) + p):totable())
    assert.equal(vec(1, 2), vec { 1, 2 })
  end)

  it("refuses what it cannot mean, at the caller's line", function()
    T.assert_error(function() vec(1) end, "vec_spec.lua:", "a row of 2 to 4 numbers")
    T.assert_error(function() vec(1, 2, 3, 4, 5) end, "2 to 4 components, got 5")
    T.assert_error(function() vec(1, "2") end, "a component must be a number")
    T.assert_error(function() return vec(1, 2) + vec(1, 2, 3) end, "vec_spec.lua:", "2 and 3 components")
    T.assert_error(function() vec(1, 2):cross(vec(1, 2)) end, "3 components")
    T.assert_error(function() vec(1, 2).z = 1 end, "has no 'z'")
  end)
end)
