-- New arrays.

---@class clune.Context
local cl = require "clune"
---@class clune.Methods
local methods = require "clune.methods"
---@class clune.Extended
local Extended = require "clune.Extended"
local check = require "lib.check"
local layout = require "lib.layout"

---An array of that shape with no values yet.
---@param a clune.ArrayLike
---@param dtype? clune.Dtype
---@return clune.Array
function methods.empty_like(a, dtype) return cl.empty(a.shape, dtype or a.dtype) end

---An array of that shape, filled with one value.
---@param a clune.ArrayLike
---@param value clune.Scalar
---@param dtype? clune.Dtype
---@return clune.Array
function methods.full_like(a, value, dtype) return cl.full(a.shape, value, dtype or a.dtype) end

---`count` powers of `base` (10), with exponents evenly spaced from `first` to `last`.
---@param first number
---@param last number
---@param count integer
---@param options? clune.Dtype|{ base?: number, dtype?: clune.Dtype }
---@return clune.Array
function cl.logspace(first, last, count, options)
  ---@cast options -nil
  if type(options) ~= "table" then options = { dtype = options } end
  local working = cl.device().float64 and "float64" or "float32"
  local powers = (options.base or 10) ^ cl.linspace(first, last, count, working)
  return powers:astype(options.dtype or check.default_float())
end

---Each element's index along each axis, in an array of shape {#shape, shape[1], ...}.
---@param shape clune.Shape
---@param dtype? clune.Dtype
---@return clune.Array
function cl.indices(shape, dtype)
  local grids, sizes = {}, shape --[[@as integer[] ]]
  for axis, length in ipairs(sizes) do
    grids[axis] = layout.along(cl.range(1, length, 1, dtype or "int64"), axis, #sizes)
      :broadcast_to(sizes)
  end
  return grids[1] and cl.stack(grids) or cl.empty(0, dtype or "int64")
end

---How far above the main diagonal each element is.
---@param rows integer
---@param columns integer
---@return clune.Array
local function heights(rows, columns)
  return cl.range(1, columns) - cl.range(1, rows):expand_dims(2)
end

---@param rows integer
---@param columns? integer
---@param dtype? clune.Dtype
---@return clune.Array
function Extended.eye(rows, columns, dtype)
  columns = columns or rows
  if rows < 0 or columns < 0 then
    check.fail("a size must not be negative, got %d", math.min(rows, columns))
  end
  return heights(rows, columns):eq(0):astype(dtype or check.default_float())
end

---@param a clune.Array
---@param keeps clune.Array
---@return clune.Array
local function zero_unless(a, keeps) return cl.where(keeps, a, cl.zeros({}, a.dtype)) end

---@param a clune.Array
---@return clune.Array
local function heights_in(a)
  check.that(a.ndim >= 2, "the input", "an array of at least 2 axes", a)
  return heights(a.shape[a.ndim - 1], a.shape[a.ndim])
end

---A copy with zeros above diagonal `k`, which counts up from the main one at 0.
---@param a clune.ArrayLike
---@param k? integer
---@return clune.Array
function methods.tril(a, k) return zero_unless(a, heights_in(a):le(k or 0)) end

---A copy with zeros below diagonal `k`.
---@param a clune.ArrayLike
---@param k? integer
---@return clune.Array
function methods.triu(a, k) return zero_unless(a, heights_in(a):ge(k or 0)) end

---Diagonal `k` of a matrix, or a matrix with a vector as that diagonal.
---@param a clune.ArrayLike
---@param k? integer
---@return clune.Array
function methods.diag(a, k)
  check.that(a.ndim == 1 or a.ndim == 2, "the input", "a vector or a matrix", a)
  if a.ndim == 2 then return a:diagonal(k):copy() end
  local side = #a + math.abs(k or 0)
  local matrix = cl.zeros({ side, side }, a.dtype)
  matrix:diagonal(k):assign(a)
  return matrix
end

---@param ... any
---@return clune.Array ...
function Extended.meshgrid(...)
  local lines, options = check.arrays_then_options(table.pack(...), { "indexing" })
  local indexing, shape, grids = options.indexing or "xy", {}, {}
  check.choice("option 'indexing'", indexing, { "xy", "ij" })
  if #lines == 0 then check.fail "needs at least one array" end
  local function axis_of(k) return indexing == "xy" and #lines > 1 and k <= 2 and 3 - k or k end
  for k, line in ipairs(lines) do shape[axis_of(k)] = line.size end
  for k, line in ipairs(lines) do
    grids[k] = layout.along(line, axis_of(k), #lines):broadcast_to(shape):copy()
  end
  return table.unpack(grids)
end
