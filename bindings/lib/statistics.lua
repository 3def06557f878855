-- Order statistics, reductions that pass over NaN, and covariances.

local cl = require "clune"
---@class clune.Methods
local methods = require "clune.methods"
---@class clune.Extended
local Extended = require "clune.Extended"
local check = require "lib.check"
local dtypes = require "lib.dtypes"
local internal = require "clune.internal"
local layout = require "lib.layout"

local NAN = 0 / 0

---@param axes integer[]
---@return table
local function keeping(axes) return { axis = axes, keepdims = true } end

---@param a clune.Array
---@param axes integer[]
---@return integer[]
local function kept_shape(a, axes)
  local shape = a.shape
  for _, axis in ipairs(axes) do shape[axis] = 1 end
  return shape
end

---@param low clune.Array
---@param high clune.Array
---@param part number
---@return clune.Array
local function between(low, high, part)
  if part == 0 then return low end
  return cl.where(low:eq(high), low, low * (1 - part) + high * part)
end

---A result for each level, with its axes kept.
---@param a clune.Array
---@param levels number[]
---@param axes integer[]
---@return clune.Array[]
local function quantiles(a, levels, axes)
  dtypes.check_real(a, "the input")
  local others, shape, results = layout.others(axes, a.ndim), kept_shape(a, axes), {}
  local length, ranks = layout.product(layout.pick(a.shape, axes)), {}
  for k, level in ipairs(levels) do
    check.that(level >= 0 and level <= 1, "a quantile", "from 0 to 1", level)
    ranks[2 * k - 1], ranks[2 * k] = math.floor(level * (length - 1)),
      math.ceil(level * (length - 1))
    results[k] = a.size == 0 and cl.full(shape, NAN, cl.result_type(a, 0.0)) or nil
  end
  if a.size == 0 or #levels == 0 then return results end
  local lines = a:transpose(layout.join(others, axes)):reshape { -1, length }
  local found = dtypes.inexact(internal.take_ranks(lines, ranks))
  local has_nan = dtypes.is_inexact(a) and lines:isnan():any(2)
  for k, level in ipairs(levels) do
    local value = between(found[{ {}, 2 * k - 1 }], found[{ {}, 2 * k }], level * (length - 1) % 1)
    results[k] = (has_nan and cl.where(has_nan, NAN, value) or value):reshape(shape)
  end
  return results
end

---The middle value, or the mean of the middle two. NaN propagates.
---@param a clune.ArrayLike
---@param options? clune.AxisOptions
---@return any
function methods.median(a, options)
  ---@cast options -nil
  local axes = layout.reduced_axes(options, a.ndim)
  return layout.finish(quantiles(a, { 0.5 }, axes)[1], axes, options)
end

---The value at fraction `q` of the sorted order, interpolated. Several `q` give the first axis.
---@param a clune.ArrayLike
---@param q number|number[]|clune.Array
---@param options? clune.AxisOptions
---@return any
function methods.quantile(a, q, options)
  ---@cast options -nil
  local axes = layout.reduced_axes(options, a.ndim)
  if type(q) == "userdata" then
    ---@cast q any
  check.that(q.ndim <= 1 and not dtypes.is_complex(q), "argument 'q'", "a number or a list", q)
    q = q.ndim == 0 and dtypes.inexact(q):item() or dtypes.inexact(q):totable()
  end
  if type(q) == "number" then return layout.finish(quantiles(a, { q }, axes)[1], axes, options) end
  if #q == 0 then check.fail "needs at least one quantile" end
  local results = quantiles(a, q, axes)
  for k = 1, options.keepdims and 0 or #results do results[k] = results[k]:squeeze(axes) end
  return cl.stack(results)
end

