-- A case for each family of kernels. The answers are worked out in plain Lua, or are closed forms.

---@alias clune.Expect fun(what: string, result: any, right: any, tolerance?: number)

---@class clune.Family
---@field name string
---@field run fun(cl: any, expect: clune.Expect)
---@field lacks? fun(device: clune.Device): string|false why the device cannot run it
---@field small? boolean small arrays take their own paths

-- Primes, so that every vector, tile and chunk leaves a remainder. LONG is cut into parts on a CPU
-- too.
local LONG, SHORT, ROWS, COLUMNS = 300007, 5003, 67, 131

---@param count integer
---@param value_at fun(i: integer): any
---@return any[]
local function list(count, value_at)
  local values = {}
  for i = 1, count do values[i] = value_at(i) end
  return values
end

---@param rows integer
---@param columns integer
---@param value_at fun(row: integer, column: integer): any
---@return any[] values in row-major order
local function grid(rows, columns, value_at)
  return list(rows * columns, function(i) return value_at((i - 1) // columns + 1,
    (i - 1) % columns + 1) end)
end

---@param count integer
---@param term fun(i: integer): number
---@return number
local function sum(count, term)
  local total = 0
  for i = 1, count do total = total + term(i) end
  return total
end

-- Whole numbers from -20 to 20, whose sums are exact in any order.
local noise = list(LONG, function(i) return (i * i * 7919 + i // 3) % 65521 % 41 - 20 end)

---@param cl any
---@param count integer
---@param dtype? string
---@return any
local function vector(cl, count, dtype)
  return cl.array(table.move(noise, 1, count, 1, {}), dtype or "float32")
end

---@param cl any
---@return any
local function matrix(cl)
  return vector(cl, ROWS * COLUMNS):reshape { ROWS, COLUMNS }
end

---@param row integer
---@param column integer
---@return integer
local function cell(row, column)
  return noise[(row - 1) * COLUMNS + column]
end

local families = {} ---@type clune.Family[]

---@param name string
---@param run fun(cl: any, expect: clune.Expect)
---@return clune.Family
local function family(name, run)
  families[#families + 1] = { name = name, run = run }
  return families[#families]
end

family("elementwise", function(cl, expect)
  local x, k = vector(cl, SHORT), vector(cl, SHORT, "int32")
  expect("maths", cl.sin(x) + cl.exp(x / 8) * cl.sqrt(x * x + 1), list(SHORT, function(i)
    return math.sin(noise[i]) + math.exp(noise[i] / 8) * math.sqrt(noise[i] ^ 2 + 1)
  end), 1e-5)
  expect("integers", k // 3 * 100 + k % 7, list(SHORT, function(i) return noise[i] // 3 * 100
    + noise[i] % 7 end))
  expect("a fill", cl.eval(cl.ones(SHORT):copy()), list(SHORT, function() return 1 end))
end)

family("views", function(cl, expect)
  local m = matrix(cl)
  expect("a transpose", m:transpose() + 1, grid(COLUMNS, ROWS, function(i, j) return cell(j, i)
    + 1 end))
  local all_but_first = { {}, { 2, -1 } }
  m[all_but_first] = m[{ {}, { 1, -2 } }] + m:roll(1, 1)[all_but_first]
  expect("a stencil", m, grid(ROWS, COLUMNS, function(i, j)
    return j == 1 and cell(i, j) or cell(i, j - 1) + cell((i - 2) % ROWS + 1, j)
  end))
end)

family("small", function(cl, expect)
  local y = vector(cl, 101) * 3 + 1
  expect("an expression", y, list(101, function(i) return noise[i] * 3 + 1 end))
  expect("a sum", (y - 1):sum { keepdims = true },
    { sum(101, function(i) return noise[i] * 3 end) })
end).small = true

family("float64", function(cl, expect)
  expect("maths", cl.log(vector(cl, SHORT, "float64") + 21) / 3,
    list(SHORT, function(i) return math.log(noise[i] + 21) / 3 end), 1e-14)
end).lacks = function(device) return not device.float64 and "the device has no float64" end

family("reduce", function(cl, expect)
  local x, m = vector(cl, LONG), matrix(cl)
  expect("a sum", x:sum(), sum(LONG, function(i) return noise[i] end))
  expect("a sum of ones", cl.eval(cl.ones(100003):copy()):sum(), 100003)
  expect("columns", m:sum { axis = 1 }, list(COLUMNS, function(j)
    return sum(ROWS, function(i) return cell(i, j) end)
  end))
  x[LONG - 1] = 21
  expect("argmax", x:argmax(), LONG - 1)
end)

family("scan", function(cl, expect)
  local total = 0
  expect("cumsum", vector(cl, LONG):cumsum(), list(LONG, function(i)
    total = total + noise[i]
    return total
  end))
  expect("columns", matrix(cl):cumsum { axis = 1 }, grid(ROWS, COLUMNS, function(i, j)
    return sum(i, function(above) return cell(above, j) end)
  end))
end)

family("select", function(cl, expect)
  local x, large = vector(cl, LONG), {}
  for _, value in ipairs(noise) do large[#large + 1] = value > 9 and value or nil end
  expect("a mask", x[x:gt(9)], large)
end)

family("index", function(cl, expect)
  local x, places, totals = vector(cl, SHORT), list(SHORT, function(i) return noise[i] + 21 end), {}
  for i, place in ipairs(places) do totals[place] = (totals[place] or 0) + noise[i] end
  expect("take", x:take(places), list(SHORT, function(i) return noise[places[i]] end))
  expect("add_at", cl.zeros(41, "int32"):add_at(places, vector(cl, SHORT, "int32")), totals)
end)

family("sort", function(cl, expect)
  for _, count in ipairs { 101, 70001 } do
    local order = list(count, function(i) return i end)
    table.sort(order, function(i, j) return noise[i] < noise[j] or noise[i] == noise[j]
      and i < j end)
    expect("argsort of " .. count, vector(cl, count):argsort(), order)
  end
end)

family("histogram", function(cl, expect)
  local counts = {}
  for _, value in ipairs(noise) do counts[value + 21] = (counts[value + 21] or 0) + 1 end
  expect("counts", (vector(cl, LONG):histogram { bins = 41, range = { -20.5, 20.5 } }), counts)
end)

family("random", function(cl, expect)
  -- Philox4x32-10 of a zero counter and key, from Random123's test vectors.
  local words = { 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8 }
  expect("uniform", cl.eval(cl.rng(0):uniform(SHORT))[{ { 1, 4 } }],
    list(4, function(i) return (words[i] >> 8) / 2 ^ 24 end))
end)

family("fft", function(cl, expect)
  for _, length in ipairs { 64, 303 } do
    local impulse = cl.array(list(length, function(i) return { re = i == 2 and 1 or 0,
      im = 0 } end), "complex64")
    expect("length " .. length, impulse:fft(), list(length, function(i)
      local angle = -2 * math.pi * (i - 1) / length
      return { re = math.cos(angle), im = math.sin(angle) }
    end), 1e-5)
  end
end)

family("matmul", function(cl, expect)
  local m = matrix(cl)
  expect("a product", m:matmul(m:transpose()), grid(ROWS, ROWS, function(i, j)
    return sum(COLUMNS, function(k) return cell(i, k) * cell(j, k) end)
  end))
end)

family("linalg", function(cl, expect)
  local m = matrix(cl)[{ {}, { 1, ROWS } }] + cl.eye(ROWS) * 1000
  expect("solve", cl.linalg.solve(m, m:sum { axis = 2 }), list(ROWS, function() return 1 end), 1e-4)
end)

family("color", function(cl, expect)
  local picture = (matrix(cl) + 20):colorize { colormap = "gray", range = { -0.5, 255.5 } }
  expect("colorize", picture, grid(ROWS * COLUMNS, 4, function(i, channel)
    return channel == 4 and 255 or noise[i] + 20
  end))
end)

family("snippets", function(cl, expect)
  local widest = cl.reduce { inputs = "int x", map = "abs(x) + i % 7", combine = "max(a, b)",
    neutral = "0" }
  expect("cl.reduce", widest(vector(cl, LONG, "int32")), 26)
end)

-- Each block is reversed in local memory, by way of a value that is loaded before a barrier.
---@param cl any
---@param expect clune.Expect
---@param source string
local function check_reversal(cl, expect, source)
  local kernel, blocks = cl.kernel(source), 9
  local size = math.min(kernel.max_group, 64)
  local x, total = vector(cl, blocks * size, "int32"), cl.zeros(1, "int32")
  kernel({ grid = blocks, block = size }, x, total)
  expect("barriers", x, grid(blocks, size, function(i, j) return noise[i * size + 1 - j] end))
  expect("atomics", total, { sum(blocks * size, function(i) return noise[i] end) })
end

family("opencl", function(cl, expect)
  check_reversal(cl, expect, [[kernel void reverse(global int *x, global int *total) {
    local int box[64];
    int t = get_local_id(0);
    box[t] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = box[get_local_size(0) - 1 - t];
    barrier(CLK_LOCAL_MEM_FENCE);
    box[t] = other;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = other;
    atomic_add(total, box[t]);
  }]])
end)

family("cuda", function(cl, expect)
  check_reversal(cl, expect, [[__global__ void reverse(int *x, int *total) {
    __shared__ int box[64];
    int *mine = x + blockIdx.x * blockDim.x + threadIdx.x;
    box[threadIdx.x] = *mine;
    __syncthreads();
    atomicAdd(total, *mine = box[blockDim.x - 1 - threadIdx.x]);
  }]])
end)

return families
