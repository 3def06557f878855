-- labels: seeded
-- Every elementwise operation and conversion against NumPy, on all pairs of awkward values.
local cl = require "clune"
local T = require "support"

-- Name, operands, the kinds it takes (bool, signed, unsigned, float, complex), and NumPy's spelling
-- if that is another. `inexact` rows work in floats and are compared with float64 results.
local ALL, REAL, WHOLE, NUMBERS = "biufc", "biuf", "biu", "iufc"
local operations = {
  { "add", 2, ALL }, { "subtract", 2, NUMBERS }, { "multiply", 2, ALL, rounds = true },
  { "divide", 2, ALL, inexact = true },
  { "power", 2, ALL, "np.where((a == 0) & (b.real > 0) & (b.imag != 0), 0, a ** b)", inexact = true, slack = 40 },
  { "floor_divide", 2, REAL }, { "mod", 2, REAL }, { "negative", 1, NUMBERS },
  { "bitwise_and", 2, WHOLE }, { "bitwise_or", 2, WHOLE }, { "bitwise_xor", 2, WHOLE },
  { "invert", 1, WHOLE }, { "left_shift", 2, WHOLE }, { "right_shift", 2, WHOLE },
  { "lt", 2, ALL, "np.less(a, b)" }, { "le", 2, ALL, "np.less_equal(a, b)" },
  { "gt", 2, ALL, "np.greater(a, b)" }, { "ge", 2, ALL, "np.greater_equal(a, b)" },
  { "eq", 2, ALL, "a == b" }, { "ne", 2, ALL, "a != b" },
  { "abs", 1, ALL, rounds = true },
  { "sign", 1, NUMBERS, "np.where(a == 0, 0, a / abs(a)) if a.dtype.kind == 'c' else np.sign(a)",
    rounds = true },
  { "minimum", 2, ALL, any_zero = true }, { "maximum", 2, ALL, any_zero = true },
  { "clip", 3, ALL, "np.minimum(np.maximum(a, b), c)", any_zero = true },
  { "where", 3, ALL }, { "isnan", 1, ALL }, { "isinf", 1, ALL }, { "isfinite", 1, ALL },
  { "complex", 2, REAL, "np.stack([a, b], -1).view(complex)[..., 0]", inexact = true },
  { "real", 1, ALL }, { "imag", 1, ALL }, { "conj", 1, ALL, "np.conj(a).astype(a.dtype)" },
  { "angle", 1, ALL, inexact = true },
  { "round", 1, ALL, "np.rint(a) if a.dtype.kind in 'fc' else a" },
  { "atan2", 2, REAL, "np.arctan2(a, b)", inexact = true }, { "hypot", 2, REAL, inexact = true },
  { "asinh", 1, ALL, "np.arcsinh(a)", inexact = true }, { "acosh", 1, ALL, "np.arccosh(a)", inexact = true },
  { "atanh", 1, ALL, "np.arctanh(a)", inexact = true }, { "cbrt", 1, REAL, inexact = true },
  { "exp2", 1, ALL, inexact = true, slack = 40 }, { "reciprocal", 1, ALL, "1 / a", inexact = true },
  { "erfc", 1, REAL, "import scipy.special; scipy.special.erfc(a)", inexact = true, slack = 3 },
  { "lgamma", 1, REAL, "import scipy.special; np.where(np.isinf(a), np.inf, scipy.special.gammaln(a))",
    inexact = true, slack = 40 },
  { "copysign", 2, REAL, inexact = true }, { "signbit", 1, REAL }, { "square", 1, ALL, rounds = true },
  { "logaddexp", 2, REAL, inexact = true, cancels = true },
  { "nextafter", 2, REAL, "t = a.dtype if a.dtype.kind == 'f' else 'f'; np.nextafter(a.astype(t), b.astype(t))" },
  { "sigmoid", 1, REAL, "1 / (1 + np.exp(-a))", inexact = true },
  { "erf", 1, REAL, "import math; np.vectorize(math.erf)(a)", inexact = true },
  { "expm1", 1, ALL, inexact = true },
}
for name in ("floor ceil trunc"):gmatch "%w+" do
  table.insert(operations, { name, 1, REAL, ("np.%s(a) if a.dtype.kind == 'f' else a"):format(name) })
end
for name in ("sqrt exp log log2 log10 sin cos tan sinh cosh tanh"):gmatch "%w+" do
  table.insert(operations, { name, 1, ALL, inexact = true, annex_g = true })
end
for name in ("sin cos tan"):gmatch "%w+" do
  table.insert(operations, { "a" .. name, 1, ALL, "np.arc" .. name .. "(a)", inexact = true, annex_g = true })
end
-- NumPy's complex log1p loses small arguments.
table.insert(operations, {
  "log1p", 1, ALL, "np.where(abs(a) < 1e-6, a - a * a / 2, np.log1p(a)) if a.dtype.kind == 'c' else np.log1p(a)",
  inexact = true, slack = 40,
})