---The `k` largest along an axis (the last), largest first, and their indices. NaN is the largest.
---@param a clune.ArrayLike
---@param k integer
---@param options? { axis?: integer, smallest?: boolean }
---@return clune.Array values
---@return clune.Array indices
function methods.topk(a, k, options)
  ---@cast options -nil
  return internal.sort_first(a, options.axis or -1, k, not options.smallest)
end

---@param a clune.Array
---@param value number
---@return clune.Array
local function without_nan(a, value)
  return dtypes.is_inexact(a) and cl.where(a:isnan(), value, a) or a
end

---@param a clune.Array
---@param axes integer[]
---@return clune.Array mean
---@return clune.Array count
local function mean_of_numbers(a, axes)
  local count = (~a:isnan()):count_nonzero(keeping(axes))
  return without_nan(a, 0):sum(keeping(axes)) / count, count
end

---The sum, with NaN as 0.
---@param a clune.ArrayLike
---@param options? clune.AxisOptions
---@return any
function methods.nansum(a, options)
  ---@cast options -nil
  return without_nan(a, 0):sum(options --[[@as clune.ReduceOptions]])
end

---The mean of the elements that are not NaN.
---@param a clune.ArrayLike
---@param options? clune.AxisOptions
---@return any
function methods.nanmean(a, options)
  ---@cast options -nil
  local axes = layout.reduced_axes(options, a.ndim)
  return layout.finish((mean_of_numbers(dtypes.inexact(a), axes)), axes, options)
end

---@class clune.NanSpreadOptions: clune.AxisOptions
---@field ddof? number

---@param a clune.Array
---@param axes integer[]
---@param ddof? number
---@return clune.Array
local function variance_of_numbers(a, axes, ddof)
  local mean, count = mean_of_numbers(a, axes)
  local deviations = cl.where(a:isnan(), 0, a - mean)
  local squares = (deviations * deviations:conj()):real():sum(keeping(axes))
  local freedom = count:astype(squares.dtype) - (ddof or 0)
  return cl.where(freedom:gt(0) & count:gt(0), squares / freedom, NAN)
end

---The variance of the elements that are not NaN.
---@param a clune.ArrayLike
---@param options? clune.NanSpreadOptions
---@return any
function methods.nanvar(a, options)
  ---@cast options -nil
  local axes = layout.reduced_axes(options, a.ndim)
  return layout.finish(variance_of_numbers(dtypes.inexact(a), axes, options.ddof), axes, options)
end

---The standard deviation of the elements that are not NaN.
---@param a clune.ArrayLike
---@param options? clune.NanSpreadOptions
---@return any
function methods.nanstd(a, options)
  ---@cast options -nil
  local axes = layout.reduced_axes(options, a.ndim)
  return layout.finish(variance_of_numbers(dtypes.inexact(a), axes, options.ddof):sqrt(), axes,
    options)
end

---@param a clune.Array
---@param options clune.AxisOptions
---@param reduce function
---@param worst number
---@return any
local function extreme_of_numbers(a, options, reduce, worst)
  if not dtypes.is_inexact(a) then return reduce(a, options) end
  local axes = layout.reduced_axes(options, a.ndim)
  local extreme = reduce(without_nan(a, worst), keeping(axes))
  return layout.finish(cl.where(a:isnan():all(keeping(axes)), NAN, extreme), axes, options)
end

---The least element that is not NaN, if there is one.
---@param a clune.ArrayLike
---@param options? clune.AxisOptions
---@return any
function methods.nanmin(a, options)
  ---@cast options -nil
  return extreme_of_numbers(a, options, cl.min, math.huge)
end

---The greatest element that is not NaN, if there is one.
---@param a clune.ArrayLike
---@param options? clune.AxisOptions
---@return any
function methods.nanmax(a, options)
  ---@cast options -nil
  return extreme_of_numbers(a, options, cl.max, -math.huge)
end

