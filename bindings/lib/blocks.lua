-- What lib.linalg does with blocks of matrices. Arrays here have three axes, of which the first is
-- the batch.
local cl = require "clune"
local internal = require "clune.internal"

local blocks = {}

-- Halves are whole panels. One kernel takes a square of the second size.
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

---@param a clune.Array
---@return clune.Array
function blocks.adjoint(a)
  local turned = a:matrix_transpose()
  return string.find(a.dtype, "complex") and turned:conj() or turned
end

---As clune_cholesky, but halved again and again so that matmul does most of the work.
---@param a clune.Array
---@return clune.Array
function blocks.cholesky(a)
  local n = a.shape[2]
  if n <= SQUARE or a.size == 0 then return internal.cholesky(a) end
  local half, factors = half_of(n), cl.zeros(a.shape, a.dtype)
  local corner = blocks.cholesky(block(a, 0, half, 0, half))
  local beside = internal.solve_triangular(corner, blocks.adjoint(block(a, half, n, 0, half)),
    false, false)
  local below = blocks.adjoint(beside)
  block(factors, 0, half, 0, half):assign(corner)
  block(factors, half, n, 0, half):assign(below)
  block(factors, half, n, half, n)
    :assign(blocks.cholesky(block(a, half, n, half, n) - below:matmul(beside)))
  return factors
end

return blocks
