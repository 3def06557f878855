-- Counting values, and finding them among others.

local cl = require "clune"
---@class clune.Methods
local methods = require "clune.methods"
---@class clune.Extended
local Extended = require "clune.Extended"
local check = require "lib.check"
local dtypes = require "lib.dtypes"
local internal = require "clune.internal"

---The weights, or the count, that fall in each of `size` bins. A bin of 0 is none.
---@param bins clune.Array
---@param size integer
---@param weights? clune.Array
---@return clune.Array
local function tally(bins, size, weights)
  if weights then
    check.same_shape(bins, weights, "the values and the weights")
    if not dtypes.is_inexact(weights) then weights = weights:astype "int64" end
  end
  return cl.zeros(size, weights and weights.dtype or "int64"):add_at(bins, weights or 1,
    { mode = "skip" })
end

---Element i counts how often i occurs, or adds up the weights there. Waits, to learn the size.
---@param a clune.Array|table integers from 1
---@param options? { weights?: clune.ArrayLike, minlength?: integer }
---@return clune.Array
function methods.bincount(a, options)
  ---@cast options -nil
  a = check.is_array(a) and a or cl.array(a, "int64")
  dtypes.check_integers(a, "the values")
  local size = options.minlength or 0
  if a.size > 0 and a:min() < 1 then
    check.fail("the values are indices, and start at 1; got %d", a:min())
  end
  return tally(a, a.size > 0 and math.max(size, a:max()) or size, options.weights)
end

---Whether each element equals one of `values`, or with `invert` none.
---@param a clune.ArrayLike
---@param values clune.Operand
---@param options? { invert?: boolean }
---@return clune.Array
function methods.isin(a, values, options)
  ---@cast options -nil
  local found = cl.zeros(a.shape, "bool")
  if not check.is_array(values) then
    found = a:eq(values)
  elseif values.size > 0 then
    local sorted = cl.sort(cl.flatten(values --[[@as clune.Array]]))
    found = sorted:take(sorted:searchsorted(a), { mode = "clip" }):eq(a)
  end
  return options.invert and ~found or found
end

---@param a clune.ArrayLike
---@param options? { inverse?: boolean }
---@return clune.Array values
---@return clune.Array counts
---@return clune.Array? inverse
function Extended.unique(a, options)
  ---@cast options -nil
  local values, counts = a:unique()
  if not options.inverse then return values, counts end
  return values, counts, values:searchsorted(a):minimum(math.max(#values, 1))
end

---@param a clune.ArrayLike
---@param options { bins?: any, range?: any, weights?: clune.ArrayLike }
---@return clune.Array sums
---@return clune.Array edges
function Extended.histogram(a, options)
  local bins, edges = internal.histogram_bins(a, { bins = options.bins, range = options.range })
  return tally(bins, #edges - 1, options.weights), edges
end

---Counts of pairs, with x along the first axis, and then the edges for x and for y. `bins` is as
---for `histogram`, or a pair of such; `range` is a pair of ranges.
---@param x clune.ArrayLike
---@param y clune.ArrayLike
---@param options? { bins?: any, range?: table, weights?: clune.ArrayLike }
---@return clune.Array counts
---@return clune.Array x_edges
---@return clune.Array y_edges
function methods.histogram2d(x, y, options)
  ---@cast options -nil
  check.same_shape(x, y, "x and y")
  local bins, range = options.bins, options.range or {}
  if type(bins) ~= "table" or #bins ~= 2 then bins = { bins, bins } end
  local rows, x_edges = internal.histogram_bins(x, { bins = bins[1], range = range[1] })
  local columns, y_edges = internal.histogram_bins(y, { bins = bins[2], range = range[2] })
  local shape = { #x_edges - 1, #y_edges - 1 }
  local flat = cl.where(rows:gt(0) & columns:gt(0), (rows - 1) * shape[2] + columns, 0)
  return tally(flat, shape[1] * shape[2], options.weights):reshape(shape), x_edges, y_edges
end
