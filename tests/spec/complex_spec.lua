-- labels: seeded
-- The complex functions on huge and tiny numbers, and beside their branch points and poles.
local cl = require "clune"
local T = require "support"

local PRELUDE = ("import sys; sys.dont_write_bytecode = True; sys.path.insert(0, %q); import complex_sweep as sweep\n")
  :format(T.root .. "/tests/support")

-- The allowed error in units of the last place: of each part, or of the length if `whole`.
local functions = {
  multiply = { 2, whole = true, second = "b" }, divide = { 4, whole = true, second = "b" },
  power = { 4, whole = true, second = "powers" }, expm1 = { 8, whole = true },
}
for name in ("abs angle sign sqrt exp log log1p log2 log10 sin cos sinh cosh asin acos atan"):gmatch "%w+" do
  functions[name] = { 8 }
end
functions.tan, functions.tanh = { 16 }, { 16 }

local function Z(re, im)
  return cl.array({ { re = re, im = im } }, "complex64")
end

local function keeps_subnormals(dtype)
  local least = dtype == "complex64" and 2 ^ -140 or 2 ^ -1070
  return (cl.array({ least }, dtype) * 2):real()[1] ~= 0
end

-- Pieces this small go through the one interpreter kernel, which spares a build for each function.
local function in_pieces(name, a, b)
  local pieces = {}
  for first = 1, #a, 1000 do
    local range = { { first, math.min(first + 999, #a) } }
    pieces[#pieces + 1] = cl[name](table.unpack { a[range], b and b[range] }):tobytes()
  end
  return cl.frombytes(table.concat(pieces), cl[name](table.unpack { a, b }).dtype)
end

local function sweep(ctx, dtype)
  local subnormals, given, failures = keeps_subnormals(dtype), {}, {}
  given.a, given.b, given.powers = T.numpy(PRELUDE .. "sweep.inputs(dtype, seed, subnormals)",
    { dtype = dtype, seed = T.seed, subnormals = subnormals }, ctx)
  for name, row in pairs(functions) do
    local a, b = given.a, given[row.second]
    local faults = T.numpy(PRELUDE .. "sweep.faults(name, got, [a, b][:count], ulps, whole, subnormals)", {
      name = name, got = ctx == cl and in_pieces(name, a, b) or cl[name](table.unpack { a, b }), a = a, b = b or 0,
      count = b and 2 or 1, ulps = row[1], whole = row.whole or false, subnormals = subnormals,
    })
    table.move(faults, 1, #faults, #failures + 1, failures)
  end
  assert.are.equal("", table.concat(failures, "\n"))
end

describe("complex functions", function()
  for _, dtype in ipairs(T.dtypes { "complex64", "complex128" }) do
    it("agree with long doubles over all of " .. dtype, function()
      if not T.numpy("np.finfo(np.longdouble).nmant > 52") then return pending "needs long doubles" end
      sweep(cl, dtype)
      if T.long then sweep(T.context(), dtype) end
    end)
  end

  it("stay finite beside a pole", function()
    T.assert_array(Z(1e-19, 1):atan(), { { re = 0.7853982, im = 22.22113 } }, { rtol = 1e-6 })
  end)

  it("scale each part alone by a real factor", function()
    local inf = math.huge
    for _, case in ipairs {
      { Z(inf, 0) * 1.0, inf, 0 }, { -2 * Z(3, inf), -6, -inf }, { Z(inf, 1) * cl.array { 2.0 }, inf, 2 },
      { Z(3, 1) * inf, inf, inf }, { Z(inf, 1) / 2, inf, 0.5 },
      { Z(inf, 1) / { im = 2 }, 0.5, -inf }, { Z(inf, 0) ^ 2.5, inf, 0 },
      { Z(1, 1) / Z(inf, inf), 0, 0 }, { Z(inf, 0):expm1(), inf, 0 }, { Z(-inf, inf):expm1(), -1, 0 },
    } do
      assert.are.same({ re = case[2], im = case[3] }, case[1][1])
    end
    -- The zero's sign chooses the side of the cut.
    assert.are.same({ re = 0, im = 2 }, (Z(4, 0) * -1):sqrt()[1])
  end)
end)
