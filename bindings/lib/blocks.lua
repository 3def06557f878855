-- Large factorisations, halved again and again so that matmul does most of the work. Arrays here
-- have three axes, of which the first is the batch.
local cl = require "clune"
local internal = require "clune.internal"

local blocks = {}

-- The widest panel and the largest square that one kernel takes whole.
local PANEL, SQUARE = 32, 96

---@param a clune.Array
---@param top integer rows before the block
---@param bottom integer
---@param left integer
---@param right integer
---@return clune.Array
local function block(a, top, bottom, left, right)
  return a[{ {}, { top + 1, bottom }, { left + 1, right } }]
end

---@param length integer
---@return integer
local function half_of(length) return (length // 2 + PANEL - 1) // PANEL * PANEL end

---Row i of each result is row `rows[i]`, from 0, of that matrix.
---@param a clune.Array
---@param rows clune.Array
---@return clune.Array
function blocks.permute(a, rows)
  local count, height, width = table.unpack(a.shape)
  if a.size == 0 then return a:copy() end
  local starts = (cl.range(0, count - 1) * height + 1):expand_dims(2)
  return a:reshape({ count * height, width }):take(rows + starts, { axis = 1, mode = "skip" })
end

---@param t clune.Array
---@param b clune.Array
---@param upper boolean
---@param unit boolean
---@return clune.Array
function blocks.solve_triangular(t, b, upper, unit)
  local n, columns = t.shape[2], b.shape[3]
  if n <= SQUARE or b.size == 0 then return internal.solve_triangular(t, b, upper, unit) end
  local half = half_of(n)
  local a0, a1, b0, b1 = 0, half, half, n
  if upper then a0, a1, b0, b1 = half, n, 0, half end
  local first = blocks.solve_triangular(block(t, a0, a1, a0, a1), block(b, a0, a1, 0, columns),
    upper, unit)
  local rest = block(b, b0, b1, 0, columns) - block(t, b0, b1, a0, a1):matmul(first)
  local second = blocks.solve_triangular(block(t, b0, b1, b0, b1), rest, upper, unit)
  return cl.concat(upper and { second, first } or { first, second }, 2)
end

---As clune_lu.
---@param a clune.Array
---@return clune.Array factors
---@return clune.Array rows
---@return clune.Array signs
function blocks.lu(a)
  local _, m, n = table.unpack(a.shape)
  if n <= PANEL or m <= SQUARE or a.size == 0 then return internal.lu(a) end
  local half = half_of(n)
  local left, rows, signs = blocks.lu(block(a, 0, m, 0, half))
  local right = cl.eval(blocks.permute(block(a, 0, m, half, n), rows))
  local corner, below = block(left, 0, half, 0, half), block(left, half, m, 0, half)
  local above = blocks.solve_triangular(corner, block(right, 0, half, 0, n - half), false, true)
  local rest, later_rows, later_signs =
    blocks.lu(block(right, half, m, 0, n - half) - below:matmul(above))
  local factors = cl.empty(a.shape, a.dtype)
  block(factors, 0, half, 0, half):assign(corner)
  block(factors, 0, half, half, n):assign(above)
  block(factors, half, m, 0, half):assign(blocks.permute(below, later_rows))
  block(factors, half, m, half, n):assign(rest)
  local lower_rows = rows[{ {}, { half + 1, m } }]
  lower_rows:assign(blocks.permute(lower_rows:expand_dims(3), later_rows):squeeze(3))
  return factors, rows, signs * later_signs
end

---@param a clune.Array
---@return clune.Array
function blocks.adjoint(a)
  local turned = a:matrix_transpose()
  return string.find(a.dtype, "complex") and turned:conj() or turned
end

---As clune_cholesky.
---@param a clune.Array
---@return clune.Array
function blocks.cholesky(a)
  local n = a.shape[2]
  if n <= SQUARE or a.size == 0 then return internal.cholesky(a) end
  local half, factors = half_of(n), cl.zeros(a.shape, a.dtype)
  local corner = blocks.cholesky(block(a, 0, half, 0, half))
  local beside = blocks.solve_triangular(corner, blocks.adjoint(block(a, half, n, 0, half)), false,
    false)
  local below = blocks.adjoint(beside)
  block(factors, 0, half, 0, half):assign(corner)
  block(factors, half, n, 0, half):assign(below)
  block(factors, half, n, half, n)
    :assign(blocks.cholesky(block(a, half, n, half, n) - below:matmul(beside)))
  return factors
end

return blocks
