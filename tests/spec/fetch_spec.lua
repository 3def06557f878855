-- Reads that do not wait.
local cl = require "clune"
local T = require "support"

local function integers(first, last, step)
  local parts = {}
  for value = first, last, step or 1 do parts[#parts + 1] = string.pack("i4", value) end
  return table.concat(parts)
end

for shape, ctx in T.kernel_shapes() do
  describe("a fetch with the transfers of a " .. shape, function()
    local function count(last) return ctx.frombytes(integers(1, last), "int32") end

    it("gives the values as they were, whatever happens to the array", function()
      local a, fetches = count(20000), {}
      for round = 1, 10 do
        fetches[round] = a:fetch()
        ctx.frombytes(integers(1, 1), "int32"):fetch()
        a:assign(ctx.frombytes(integers(round + 1, round + 20000), "int32"))
      end
      a:free()
      for round = 10, 1, -1 do assert.equal(integers(round, round + 19999), fetches[round]:get()) end
      assert.equal(integers(1, 20000), fetches[1]:get())
    end)

    it("takes views, pending values and empty arrays", function()
      local a = count(9000)
      assert.equal(integers(11, 20), a[{ { 11, 20 } }]:fetch():get())
      assert.equal(integers(9000, 1, -1), a:flip():fetch():get())
      assert.equal(integers(2, 18000, 2), (a + a):fetch():get())
      assert.equal("", ctx.zeros { 3, 0 }:fetch():get())
    end)

    it("becomes ready by polling alone", function()
      local fetch, deadline = count(9000):fetch(), cl.now() + 60
      repeat until fetch:ready() or cl.now() > deadline
      assert.is_true(fetch:ready())
      assert.equal(integers(1, 9000), fetch:get())
      assert.is_true(fetch:ready())
    end)
  end)
end

describe("a fetch", function()
  it("of values that the host knows is ready at once, and downloads nothing", function()
    local a = cl.array({ 1, 2, 3 }, "int32")
    local fetch
    assert.equal(0, T.counted(cl, function() fetch = a:flip():fetch() end).downloads)
    a[1] = 9
    assert.is_true(fetch:ready())
    assert.equal(integers(3, 1, -1), fetch:get())
  end)

  it("counts towards the memory limit until it is read or collected", function()
    local ctx <close> = cl.open { memory_limit = 4 << 20 }
    local a, kept = ctx.frombytes(("x"):rep(1 << 20), "uint8"), {}
    T.assert_error(function()
      for i = 1, 4 do kept[i] = a:fetch() end
    end, "out of device memory")
    for _, fetch in ipairs(kept) do fetch:get() end
    assert.equal(1 << 20, ctx.stats().bytes_live)
    for _ = 1, 50 do a:fetch() end
  end)

  it("outlives its context", function()
    local ctx = cl.open()
    local fetch = ctx.frombytes(integers(1, 9000), "int32"):fetch()
    ctx.close()
    assert.is_true(fetch:ready())
    T.assert_error(function() fetch:get() end, "closed")
  end)
end)
