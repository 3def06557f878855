-- cl.compile: a replay does what calling the function would.
local cl = require "clune"
local T = require "support"

local mid, lo, hi = { 2, -2 }, { 1, -3 }, { 3, -1 }

local function noise(ctx, shape, seed) return ctx.eval(ctx.rng(seed):uniform(shape)) end

local function traces(ctx, fn) return T.counted(ctx, fn).traces end

-- `make(ctx)` gives a function, and one that gives the arguments of a turn. All that they reach is
-- made twice, and used once plainly and once compiled.
local function assert_like_calling(ctx, make)
  local outcomes = {}
  for way, wrap in ipairs { function(f) return f end, ctx.compile } do
    local f, arguments_of, state = make(ctx)
    local step, arrays = wrap(f), {}
    local recorded = traces(ctx, function()
      for turn = 1, 4 do
        local arguments = { arguments_of(turn) }
        for _, list in ipairs { { step(table.unpack(arguments)) }, arguments, state or {} } do
          for _, array in ipairs(list) do arrays[#arrays + 1] = array:copy() end
        end
      end
    end)
    assert.equal(way - 1, recorded)
    outcomes[way] = arrays
  end
  assert.equal(#outcomes[1], #outcomes[2])
  for k, wanted in ipairs(outcomes[1]) do T.assert_array(outcomes[2][k], wanted, { rtol = 1e-6, atol = 1e-6 }) end
end

for name, ctx in T.kernel_shapes { small_arrays = true } do
  describe("a compiled function in " .. name .. " kernels", function()
    for _, n in ipairs { 6, 100 } do
      it(("writes to its arguments and to captured arrays of %d x %d"):format(n, n), function()
        assert_like_calling(ctx, function()
          local total, source = ctx.zeros { n, n }, noise(ctx, { n, n }, 9)
          return function(u)
            u[{ mid, mid }] = (u[{ lo, mid }] + u[{ hi, mid }]) * 0.5 + source[{ mid, mid }]
            u[1] = u[2]
            total:assign(total + u)
            source[{ 2, 2 }] = 3
            return u[2], total:transpose(), u:sum { axis = 2 }, ctx.ones(3)
          end, function(turn)
            source[3] = turn
            return noise(ctx, { n, n }, turn)
          end, { total, source }
        end)
      end)
    end

    it("replays sorts, scans, transforms, products, scatters and kernels", function()
      local twice = ctx.kernel [[kernel void twice(global float *a) { a[get_global_id(0)] *= 2; }]]
      assert_like_calling(ctx, function()
        return function(a, at)
          local sums, doubled = ctx.zeros(50), a:copy()
          sums:add_at(at, a)
          sums:add_at(at, a[at])
          twice(#doubled, doubled)
          local square = a:reshape { 128, 128 }
          return a:sort(), a:cumsum(), square:rfft(), square:matmul(square), sums, doubled, a:sum { axis = "all" }
        end, function(turn) return noise(ctx, 16384, turn), (noise(ctx, 16384, -turn) * 49):astype "int32" + 1 end
      end)
    end)

    it("reports an index out of range at the next wait, and goes on", function()
      for _, count in ipairs { 5, 5000 } do
        local a = ctx.eval(ctx.range(1, 10, 1, "float32"))
        local take, put = ctx.compile(function(at) return a[at] + 1 end), ctx.compile(function(at) a[at] = 3 end)
        for _, step in ipairs { take, put } do
          for _, bad in ipairs { 11, 0, -11 } do
            local at = ctx.full(count, 3)
            step(at)
            ctx.sync()
            at[count] = bad
            step(at)
            T.assert_error(ctx.sync, ("index %d is out of range for a size of 10"):format(bad))
          end
        end
        local twice = ctx.compile(function(at)
          a[at] = 3
          at[1] = 12
          a[at] = 3
        end)
        twice(ctx.full(count, 3))
        T.assert_error(ctx.sync, "index 12 is out of range")
        assert.same({ 11, 55 }, { take(ctx.full(count, -1))[count], a:sum() })
      end
    end)
  end)
end

describe("a compiled function", function()
  it("runs its Lua once, and takes and gives nested tables", function()
    local calls = 0
    local step = cl.compile(function(state, options, nothing, flag)
      calls = calls + 1
      return { u = state.u + options.gain * state.rest[1], rest = { state.u } }, nothing, flag, cl.vec(1, 2)
    end)
    local state = { u = cl.ones(3), rest = { cl.zeros(3) } }
    for _ = 1, 10 do
      local results = table.pack(step(state, { gain = 1 }, nil, false))
      state = results[1]
      assert.same({ 4, nil, false, 2 }, { results.n, results[2], results[3], results[4].y })
    end
    assert.same({ 1, 89, 55 }, { calls, state.u[1], state.rest[1][3] })
  end)

  it("keeps a record for each shape, dtype, stride, overlap and plain value", function()
    local add = cl.compile(function(a, b, k) return (a + b) / k end)
    local x, y = cl.ones { 2, 2 }, cl.ones { 2, 2 }
    local calls = {
      { x, y, 1 }, { x, y, 1.0 }, { x, y, 0.0 }, { x, y, -0.0 }, { x, y, 0 / 0 }, { x, x, 1 },
      { x:transpose(), y, 1 }, { x:astype "int32", y, 1 }, { x[1], y, 1 },
    }
    for turn = 1, 2 do
      for _, call in ipairs(calls) do
        local result
        assert.equal(2 - turn, traces(cl, function() result = add(table.unpack(call)) end))
        T.assert_array(result, (call[1] + call[2]) / call[3])
      end
    end
  end)

  it("keeps a bounded number of records", function()
    local scale, x = cl.compile(function(a, k) return a * k end), cl.ones(3)
    assert.equal(101, traces(cl, function()
      for k = 1, 100 do scale(x, k) end
      scale(x, 100)
      scale(x, 1)
    end))
  end)

  it("takes a number that changes as an array", function()
    local scale, x = cl.compile(function(a, k) return a * k end), cl.ones(5000)
    assert.equal(1, traces(cl, function()
      for k = 1, 5 do assert.equal(k + 0.5, scale(x, cl.array(k + 0.5))[-1]) end
    end))
  end)

  it("takes rows from anywhere in an array", function()
    assert_like_calling(cl, function()
      local grid = noise(cl, { 6, 3000 }, 1)
      return function(row, above, broadcast)
        row:assign(row + above + broadcast)
        return row[{ { 2, 5 } }], above * 2
      end, function(turn)
        return grid[turn + 1], grid[1], noise(cl, 9, 2)[{ { turn, turn } }]:broadcast_to(3000)
      end, { grid }
    end)
  end)

  it("tells an argument from the same array captured", function()
    local u, w = cl.full(3, 1.0), cl.full(3, 10.0)
    local step = cl.compile(function(x)
      x[1] = x[{ { 2, 2 } }] + 1
      return x + u
    end)
    assert.same({ 4, 2, 2 }, step(u):totable())
    assert.same({ 13, 11, 11 }, step(w):totable())
    u[2] = 5
    assert.same({ 12, 10, 2 }, step(u):totable())
  end)

  it("leaves earlier expressions their values", function()
    for _, size in ipairs { 10, 100000 } do
      local a = cl.zeros(size)
      local bump, earlier = cl.compile(function() a[{ { 1, 1 } }] = a[{ { 1, 1 } }] + 1 end), {}
      for turn = 1, 4 do
        earlier[turn] = a * 2
        bump()
      end
      for turn = 1, 4 do assert.equal(2 * (turn - 1), earlier[turn][1]) end
    end
  end)

  it("moves a captured generator on, and restarts one of its own", function()
    assert_like_calling(cl, function()
      local rng = cl.rng(5)
      return function() return rng:uniform(5000), rng:integers(7, { high = 99 }), cl.rng(6):normal(3) end,
        function() rng:uniform(3) end
    end)
  end)

  it("may call another", function()
    local inner = cl.compile(function(a) return a * 2 end)
    local outer = cl.compile(function(a) return inner(inner(a) + 1) end)
    for k = 1, 3 do assert.same({ 2 * k, 4 * k + 2 }, { inner(cl.full(2, k))[1], outer(cl.full(2, k))[1] }) end
  end)

  it("refuses a wait at its line, and names the form that does not wait", function()
    local refusals = {
      ["{axis = \"all\"}"] = function(a) return a:sum() + 1 end,
      ["cl.where, or nonzero with {size = }"] = function(a) return a[a:gt(0)] + 1 end,
      ["a[{{i, i}}]"] = function(a) return a[1] + 1 end,
      ["return the array"] = function(a) return { a:fetch() } end,
      ["outside the function"] = function() return { cl.sync() } end,
    }
    for _, size in ipairs { 3, 5000 } do
      for advice, f in pairs(refusals) do
        T.assert_error(function() cl.compile(f)(cl.ones(size)) end,
          "compile_spec.lua:" .. debug.getinfo(f).linedefined, "a compiled function cannot", advice)
      end
    end
    assert.equal(3, cl.ones(3):sum())
  end)

  it("refuses what a replay could not repeat", function()
    local other <close> = cl.open()
    local far, loop = other.ones(3), {}
    loop[1] = loop
    T.assert_error(function() cl.compile(function(s) s.u = s.u + 1 end) { u = cl.ones(3) } end, "changed a table")
    T.assert_error(function() cl.compile(function() far:fill(2) end)() end, "one context only")
    T.assert_error(function() cl.compile(function() end)(loop) end, "contains itself")
    T.assert_error(function() cl.compile(3) end, "must be a function")
    assert.equal(other.stats().traces + 1, traces(other, function() cl.compile(function(a) return -a end)(far) end))
  end)

  it("passes errors on, and works afterwards", function()
    local fails = true
    local step = cl.compile(function(a)
      if fails then error { code = 7 } end
      return a + 1
    end)
    assert.same({ false, { code = 7 } }, { pcall(step, cl.ones(2)) })
    fails = false
    assert.same({ 2, 2 }, { step(cl.ones(2))[1], step(cl.ones(2))[2] })
  end)

  it("allocates nothing from the driver in a steady loop, and outlasts a trim and a close", function()
    local ctx = cl.open()
    local step = ctx.compile(function(a) return (a:roll(1) + a):cumsum():fft():real() * 0 + a + 1 end)
    local u = ctx.zeros(8192)
    local function advance()
      for _ = 1, 150 do
        local old <close> = u
        u = step(old)
      end
    end
    advance()
    assert.equal(0, T.counted(ctx, advance).allocations)
    ctx.trim()
    assert.equal(301, step(u)[1])
    ctx.close()
    T.assert_error(function() step(u) end, "closed")
  end)
end)
