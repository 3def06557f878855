-- Indexing and assignment.
local cl = require "clune"
local T = require "support"

local same, fails = T.assert_array, T.assert_error

for name, ctx in pairs { ["the host's copy"] = cl, ["the device"] = T.context() } do
  local function grid()
    return ctx.array { { 0, 1, 2, 3 }, { 4, 5, 6, 7 }, { 8, 9, 10, 11 } }
  end

  describe("through " .. name .. ",", function()
    it("a number drops an axis, and dropping all gives a Lua value", function()
      local m = grid()
      same(m[2], { 4, 5, 6, 7 })
      assert.same({ 6, 11, 4, 1 }, { m[2][3], m[{ -1, -1 }], m[{ 4 / 2, -4 }], m[1.0][2] })
      assert.equal(5, ctx.array(5)[{}])
    end)

    it("a range keeps its axis", function()
      local m = grid()
      same(m[{ { 1, 2 }, { 1, 2 } }], { { 0, 1 }, { 4, 5 } })
      same(m[{ {}, 2 }], { 1, 5, 9 })
      same(m[{ 2, { 1, -1, 2 } }], { 4, 6 })
      same(m[{ { -1, 1, -2 } }], { { 8, 9, 10, 11 }, { 0, 1, 2, 3 } })
      same(m[{ { 2, 2 }, { 4, 1, math.mininteger } }], { { 7 } })
      assert.same({ 0, 4 }, m[{ { 3, 2 } }].shape)
      assert.same({ 3, 0 }, m[{ {}, { 1, 0 } }].shape)
    end)

    it("views share their elements, and copies do not", function()
      local m = grid()
      local column, copy = m[{ {}, 1 }], m[1]:copy()
      column[1] = 50
      m[{ 3, 1 }] = 70
      same(column, { 50, 4, 70 })
      same(copy, { 0, 1, 2, 3 })
      assert.equal(50, m[1][1])
    end)

    it("a slice is assigned from a number, a table or an array", function()
      local m = grid()
      m[1] = -1
      m[{ 2, { 1, 2 } }] = { 20, 21.0 }
      m[{ { 2, 3 }, -1 }] = ctx.array { 30, 31 }
      m[{ 3, 1 }] = ctx.array(40)
      same(m, { { -1, -1, -1, -1 }, { 20, 21, 6, 30 }, { 40, 9, 10, 31 } })
      assert.equal(m, m:assign { 1, 2, 3, 4 })
      same(m[3], { 1, 2, 3, 4 })
      same(m:fill(2)[2], { 2, 2, 2, 2 })
    end)

    it("an assignment reads before it writes", function()
      local x = ctx.array { { 1, 2 }, { 3, 4 } }
      x:assign(x + x:transpose())
      same(x, { { 2, 5 }, { 5, 8 } })
      local a = ctx.array { 1, 2, 3, 4 }
      a[{ { 2, 4 } }] = a[{ { 1, 3 } }]
      same(a, { 1, 1, 2, 3 })
    end)

    it("a pending result does not see a later write", function()
      local x = ctx.array { 1, 2 }
      local r = x + 10
      x[1] = 9
      same(r, { 11, 12 })
    end)

    it("flat follows row-major order through any view", function()
      local m = grid()
      local t = m:transpose()
      assert.same({ 4, 11, 12 }, { t.flat[2], t.flat[{ -1 }], #t.flat })
      same(t.flat[{ { 2, 4 } }], { 4, 8, 1 })
      t.flat[2] = -4
      t.flat[{ { -2, -1 } }] = { 70, 110 }
      same(m, { { 0, 1, 2, 3 }, { -4, 5, 6, 70 }, { 8, 9, 10, 110 } })
    end)
  end)
end

describe("every range of a short axis", function()
  it("picks what a for loop does, or is refused", function()
    for size = 0, 3 do
      local a = cl.range(1, size)
      for first = -5, 5 do
        for last = -5, 5 do
          for _, step in ipairs { 1, 2, -1, -2 } do
            local from, to = first < 0 and first + size + 1 or first, last < 0 and last + size + 1 or last
            local wanted = {}
            for i = from, to, step do wanted[#wanted + 1] = i end
            local inside = math.min(from, to) >= 1 and math.max(from, to) <= size
            local taken, slice = pcall(function() return a[{ { first, last, step } }] end)
            assert(taken or not inside, slice)
            assert(inside or not taken or #wanted == 0, "a range outside the axis was taken")
            if taken then same(slice, wanted) end
          end
        end
      end
    end
  end)

  it("may be empty just outside the axis", function()
    local a = cl.range(1, 3)
    for _, range in ipairs { { 1, 0 }, { 4, 3 }, { 4, -1 }, { 1, -4 }, { 1, 2, -1 } } do same(a[{ range }], {}) end
    same(cl.zeros(0)[{ { 1, -1 } }], {})
  end)
end)

describe("an array as the index", function()
  local function grid()
    return cl.range(0, 11):reshape { 3, 4 }
  end

  it("copies what a mask picks, and assigns to it", function()
    local m = grid()
    local picked = m[m:gt(8)]
    m[m:gt(8)] = 0
    same(picked, { 9, 10, 11 })
    same(m[cl.array { false, false, true }], { { 8, 0, 0, 0 } })
    m[m:lt(2) & m:ne(0)] = { 99 }
    assert.equal(99, m[{ 1, 2 }])
  end)

  it("picks along the first axis, and the last duplicate wins", function()
    local m = grid()
    same(m[cl.array { 3, -3 }], { { 8, 9, 10, 11 }, { 0, 1, 2, 3 } })
    local a = cl.range(1, 3)
    a[cl.array { 1, 3, 1 }] = { 10, 30, 11 }
    same(a, { 11, 2, 30 })
    fails(function() return a[cl.array { 4 }] end, "4")
    fails(function() return a[cl.array { 1.0 }] end, "float32")
  end)

  it("picks along its own axis among other entries", function()
    local m = grid()
    same(m[{ { 1, 2 }, cl.array { 4, 1 } }], { { 3, 0 }, { 7, 4 } })
    same(m[{ 2, cl.array { true, false, false, true } }], { 4, 7 })
    m[{ {}, cl.array { 2 } }] = -1
    same(m[{ {}, 2 }], { -1, -1, -1 })
    same(m[{ cl.array { 1, 3 }, cl.array { 2 } }], { -1, -1 })
    fails(function() return m[{ {}, cl.array { true } }] end, "mask", "axis 2 of size 4")
  end)

  it("works through flat", function()
    local m = grid()
    same(m.flat[cl.array { { 12, 1 } }], { { 11, 0 } })
    same(m.flat[m:flatten():gt(9)], { 10, 11 })
    m.flat[cl.array { 1, 6 }] = { 100, 105 }
    m.flat[m:flatten():eq(11)] = 111
    same(m, { { 100, 1, 2, 3 }, { 4, 105, 6, 7 }, { 8, 9, 10, 111 } })
    fails(function() return m.flat[cl.array { true }] end, "mask", "12 elements")
  end)
end)

describe("a wrong index", function()
  local a, m = cl.array { 1, 2, 3 }, cl.zeros { 2, 3 }

  it("is explained in Lua's numbering", function()
    fails(function() return a[0] end, "start at 1")
    fails(function() return a[4] end, "index 4", "axis 1 of size 3")
    fails(function() return a[math.mininteger] end, "out of range")
    fails(function() return m[{ 1, -4 }] end, "index -4", "axis 2 of size 3")
    fails(function() return m.flat[7] end, "index 7", "6 elements")
    fails(function() return a[1.5] end, "whole number")
    fails(function() return a[{ { 0, 2 } }] end, "start at 1")
    fails(function() return a[{ { 3, 0, -1 } }] end, "start at 1")
    fails(function() return a[{ { 2, 4 } }] end, "{2, 4}", "size 3")
    fails(function() return a[{ { 2 } }] end, "{first, last}")
    fails(function() return a[{ { 1, 3, 0 } }] end, "step")
    fails(function() return a[{ 1, 2 }] end, "a[{{1, 3}}]")
    fails(function() return m[{ nil, 2 }] end, "an index must be a list")
    fails(function() return cl.array(1)[1] end, "item")
  end)

  it("that is a Lua boolean names eq", function()
    fails(function() return a[a == 2] end, "eq")
    fails(function() a[a ~= 2] = 0 end, "eq")
    fails(function() return m[{ 1, true }] end, "eq")
    fails(function() return cl.where(a == 2, 1, 0) end, "eq")
  end)

  it("or value changes nothing", function()
    fails(function() a[1] = 0.5 end, "astype")
    fails(function() a[{}] = { 7, 7.5, 7 } end, "astype")
    fails(function() a[{}] = cl.ones(3) end, "astype")
    fails(function() a[{}] = { 7, cl.array(7.5), 7 } end, "astype")
    fails(function() a[{}] = { 7, 7 } end, "{2}", "{3}")
    fails(function() a[1] = nil end, "nil")
    fails(function() a[cl.array { 1, 9 }] = 7 end, "9")
    fails(function() a:fill { 7, 7, 7 } end, "a number")
    fails(function() a:broadcast_to { 2, 3 }[1] = 7 end, "broadcast")
    same(a, { 1, 2, 3 })
  end)
end)
