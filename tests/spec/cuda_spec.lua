local cl, T = require "clune", require "support"

local folder = debug.getinfo(1, "S").source:match("^@(.-)[^/]*$") .. "cuda/"

local function program(name)
  return cl.program { file = "cuda/" .. name .. ".cu" }
end

local function count_up(n)
  return cl.range(1, n, "int32")
end

local function needing(condition)
  return condition and it or pending
end

-- Runs a kernel of EXPECT lines, all of which must report and agree.
local function run_checks(file, name)
  local rows = cl.zeros({ 64, 3 }, "float32")
  cl.kernel { file = "cuda/" .. file .. ".cu", name = name }(1, rows, cl.range(0, 31, "float32"), 1)
  local body = T.read_file(folder .. file .. ".cu"):match("CHECKS%(" .. name .. "%)(.-)\n}\n")
  local _, count = body:gsub("EXPECT", "")
  assert.is_true(count > 0)
  for i, row in ipairs(rows:totable()) do
    local line, value, wanted = table.unpack(row)
    assert.equal(i <= count, line > 0)
    assert.near(wanted, value, 1e-5 * math.abs(wanted), ("%s.cu:%d"):format(file, line))
  end
end

describe("CUDA C", function()
  for _, name in ipairs { "pointers", "types", "structs", "places" } do
    it("has C++'s " .. name, function() run_checks("language", name) end)
  end
  for _, name in ipairs { "functions", "classes", "constants" } do
    it("has templates and their " .. name, function() run_checks("templates", name) end)
  end
  it("has half", function() run_checks("halves", "halves") end)
  it("has __nv_bfloat16", function() run_checks("halves", "bfloats") end)
  it("has the maths library", function() run_checks("library", "maths") end)
  it("stands in for helper_math.h", function() run_checks("headers", "vectors") end)
  it("has complex<float>", function() run_checks("headers", "complexes") end)
  it("has the bit intrinsics", function() run_checks("library", "bits") end)
  needing(T.has("float64"))("keeps doubles double", function() run_checks("library", "doubles") end)

  needing(T.has("float64"))("has 64-bit atomics", function()
    local wide, real = cl.zeros(2, "uint64"), cl.zeros(1, "float64")
    cl.kernel [[__global__ void k(unsigned long long *u, double *d) {
      atomicAdd(u, 1ull << 33), atomicMax(u + 1, (blockIdx.x + 1ull) << 40), atomicAdd(d, 0.1);
    }]]({ grid = 2, block = 1 }, wide, real)
    assert.same({ { 1 << 34, 1 << 41 }, { 0.2 } }, { wide:totable(), real:totable() })
  end)

  it("prints, and reports a failed assertion", function()
    local output = T.script [=[
      cl.kernel[[__global__ void k(int n) {
        printf("%lld %zu %.1lf %s %d%%\n", 1ll << 40, sizeof(float3), 0.5f, "a" "b", n > 0);
        assert(n == 2);
      }]](1, 1)
      cl.sync()]=]
    assert.matches("1099511627776 12 0.5 ab 1%%\n.*:3: assertion failed: n == 2", output)
  end)

  it("takes defines, -D options and Real_t", function()
    local out = cl.zeros(1, "float32")
    cl.kernel { source = "__global__ void k(Real_t *o) { *o = A + B + C; }", defines = { A = 0.5 },
      options = "-DB=20 -D C" }(1, out)
    assert.equal(21.5, out[1])
  end)
end)

describe("CUDA threads", function()
  local it = needing(cl.device().max_group >= 8)
  local launch = { grid = 2, block = 8 }
  local threads
  setup(function() threads = program("threads") end)

  it("know their place", function()
    local out, wanted = cl.zeros(96, "int32"), {}
    threads.indices({ grid = { 2, 3, 2 }, block = { 2, 2, 2 } }, out)
    for i = 0, 95 do wanted[i + 1] = i // 8 * 100 + i % 8 end
    T.assert_array(out, wanted)
  end)

  it("share memory of every kind, and vote", function()
    local values = count_up(16)
    threads.reverse({ grid = 2, block = 8, shared = 36 }, values)
    T.assert_array(values - 401000, { 8, 7, 6, 5, 4, 3, 2, 1, 16, 15, 14, 13, 12, 11, 10, 9 })
  end)

  it("share a variable that all of them have set", function()
    local values = cl.array({ 5, 6, 7 }, "int32")
    threads.flags({ grid = 1, block = 3 }, values)
    T.assert_array(values, { 623, 623, 623 })
  end)

  it("have all the atomics", function()
    local i = cl.array({ 0, 0, 0, 0, 0, 0, 7, 0, 0, 0 }, "int32")
    local u, f, pair = cl.zeros(3, "uint32"), cl.zeros(2, "float32"), cl.zeros(2, "float32")
    threads.atomics(launch, i, u, f, pair)
    T.assert_array(i, { 120, -32, -15, 15, 31, 16, 0, 9, 1, 1 })
    T.assert_array(u, { 1, 4, 65536 })
    assert.same({ { 8, 2.5 }, { 0, 16 } }, { f:totable(), pair:totable() })
  end)

  it("may leave before a barrier", function()
    local values = count_up(16)
    threads.early_exit(launch, values, 11)
    T.assert_array(values, { 8, 1007, 1006, 2005, 3004, 4003, 5002, 6001, 11, 1010, 1009, 12, 13, 14, 15, 16 })
  end)

  it("may skip a helper that holds a barrier", function()
    local values = count_up(16)
    threads.guarded(launch, values, 11)
    T.assert_array(values, { 808, 807, 806, 805, 804, 803, 802, 801, 300, 300, 300, -1, -1, -1, -1, -1 })
  end)

  it("may count on a warp's lockstep", function()
    local sums, plain_sums, prefixes = cl.zeros(2, "int32"), cl.zeros(2, "int32"), cl.zeros({ 2, 8 }, "int32")
    threads.lockstep(launch, count_up(16), sums, prefixes, plain_sums)
    assert.same({ { 36, 100 }, { 36, 100 } }, { sums:totable(), plain_sums:totable() })
    T.assert_array(prefixes, { { 1, 3, 6, 10, 15, 21, 28, 36 }, { 9, 19, 30, 42, 55, 69, 84, 100 } })
  end)

  it("may spell the steps of that lockstep in any way", function()
    local sums = cl.zeros(5, "int32")
    threads.spellings({ grid = 1, block = 8 }, count_up(8), sums)
    T.assert_array(sums, { 36, 36, 36, 36, 36 })
  end)

  it("may take different cases of a switch with barriers", function()
    local values = count_up(8)
    threads.cases({ grid = 1, block = 8 }, values, 2)
    T.assert_array(values, { 20, 7, -2, -2, -2, -2, -2, 8 })
  end)
end)