local function kind_of(dtype)
  return dtype:sub(1, 1)
end

local function is_double(dtype)
  return dtype == "float64" or dtype == "complex128"
end

-- Three arrays in which every value meets every other.
local function awkward_operands(ctx, dtype, finite)
  return T.numpy([[
    t = np.dtype(dtype)
    if t.kind == 'b':
        v = [False, True]
    elif t.kind in 'iu':
        info = np.iinfo(t)
        v = [0, 1, 2, 3, 7, 8, 31, 32, 63, 64, 100, info.max - 1, info.max]
        v += [-1, -2, -7, -100, info.min + 1, info.min] if t.kind == 'i' else []
    elif t.kind == 'f':
        v = [0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 2, 3, -7, 0.1, 1e-10, 20.25, -80, 1e10,
             np.inf, -np.inf, np.nan]
    else:
        parts = [0.0, -0.0, 1, -0.75, 2.5] + ([] if finite else [np.inf, -np.inf, np.nan])
        v = [complex(x, y) for x in parts for y in parts] + [1e-9 + 3e-9j, -3 - 0.01j, 30 + 1j]
    v = np.array(v, t)
    a, b = (x.ravel() for x in np.meshgrid(v, v))
    kept = slice(None, None, 5) if a.size > 1024 else slice(None)
    a[kept], b[kept], np.roll(a, 3)[kept]
  ]], { dtype = dtype, finite = finite }, ctx)
end

-- Floats of every magnitude side by side, since one lane of a vector must not disturb another.
local function scattered_operands(ctx, dtype)
  return T.numpy([[
    rng = np.random.default_rng(seed)
    tuple((rng.standard_normal(size) * 2.0 ** rng.integers(-40, 40, size)).astype(dtype) for _ in 'abc')
  ]], { dtype = dtype, seed = T.seed, size = ctx == cl and 1000 or 20000 }, ctx)
end

local function reference(row, dtype)
  local code = row[4] or ("np.%s(%s)"):format(row[1], ("a, b, c"):sub(1, 3 * row[2] - 2))
  if not row.inexact then return code end
  local statements, value = code:match "^(.*;)(.*)$"
  return ([[
narrow = a.dtype if a.dtype.kind in 'fc' else np.float32
a, b = (x.astype(narrow).astype(complex if x.dtype.kind == 'c' else float) for x in (a, b))
%s r = %s
r if %s else r.astype(np.complex64 if r.dtype.kind == 'c' else np.float32)]]):format(
    statements or "pass;", value or code, is_double(dtype) and "True" or "False")
end

local function tolerances(row, dtype)
  local complex = kind_of(dtype) == "c"
  if not (row.inexact or row.rounds and complex) then return { signed_zero = not row.any_zero } end
  local epsilon = is_double(dtype) and 2 ^ -52 or 2 ^ -23
  return { rtol = 6 * (row.slack or 1) * epsilon, atol = row.cancels and epsilon or 1e-37,
    signed_zero = not complex }
end