---log(sum(exp(a))), without overflow.
---@param a clune.ArrayLike
---@param options? clune.AxisOptions
---@return any
function methods.logsumexp(a, options)
  ---@cast options -nil
  a = dtypes.inexact(a)
  local axes = layout.reduced_axes(options, a.ndim)
  local top = a.size > 0 and a:real():max(keeping(axes)) or cl.zeros({}, a.dtype)
  top = cl.where(top:isfinite(), top, 0)
  return layout.finish((a - top):exp():sum(keeping(axes)):log() + top, axes, options)
end

---exp(a), scaled to add up to 1 along an axis, or over the whole array.
---@param a clune.ArrayLike
---@param options? { axis?: integer|integer[]|"all" }
---@return clune.Array
function methods.softmax(a, options)
  ---@cast options -nil
  a = dtypes.inexact(a)
  if a.size == 0 then return a:copy() end
  local along = keeping(layout.reduced_axes({ axis = options.axis }, a.ndim))
  local powers = (a - a:real():max(along)):exp()
  return powers / powers:sum(along)
end

---@param ... any
---@return clune.Array
local function covariance(...)
  local tables, options = check.arrays_then_options(table.pack(...), { "rowvar", "ddof" })
  local ddof, rowvar = options.ddof or 1, options.rowvar
  check.that(type(ddof) == "number", "option 'ddof'", "a number", ddof)
  check.that(rowvar == nil or type(rowvar) == "boolean", "option 'rowvar'", "true or false", rowvar)
  if #tables < 1 or #tables > 2 then check.fail("takes one or two arrays, got %d", #tables) end
  for k, x in ipairs(tables) do
    check.that(x.ndim == 1 or x.ndim == 2, "the input", "a vector or a matrix", x)
    tables[k] = x.ndim == 1 and x:expand_dims(1) or rowvar == false and x:transpose() or x
  end
  local x = dtypes.inexact(tables[2] and cl.concat(tables) or tables[1])
  -- Centred as it lies in memory, since a product reads a transposed view as fast.
  local d = rowvar == false and (x:transpose() - x:transpose():mean(1)):transpose()
    or x - x:mean(keeping { 2 })
  local other = dtypes.is_complex(d) and d:conj() or d
  return d:matmul(other:transpose()) / math.max(x.shape[2] - ddof, 0)
end

---The covariances of the rows of one or two arrays, or with `{rowvar = false}` of their columns.
---The divisor is the count less `ddof` (1).
---@param ... any
---@return clune.Array
function methods.cov(...) return covariance(...):squeeze() end

---The correlation coefficients. Takes what `cov` does.
---@param ... any
---@return clune.Array
function methods.corrcoef(...)
  local c = covariance(...)
  local spread = c:diagonal():real():sqrt()
  c = c / spread / spread:expand_dims(2)
  return (dtypes.is_complex(c) and c or c:clip(-1, 1)):squeeze()
end

---@alias Axes integer|integer[]|"all"

---@param a clune.ArrayLike
---@param options { axis?: Axes, keepdims?: boolean, dtype?: clune.Dtype, ord?: number }
---@return any
function Extended.norm(a, options)
  local axes, ord = layout.reduced_axes(options, a.ndim), options.ord
  if options.dtype and not dtypes.is_inexact(a) then a = a:astype(options.dtype) end
  local sizes, along = dtypes.inexact(a):abs(), keeping(axes)
  if options.dtype then sizes = dtypes.as(sizes, options.dtype) end
  if ord == 2 then return layout.finish(sizes:norm(along), axes, options) end
  if ord == -math.huge then return layout.finish(sizes:min(along), axes, options) end
  if ord == math.huge then
    return layout.finish((a.size > 0 and cl.max or cl.sum)(sizes, along), axes, options)
  end
  if ord == 0 then sizes = sizes:ne(0):astype(sizes.dtype) end
  local kept = (ord == 0 or ord == 1) and sizes:sum(along) or (sizes ^ ord):sum(along) ^ (1 / ord)
  return layout.finish(kept, axes, options)
end