describe("CUDA arguments", function()
  local pairs_it = needing(cl.device().max_group >= 2)
  local kernels
  setup(function() kernels = program("arguments") end)

  pairs_it("include __constant__ and __device__ variables", function()
    local k, out = kernels.variables, cl.zeros(3, "float32")
    local points = cl.array({ { 1, 2, 3 }, { 4, 5, 6 } }, "float32")
    k({ grid = 1, block = 2 }, out, points)
    T.assert_array(out, { 107.5, 108.25, 41 })
    k:constant("weights", cl.array({ 1, 10, 100 }, "float32"))
    k:constant("offset", cl.array({ 1000 }, "int32"))
    k({ grid = 1, block = 2 }, out, points)
    T.assert_array(out, { 1328.5, 1662.25, 42 })
    T.assert_error(function() k:constant("weights", cl.zeros(3, "int32")) end, "weights", "float32")
  end)

  pairs_it("in __constant__ variables may be tables, numbers and packed strings", function()
    local k, out = program("arguments").variables, cl.zeros(3, "float32")
    k:constant("weights", { 1, 10, 100 })
    k:constant("offset", 2000)
    k:constant("pairs", string.pack("i4fi4f", 0, 0.125, 0, 0.75))
    k({ grid = 1, block = 2 }, out, cl.array({ { 1, 2, 3 }, { 4, 5, 6 } }, "float32"))
    T.assert_array(out, { 2328.125, 2662.75, 41 })
    T.assert_error(function() k:constant("offset", { 0.5 }) end, "int32")
    T.assert_error(function() k:constant("offset", 0.5) end, "int32")
    T.assert_error(function() k:constant("pairs", { 1, 2 }) end, "pairs", "string.pack")
    T.assert_error(function() k:constant("weight", { 1 }) end, "weight", "weights")
  end)

  it("may be tables, for structs that hold pointers", function()
    local cells, z = cl.zeros(4, "float32"), cl.array({ { re = 0, im = 300 } }, "complex64")
    local to = { size = string.pack("i4i4", 2, 2), cells = cells, range = { 0, 4000 }, negate = true }
    local from = { layers = { cl.ones(1, "float32"), cl.full(1, 2, "float32") } }
    kernels.add(1, to, 10, from, z)
    T.assert_array(cells, { 0, 0, -4321, 0 })
    T.assert_error(function() kernels.add(1, to, 10, from) end, "4 arguments", "got 3")
    T.assert_error(function() kernels.add(1, cells, 10, from, z) end, "'to'", "a table")
    T.assert_error(function() kernels.add(1, to, 10, { layers = { cells } }, z) end, "from.layers[1]", "nil")
    to.cells = cl.zeros(4, "int32")
    T.assert_error(function() kernels.add(1, to, 10, from, z) end, "to.cells", "float32")
  end)

  it("may be vectors, bools and structs", function()
    local out, flags = cl.zeros(5, "float32"), cl.array { false, true }
    kernels.values(1, out, flags, { 1, 2, 3 }, { 7, 2 }, true, 3 << 32, string.pack("Bxxxf", 1, 2.5),
      string.pack("i4f", 4, 0.5))
    T.assert_array(out, { 321, 5, 3, -2.5, 4.5 })
    assert.same({ true, false }, flags:totable())
  end)

  pairs_it("keep the lanes of a vector apart", function()
    local v = cl.zeros(4, "float32")
    kernels.lanes({ grid = 1, block = 2 }, v)
    T.assert_array(v, { 1, 0, 0, 4 })
  end)

  it("are checked under the names that the source gives them", function()
    T.assert_error(function() kernels.variables(1, cl.zeros(3, "float32"), cl.zeros(3, "int32")) end, "points")
  end)
end)

describe("a CUDA refusal", function()
  it("quotes the user's line, and spares the file's other kernels", function()
    local source = "__global__ void good(int *p) { *p = 1; }\n__global__ void bad(int *p) {\n"
      .. "  *p = clock();\n}"
    T.assert_error(function() cl.kernel { source = source, name = "bad" } end,
      ":3:", "clock", "*p = clock();")
    local out = cl.zeros(1, "int32")
    cl.kernel { source = source, name = "good" }(1, out)
    assert.equal(1, out[1])
  end)
end)
