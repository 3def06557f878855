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

describe("a Lua function of floats", function()
  (T.has "float64" and it or pending)("agrees with Lua when it is made at random", function()
    local ctx = T.context { float = "float64" }
    math.randomseed(T.seed)
    local function pick(...) return (select(math.random(select("#", ...)), ...)) end
    -- Products are by powers of two, so that fusing one with a sum changes no bit.
    local function value(depth)
      if depth == 0 then return pick("a", "b", "c", "0.1", "(-2.5)", "7.0") end
      local x, y = value(depth - 1), value(depth - 1)
      return "(" .. pick(x .. pick(" + ", " - ", " / ", " // ", " % ") .. y, x .. " * " .. pick(0.25, -2),
        ("math.%s(%s, %s)"):format(pick("min", "max"), x, y), ("math.sqrt(math.abs(%s))"):format(x),
        ("%s %s %s and %s or c"):format(x, pick("<", ">=", "~="), y, value(0))) .. ")"
    end
    local left, right = {}, {}
    for k = 1, 60 do left[k], right[k] = (k - 30) / 4, pick(0.0, -1.5, 3.0, 1e-3, math.random() * 50) end
    for _ = 1, T.long and 200 or 3 do
      local text = ([[return function(a, b) local c = 1.5
        for x = %s, %s, %s do c = %s + x; if c > 40 then break end end
        if %s < 0 then return %s, c end
        while c < 9 and c > 0.5 do c = c * 2; a = %s end
        return a, %s end]]):format(pick(0.5, 2), pick(-3, 4), pick(0.75, -1.25), value(2), value(1), value(2),
        value(2), value(3))
      local passed, problem = pcall(assert_like_lua, ctx, assert(load(text))(), left, right)
      assert(passed, tostring(problem) .. "\n" .. text)
    end
  end)
end)

describe("an index that may be proved in range", function()
  -- Lua runs the same over lists, which fail as an array would.
  local function strict(list)
    return setmetatable({}, { __len = function() return #list end, __index = function(_, k)
      return assert(list[k < 0 and k + #list + 1 or k], "out of range")
    end })
  end

  it("gives Lua's values and faults, whatever the sizes become", function()
    math.randomseed(T.seed)
    local function pick(...) return (select(math.random(select("#", ...)), ...)) end
    local function value(depth)
      if depth == 0 then return pick("i", "i", "k", "n", "#a", "1", "2") end
      local x, y = value(depth - 1), value(0)
      return "(" .. pick(x .. pick(" + ", " - ") .. y, x .. " % n + 1", x .. " // 2", x .. " & 3", x .. " * " .. y,
        ("math.min(math.max(%s, 1), %s)"):format(x, pick("n", "#a")), "math.max(" .. x .. ", " .. y .. ")") .. ")"
    end
    local function test() return value(pick(0, 1)) .. pick(" < ", " <= ", " > ", " >= ") .. value(0) end
    for _ = 1, T.long and 300 or 6 do
      local text = ([[local a, out, n = ...
        return function(i) local k, sum = %s, 0
          if %s then k = %s end
          for k = %s, %s, %s do if %s then sum = sum + a[%s] end end
          while k < %s do k = k + 2 end
          if %s or %s then sum = sum + 100 * a[%s] end
          out[i] = sum end]]):format(pick(1, "i"), test(), value(1), value(0), value(1), pick(1, 2, -1), test(),
        value(pick(0, 1)), value(1):gsub("k", "i"), test(), test(), value(pick(1, 2)))
      for _, sizes in ipairs { { 6, 20, 6 }, { 6, 20, 6 }, { 7, 7, 7 }, { 8, 7, 7 }, { 5, 5, 6 }, { 9, 2, 1 } } do
        local count, length, n = table.unpack(sizes)
        local a, wanted, out, fails = cl.range(1, length), {}, cl.full(count, -1), false
        for i = 1, count do
          wanted[i] = -1
          fails = not pcall(load(text)(strict(a:totable()), wanted, n), i) or fails
        end
        cl.each(count, load(text)(a, out, n))
        assert.same({ fails, wanted }, { not pcall(cl.sync), out:totable() }, text .. table.concat(sizes, " "))
      end
    end
  end)

  it("multiplies in 64 bits once the numbers outgrow 32", function()
    local out = cl.zeros({ 3, 2 }, "int64")
    for _, n in ipairs { 5, -9, 16385, 70000, 1 << 30, -(1 << 40) } do
      cl.each(3, function(i) out[i][1], out[i][2] = (n + i) * n, -7 * (n - i) end)
      for i = 1, 3 do assert.same({ (n + i) * n, -7 * (n - i) }, out[i]:totable()) end
    end
  end)

  it("needs no check, and so no second launch", function()
    local a, out, side = cl.ones { 40, 40 }:eval(), cl.zeros { 40, 40 }:eval(), 40
    local function step()
      cl.each(a.shape, function(i, j)
        if i > 1 and i < side then out[i][j] = a[i - 1][j] + a[i + 1][j % side + 1] + a[i][math.max(j - 1, 1)] end
      end)
    end
    step()
    assert.equal(1, T.counted(cl, step).launches)
    assert.equal(38 * 40 * 3, out:sum())
    side = 41
    step()
    T.assert_error(cl.sync, "index 41", "'a'")
  end)
end)

describe("a repeated cl.each", function()
  it("sees every change in what it captures", function()
    local out, other, p = cl.zeros(3), cl.zeros(3), nil
    local function run(changes)
      p = { gain = 2, on = true, mode = "add", v = cl.vec(1, 2), from = other, f = function(x) return x + 1 end }
      for key, value in pairs(changes) do p[key] = value end
      for _ = 1, 2 do
        cl.each(3, function(i)
          out[i] = 1
          out[i] = p.f(p.gain) + (p.on and p.mode == "add" and i or 0) + p.v:dot(p.v) + p.from[i]
        end)
      end
      return out[3]
    end
    for _, case in ipairs {
      { {}, 11 }, { { gain = 3 }, 12 }, { { gain = 0.5 }, 9.5 }, { { on = false }, 8 }, { { mode = "no" }, 8 },
      { { v = cl.vec(1, 2, 3) }, 20 }, { { from = out }, 12 }, { { from = cl.range(1, 3) }, 14 },
      { { f = math.abs }, 10 }, { { f = function(x) return x * 5 end }, 18 },
    } do
      assert.equal(11, run {})
      assert.equal(case[2], run(case[1]))
    end
  end)
end)

describe("a Lua kernel's function", function()
  local code = "local cl = require 'clune' print(cl.map(function(x) return x * x end)({ 3 })[1] + 100)"

  it("may come from -e or the REPL", function()
    assert.equal("109\n", T.run { T.program, "-e", code }.out)
    assert.matches("109\n", T.run({ T.program, "-i" }, { stdin = code .. "\n" }).out)
  end)
end)

describe("cl.map of a function", function()
  it("fuses on both sides, with other maps too", function()
    local limit = 9
    local doublings = cl.map(function(x)
      local n = 0
      while x < limit do x, n = x * 2, n + 1 end
      return n
    end)
    local parts = cl.map(function(x, n) return x + n, x > 2 end)
    local x, result = (cl.range(0, 9999, "float32") % 4):eval(), nil
    assert.equal(1, T.counted(cl, function()
      local sum, is_large = parts(x, doublings(x + 1))
      result = cl.where(is_large, sum, -sum):eval()
    end).launches)
    assert.same({ -4, -4, -4, 5 }, result[{ { 9997, 10000 } }]:totable())
    assert.equal(11 * 2500, doublings(x + 1):sum())
  end)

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
