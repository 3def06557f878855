-- labels: lengthy
-- Every way that a kernel reaches memory, against NumPy: as an operand and as a target.
local cl = require "clune"
local T = require "support"

-- A view of a 12 x 16 array, in Lua and in NumPy. `lazy` ones cannot be written through.
local layouts = {
  { "dense", function(a) return a end, "a" },
  { "offset", function(a) return a:reshape(-1)[{ { 4, -2 } }] end, "a.ravel()[3:-1]" },
  { "rows", function(a) return a[{ { 2, -2 }, { 5, 12 } }] end, "a[1:-1, 4:12]" },
  { "ragged rows", function(a) return a[{ {}, { 2, -3 } }] end, "a[:, 1:-2]" },
  { "stepped", function(a) return a[{ { -1, 1, -3 }, { 1, -1, 2 } }] end, "a[::-3, ::2]" },
  { "transposed", function(a) return a:transpose() end, "a.T" },
  { "many axes", function(a) return a:reshape { 2, 3, 2, 2, 4, 2 }:transpose { 3, 1, 6, 2, 5, 4 } end,
    "a.reshape(2, 3, 2, 2, 4, 2).transpose(2, 0, 5, 1, 4, 3)" },
  { "one element", function(a) return a[{ { 3, 3 }, { 4, 4 } }] end, "a[2:3, 3:4]" },
  { "broadcast", function(a) return a[{ {}, { 2, 2 } }]:broadcast_to { 2, 12, 9 } end,
    "np.broadcast_to(a[:, 1:2], (2, 12, 9))", lazy = true },
  { "rolled", function(a) return a:roll(5, 2):roll(-13, 1) end, "np.roll(a, (-13, 5), (0, 1))", lazy = true },
  { "rolled flat", function(a) return a:roll(-7) end, "np.roll(a, -7)", lazy = true },
  { "slice of a pad", function(a) return a:pad(2, { value = 1 })[{ { 1, 9 }, { 2, -1 } }] end,
    "np.pad(a, 2, constant_values=1)[:9, 1:]", lazy = true },
  { "rim of a pad", function(a) return a:pad(2, { mode = "edge" })[{ { 1, 1 } }] end,
    "np.pad(a, 2, 'edge')[:1]", lazy = true },
}
for _, mode in ipairs { "edge", "wrap", "reflect", "symmetric" } do
  table.insert(layouts, {
    mode .. " pad", function(a) return a[{ { 1, 3 } }]:pad({ { 7, 7 }, { 3, 9 } }, { mode = mode }) end,
    ("np.pad(a[:3], ((7, 7), (3, 9)), '%s')"):format(mode), lazy = true,
  })
end

local function check(ctx, dtype, layout)
  local view, spelling = layout[2], layout[3]
  local a = T.numpy("(np.arange(192).reshape(12, 16) % 101 * (1 + 2j if t[0] == 'c' else 1)).astype(t)",
    { t = dtype }, ctx)
  local before = { a = a:copy() }
  if layout.lazy then
    T.assert_numpy(view(a) + 1, ("%s + a.dtype.type(1)"):format(spelling), before)
    return
  end
  local target = ctx.zeros(a.shape, dtype)
  view(target):assign(view(a) + view(a))
  T.assert_numpy(target, ("r = np.zeros_like(a); v = %s; a = r; %s[...] = v + v; r"):format(spelling, spelling), before)
end