local function check_rows(ctx, dtype, rows, ...)
  local inputs, results, failures = { ... }, {}, {}
  for i, row in ipairs(rows) do results[i] = cl[row[1]](table.unpack(inputs, 1, row[2])) end
  -- Shared kernels spare compiles; the interpreter takes one at a time.
  if ctx ~= cl then cl.eval(table.unpack(results)) end
  for i, row in ipairs(rows) do
    local named = { a = inputs[1], b = inputs[2], c = inputs[3] }
    local right, problem = pcall(T.assert_numpy, results[i], reference(row, dtype), named, tolerances(row, dtype))
    if not right then failures[#failures + 1] = row[1] .. ": " .. problem end
  end
  assert.are.equal("", table.concat(failures, "\n"))
end

local function rows_for(dtype, wanted)
  local rows = {}
  for _, row in ipairs(operations) do
    local needs_doubles = row[1] == "complex" and is_double(dtype) and not T.has "complex128"
    if row[3]:find(kind_of(dtype)) and not needs_doubles and wanted(row) then rows[#rows + 1] = row end
  end
  return rows
end

local function check_dtype(ctx, dtype)
  local kind = kind_of(dtype)
  -- Integers reach the maths functions through one conversion, which two of them show.
  check_rows(ctx, dtype, rows_for(dtype, function(row)
    return T.long or kind == "f" or kind == "c" or not row.inexact or row[1] == "divide" or row[1] == "sqrt"
  end), awkward_operands(ctx, dtype, true))
  if kind == "f" then
    check_rows(ctx, dtype, rows_for(dtype, function() return true end), scattered_operands(ctx, dtype))
  end
  if kind == "c" then
    check_rows(ctx, dtype, rows_for(dtype, function(row)
      return row.annex_g or row[1]:match "^is" or row[1] == "abs" or row[1] == "eq" or row[1] == "minimum"
    end), awkward_operands(ctx, dtype, false))
  end
end

local function check_conversions(ctx, from)
  local a = T.numpy("np.array([0, -0.0, 1, 2.75, 100.5, 127] + ([-1, -2.75, -128] if t[0] in 'i' else []))" ..
    ".astype(t)", { t = from }, ctx)
  local dtypes, results = T.dtypes(), {}
  for i, to in ipairs(dtypes) do results[i] = a:astype(to) end
  if ctx ~= cl then cl.eval(table.unpack(results)) end
  for i, to in ipairs(dtypes) do T.assert_numpy(results[i], "a.astype(t)", { a = a, t = to }) end
end

-- A cold compile takes about a second, so the default run has a few fixed cells of this table and one
-- more dtype that the seed chooses.
local paths = {
  interpreted = { open = function() return cl end, usual = "float32 int32 bool complex64" },
  ["CPU-shaped"] = { open = function() return T.context { kernel_shape = "cpu" } end, usual = "float32 int8 uint64" },
  ["GPU-shaped"] = { open = function() return T.context { kernel_shape = "gpu" } end, usual = "int16" },
}

describe("operations", function()
  local dtypes = T.dtypes()
  for name, path in pairs(paths) do
    for i, dtype in ipairs(dtypes) do
      local chosen = name == "interpreted" and i == (T.seed + 9) % #dtypes + 1
      if T.long or chosen or (" " .. path.usual .. " "):find(" " .. dtype .. " ") then
        it(("match NumPy for %s, %s"):format(dtype, name), function()
          check_dtype(path.open(), dtype)
          check_conversions(path.open(), dtype)
        end)
      end
    end
  end

  it("keep a negation inside a chain of minima or maxima", function()
    local ctx = T.context { kernel_shape = "gpu" }
    for _, dtype in ipairs(T.long and { "int8", "int16", "int32", "int64" } or { "int32" }) do
      local a, b, c = awkward_operands(ctx, dtype)
      local high, low = cl.eval(cl.maximum(cl.maximum(a, -b), c), cl.minimum(cl.minimum(-a, cl.abs(b)), -c))
      T.assert_numpy(high, "np.maximum.reduce([a, -b, c])", { a = a, b = b, c = c })
      T.assert_numpy(low, "np.minimum.reduce([-a, abs(b), -c])", { a = a, b = b, c = c })
    end
  end)

  it("all run under Oclgrind, where a user's script may be checked", function()
    if not T.has_oclgrind() then return pending "needs Oclgrind" end
    local lines = {}
    for _, dtype in ipairs(T.long and dtypes or { "int32", "float32" }) do
      table.insert(lines, ("a = cl.array({ 1, 0, 1 }, %q)"):format(dtype))
      for _, row in ipairs(rows_for(dtype, function() return true end)) do
        table.insert(lines, ("cl.%s(%s):totable()"):format(row[1], ("a, a, a"):sub(1, 3 * row[2] - 2)))
      end
    end
    T.oclgrind(table.concat(lines, "\n"), { env = { CLUNE_SMALL_ARRAYS = "1" } })
  end)

  it("let tanh reach 1", function()
    assert.are.same({ 1, -1 }, cl.array { math.huge, -30 }:tanh():totable())
  end)

  it("have a row here for each that the engine has", function()
    local header, listed, count = T.read_file(T.root .. "/engine/include/clune/op_table.h"), {}, 0
    for _, row in ipairs(operations) do listed[row[1]] = true end
    for name in header:gmatch 'CLUNE_[%u%d_]+, "([%l%d_]+)"' do
      assert.are.equal(name ~= "scale" or nil, listed[name], name) -- complex_spec has that one
      count = count + (listed[name] and 1 or 0)
    end
    assert.are.equal(#operations, count)
  end)

  it("refuse the kinds that they do not take, by name", function()
    for _, row in ipairs(operations) do
      for _, dtype in ipairs { "bool", "int8", "uint8", "float32", "complex64" } do
        local a = cl.ones(2, dtype)
        if not row[3]:find(kind_of(dtype)) then
          T.assert_error(function() cl[row[1]](table.unpack({ a, a, a }, 1, row[2])) end, row[1], dtype)
        end
      end
    end
  end)

  it("take empty and 0-D arrays of every dtype", function()
    for _, dtype in ipairs(dtypes) do
      for _, row in ipairs(rows_for(dtype, function() return true end)) do
        local empty, single = cl.ones({ 2, 0 }, dtype), cl.ones({}, dtype)
        local result = cl[row[1]](table.unpack({ empty, single, single }, 1, row[2]))
        assert.are.same({ {}, {} }, result:totable())
        assert.are.same({}, cl[row[1]](table.unpack({ single, single, single }, 1, row[2])).shape)
      end
    end
    assert.are.equal(3, cl.sqrt(cl.full({}, 4.0) + 5):item())
  end)
end)
