-- labels: seeded
-- Lua functions on the device. The same function, run by Lua itself, is the reference.
local cl = require "clune"
local T = require "support"

local function assert_like_lua(ctx, f, ...)
  local lists = { ... }
  local arrays = {}
  for k, list in ipairs(lists) do arrays[k] = ctx.array(list) end
  local results = { ctx.map(f)(table.unpack(arrays)) }
  for k, result in ipairs(results) do results[k] = result:totable() end
  for i = 1, #lists[1] do
    local arguments = {}
    for k, list in ipairs(lists) do arguments[k] = list[i] end
    local wanted = { f(table.unpack(arguments)) }
    assert.equal(#wanted, #results)
    for k, right in ipairs(wanted) do
      local got = results[k][i]
      local is_near = math.type(tonumber(got) or 0) == "float" and math.abs(got - right) <= 1e-12 * math.abs(right)
      assert(got == right or is_near or got ~= got and right ~= right,
        ("result %d of (%s) is %s, not %s"):format(k, table.concat(arguments, ", "), got, right))
    end
  end
end

describe("a Lua function", function()
  if not cl.device().float64 then return pending "needs float64" end
  local ctx = cl.open { float = "float64" }
  local left, right = {}, {}
  local awkward = { 1, -1, 2, 7, -7, 63, 64, -65, 1 << 40, math.maxinteger, math.mininteger }
  for _, a in ipairs(awkward) do
    for _, b in ipairs(awkward) do left[#left + 1], right[#right + 1] = a, b end
  end
  teardown(ctx.close)

  it("has Lua's integers", function()
    assert_like_lua(ctx, function(a, b)
      return a * b - a + 3, a // b, a % b, a << b, a >> b, (a & b) ~ ~a | 4, (1 << b) - (a >> 2), math.fmod(a, b)
    end, left, right)
  end)

  it("has Lua's floats and maths", function()
    assert_like_lua(ctx, function(a, b)
      return a // b, a % b, -a / b, math.abs(a) ^ b, math.floor(a) + math.ceil(b), math.max(a, b, 1),
        math.atan(a, b) + math.log(b * b, 10), a < b and a ~= 2.5
    end, { 5.5, -5.5, 5.5, -5.5, 2.5, 0 }, { 2, 2, -2, -2.5, 3, 1 })
  end)

  it("loops, jumps, and calls helpers and its own closures", function()
    local function divide(a, b) return a // b, a % b end
    local function apply(f, ...) return f(1) end -- luacheck: ignore 212
    assert_like_lua(ctx, function(n, step)
      local sum, count = 0, 0
      for k = n, -n, step do
        if k % 3 == 0 then goto continue end
        sum = sum + k / 2
        ::continue::
      end
      for x = 0.5, n, 1.5 do sum = sum + x end
      for k = 1, n / 2 do count = count + k end
      for _ = math.maxinteger - 2, math.maxinteger, 2 do count = count + 1 end
      repeat count = count + apply(function(by) n = n - by return 2 end) until n < 0
      while true do
        if count > 20 then break end
        count = count * 2 + 1
      end
      return sum, count > 22 and count or -count, divide(count, step)
    end, { 5, 0, -4, 9 }, { -1, 2, 3, -4 })
  end)

  it("has private tables and vecs", function()
    local weights, light = { 1, 2.5, 4 }, cl.vec(1, 2, 2)
    assert_like_lua(ctx, function(k, x)
      local list, point, v = { 0, 0, 0 }, { x = x, y = k > 1 and 1 or 2 }, cl.vec(x, k, 1)
      local same = point
      same.y = same.y + 1
      for j = 1, #weights do
        list[j] = weights[j] * x
        v = (v:cross(light) + v * 2):normalize()
      end
      return list[k] + point.y, v:dot(light), (-v):abs():max(0.5).y, v:length() + #v
    end, { 1, 2, 3 }, { 0.5, -3, 8 })
  end)

  it("agrees with Lua when it is made at random", function()
    math.randomseed(T.seed)
    local function pick(...) return (select(math.random(select("#", ...)), ...)) end
    local function value(depth)
      if depth == 0 then return pick("a", "b", "c", "3", "(-2)", "1000") end
      local x, y, z = value(depth - 1), value(depth - 1), value(depth - 1)
      return "(" .. pick(x .. pick(" + ", " - ", " * ", " & ", " ~ ", " << ", " >> ") .. y,
        x .. pick(" // ", " % ") .. "(" .. y .. " | 1)", "helper(" .. x .. ", " .. y .. ")",
        ("%s %s %s %s a > 0 "):format(x, pick("<", "<=", "==", "~="), y, pick("and", "or")):gsub(".*", "(%0)")
          .. "and " .. z .. " or " .. x) .. ")"
    end
    local function statement(depth)
      if depth == 0 then return pick("a", "b", "c") .. " = " .. value(2) end
      return pick(("if %s > %s then %s else %s end"):format(value(1), value(0), statement(depth - 1), statement(0)),
        ("for k = %s %% 5, %s %% 7 - 2, %s do c = c + k; %s end"):format(value(0), value(1), pick(1, -1, 2, -3),
          statement(depth - 1)),
        ("if %s %% 11 == 0 then return c, a end"):format(value(1)))
    end
    for _ = 1, T.long and 200 or 4 do
      local text = ([[local function helper(x, y) if x < y then return y - x end return math.min(x, 9) end
        return function(a, b) local c = 1; %s; %s; %s; return a + c, b end]]):format(
        statement(2), statement(2), statement(1))
      local passed, problem = pcall(assert_like_lua, ctx, assert(load(text))(), left, right)
      assert(passed, tostring(problem) .. "\n" .. text)
    end
  end)
end)

describe("cl.map of a function", function()
  it("broadcasts, and builds nothing for new values or a fresh closure", function()
    local function scaled(p) return cl.map(function(x, y) return p.on and x * p.gain.x + y or 0 end) end
    local column, row = cl.array { { 1 }, { 2 } }, cl.array { 10, 20 }
    assert.same({ { 10.5, 20.5 }, { 11, 21 } }, scaled { on = true, gain = { x = 0.5 } }(column, row):totable())
    local builds = cl.stats().compiles + cl.stats().cache_hits
    assert.same({ { 12.5, 22.5 }, { 15, 25 } }, scaled { on = true, gain = { x = 2.5 } }(column, row):totable())
    assert.same({ { 0, 0 }, { 0, 0 } }, scaled { on = false, gain = { x = 2.5 } }(column, row):totable())
    assert.equal(builds, cl.stats().compiles + cl.stats().cache_hits)
    assert.equal("int64", scaled { on = true, gain = { x = 2 } }(column, row).dtype)
  end)

  it("takes stripped code, reads captured arrays, and can be explained", function()
    local stripped = load(string.dump(function(x) return x + 1 end, true))
    assert.same({ 2, 3 }, cl.map(stripped)({ 1, 2 }):totable())
    local flags = cl.array { true, false }
    local lookup = cl.map(function(k) return flags[k] end)
    assert.same({ false, true }, lookup({ -1, 1 }):totable())
    assert.matches("lua_map(", cl.explain(lookup, 1), 1, true)
    T.assert_error(function() return lookup({ 1, 3 }):totable() end, "index 3", "'flags'", "element 2")
  end)

  it("refuses by line and name", function()
    for source, words in pairs {
      ["local y; if x > 0 then y = 1 end return y"] = "k:2: 'y' may be", ["return x .. 'a'"] = "k:2: joining strings",
      ["return f(x)"] = "k:2: recursion", ["print(x)"] = "k:2: a C function ('print') cannot",
      ["up = x"] = "k:2: 'up' is outside", ["return x + unknown"] = "not nil ('unknown')",
      ["a[1] = x"] = "only cl.each may store", ["if x > 0 then return 1 end"] = "result 1",
      ["for _ in ipairs(a) do end"] = "ipairs", ["local v = cl.vec(x, x); v.x = 1"] = "make a new one",
    } do
      local f = load("local up, a, cl = ...; local function f(x)\n" .. source .. " end return f", "=k")(1, cl.ones(2),
        cl)
      T.assert_error(function() return cl.map(f)(1) end, words)
    end
    T.assert_error(function() return cl.map(math.sin) end, "written in Lua")
  end)
end)

describe("cl.each", function()
  it("reads and writes any view, by any of the ways to index", function()
    local a, whole, gain = cl.range(1, 35):reshape { 7, 5 }:transpose(), cl.zeros { 5, 14 }, 0.5
    local out = whole[{ {}, { 1, -1, 2 } }]
    local function body(i, j)
      out[i][j] = gain * (a[{ i, j }] + a[-i][j % a.shape[2] + 1]) + a.flat[i + j] + #a + a.size
    end
    cl.each({ 5, 7 }, body)
    local got = whole:totable()
    whole:fill(0)
    for i = 1, 5 do for j = 1, 7 do body(i, j) end end
    assert.same(whole:totable(), got)
  end)

  it("reads what it has stored in a view that it reaches in two ways", function()
    local view = cl.zeros(6)[{ { 1, -1, 2 } }]
    local holder = { view = view }
    local function body(i)
      view[i] = i
      view[i] = holder.view[i] * 2
    end
    cl.each(3, body)
    assert.same({ 2, 4, 6 }, view:totable())
    holder.view = cl.ones(3)
    cl.each(3, body)
    assert.same({ 2, 2, 2 }, view:totable())
  end)

  it("runs each index of five axes once, and loads and stores vecs", function()
    local marks, points = cl.zeros({ 2, 3, 2, 5, 3 }, "int32"), cl.ones { 4, 3 }
    cl.each(marks.shape, function(i, j, k, l, m) cl.atomic_add(marks[i][j][k][l], m, i * j) end, { check = false })
    assert.equal(3 * 6 * 30, marks:sum())
    cl.each(4, function(i) points[i] = cl.vec(points[i]) * i + cl.vec(0, 1, 2) end)
    assert.same({ 4, 5, 6 }, points[4]:totable())
  end)

  it("has atomics, as plain Lua has", function()
    local counts, sums = cl.zeros(3, "int32"), cl.array { 0.0, 0, 0 }
    local function body(i)
      cl.atomic_add(counts, i % 3 + 1, 1)
      cl.atomic_add(sums, 1, 0.5)
      cl.atomic_max(sums, 2, i)
      cl.atomic_min(sums, { 3 }, -i)
    end
    cl.each(3000, body)
    body(3001)
    assert.same({ { 1000, 1001, 1000 }, { 1500.5, 3001, -3001 } }, { counts:totable(), sums:totable() })
  end)

  it("draws numbers that depend on the seed, and go on from call to call", function()
    local function draw(rng)
      local out = cl.empty { 50000, 2 }
      cl.each(#out, function(i) out[i] = cl.vec(rng:uniform(), rng:normal()) end)
      return out
    end
    local rng = cl.rng(5)
    local first = draw(rng)
    assert.is_true(cl.equal(first, draw(cl.rng(5))))
    assert.is_false(cl.equal(first, draw(rng)))
    assert.near(0.5, first[{ {}, 1 }]:mean(), 0.01)
    assert.near(1, first[{ {}, 2 }]:std(), 0.02)
  end)

  it("ends an item at a fault, keeps the others' stores, and tells at the next wait", function()
    local out, bad = cl.zeros({ 2, 3 }, "int8"), 0
    local function body(i, j)
      local here = i == 2 and j == 3 and bad or 0
      if here == 1 then error "100% wrong" end
      out[i][here == 2 and 4 or j] = here == 3 and 300 or 7 // (here == 4 and 0 or 1)
    end
    for k, words in ipairs { "100% wrong", "index 4 is out of range for 'out', with 3", "300 does not fit int8",
      "zero" } do
      bad = k
      cl.each({ 2, 3 }, body)
      T.assert_error(cl.sync, words, "lua_kernels_spec.lua:", "item {2, 3}")
      assert.same({ { 7, 7, 7 }, { 7, 7, 0 } }, out:totable())
    end
  end)

  it("is replayed by a compiled step", function()
    local step = cl.compile(function(a) cl.each(#a, function(i) a[i] = a[i] * 2 end) end)
    local first, second = cl.range(1, 5000):copy(), cl.range(2, 5001):copy()
    for _, a in ipairs { first, second, first } do step(a) end
    assert.same({ 20000, 10002 }, { first[-1], second[-1] })
  end)
end)

describe("functions in cl.reduce and cl.scan", function()
  it("need no types", function()
    local power = 2
    local widest = cl.reduce {
      map = function(x, y) return math.abs(x - y) ^ power end, combine = function(a, b) return math.max(a, b) end,
      neutral = -math.huge,
    }
    assert.equal(16, widest({ 1, 7, 2 }, 3))
    assert.same({ 4, 16 }, widest({ { 1, 2 }, { 7, 3 } }, 3, { axis = 2 }):totable())
    local runs = cl.scan {
      combine = function(a, b) return a + b end, neutral = 0, segment = function(x) return x == 1 end,
    }
    assert.same({ 1, 3, 6, 1, 6 }, runs({ 1, 2, 3, 1, 5 }):totable())
    T.assert_error(function() cl.reduce { combine = function(a) return a end } end, "neutral")
  end)
end)