describe("layouts", function()
  local paths = { interpreted = cl }
  for shape, ctx in T.kernel_shapes() do paths[shape .. "-shaped"] = ctx end
  for name, ctx in pairs(paths) do
    for i, layout in ipairs(layouts) do
      it(layout[1] .. ", " .. name, function()
        -- One dtype of each size, taken in turn unless the run is long.
        local sizes = T.dtypes { "float32", "uint8", "complex64", "int16", "complex128" }
        for k, dtype in ipairs(sizes) do
          if T.long or k == (ctx == cl and 1 or i % #sizes + 1) then check(ctx, dtype, layout) end
        end
      end)
    end
  end

  for shape, ctx in T.kernel_shapes() do
    it("of a large transpose go by tiles that need not be whole, " .. shape .. "-shaped", function()
      local a = ctx.eval(ctx.range(1, 2 * 259 * 37, 1, "int32")):reshape { 2, 259, 37 }
      local turned = a:transpose { 1, 3, 2 }
      local tiled = shape == "cpu" or ctx.device().max_group >= 256
      assert.are.equal(tiled, ctx.explain(turned):find("#define TILE", 1, true) ~= nil)
      T.assert_numpy(turned + 1, "a.transpose(0, 2, 1) + 1", { a = a })
    end)
  end

  it("are paired by position, not by memory order", function()
    local m = cl.array { { 0, 1 }, { 0, 0 } }
    T.assert_array(m + m:transpose(), { { 0, 1 }, { 1, 0 } })
  end)

  it("stay inside their buffers under Oclgrind", function()
    if not T.has_oclgrind() then return pending "needs Oclgrind" end
    local code = [[
      local a = cl.range(1, 7 * 13):astype("float32"):reshape { 7, 13 }
      cl.eval(a:roll(3, 2) + a:pad(1)[{ { 1, 7 }, { 3, 15 } }], a:transpose():transpose() * a[1])
      a[{ { 2, -2 }, { 1, -1, 2 } }] = a[{ { 1, -3 }, { 1, -1, 2 } }] + 1
      assert(a[{ 2, 1 }] == 2 and (cl.linspace(0, 1, 9) * 8)[9] == 8)
      local turned = cl.range(1, 259 * 17, 1, "int16"):reshape { 259, 17 }:transpose():copy()
      assert(turned[{ 17, 259 }] == 259 * 17 and cl.linspace(0, 1, 5000)[-1] == 1)
    ]]
    T.oclgrind(code, { kernel_shape = "gpu" })
    T.oclgrind(code, { kernel_shape = "gpu", max_group = 3 })
    T.oclgrind(code, { kernel_shape = "cpu" })
    T.oclgrind(code, { env = { CLUNE_SMALL_ARRAYS = "1" } })
    T.oclgrind [[
      local u = cl.ones({ 260, 260 }, "uint8")
      u[{ { 2, -2 }, { 2, -2 } }] = u[{ { 1, -3 }, { 2, -2 } }] + 1
      assert(u[{ 2, 2 }] == 2 and u[{ 2, 260 }] == 1)
    ]]
    T.oclgrind([[
      local far = cl.empty((1 << 30) + 100, "uint8")[{ { -60, -1 } }]
      far:fill(7)
      assert(cl.stats().launches == 1 and far:tobytes() == ("\7"):rep(60))
    ]], { flags = { "--global-mem-size", tostring(2 << 30) }, env = { CLUNE_MEMORY_LIMIT = "2G" } })
  end)

  it("reach past 2^31 elements", function()
    if T.odd_device or T.sanitized then return pending "needs 2 GiB in one piece" end
    local size = (1 << 31) + 2
    local a = cl.zeros(size, "uint8")
    a[-1] = 1
    local tail = a[{ { -3000, -1 } }]
    tail:assign(tail * 2 + 1)
    assert.are.same({ 1, 3 }, a[{ { -2, -1 } }]:totable())
    assert.are.equal(size, a:argmax())
    local pending = a[{ { 2, -1 } }] + 1
    a[-1] = 7
    assert.are.same({ 7, 1, 0 }, { a[-1], a[-2], a[size // 2] })
    if T.long then assert.are.equal(4, pending[-1]) end
    pending:free()
    if T.long then assert.are.same({ 8, 1 }, (a:roll(1) + 1)[{ { 1, 2 } }]:totable()) end
    a:free()
    cl.trim()
  end)
end)
