-- Ways of drawing that are made of uniform numbers.

local cl = require "clune"
---@class clune.Generator
local Generator = require "clune.Generator"
local check = require "lib.check"
local dtypes = require "lib.dtypes"
local internal = require "clune.internal"
local layout = require "lib.layout"

---Waiting times with a mean of `scale` (1).
---@param rng clune.Generator
---@param shape clune.Shape
---@param options? { scale?: number, dtype?: "float16"|"bfloat16"|"float32"|"float64" }
---@return clune.Array
function Generator.exponential(rng, shape, options)
  ---@cast options -nil
  local scale = options.scale or 1
  check.that(scale >= 0, "option 'scale'", "at least 0", scale)
  return (-rng:uniform(shape, { dtype = options.dtype })):log1p():abs() * scale
end

---@param from integer|clune.Array
---@return integer
local function count_of(from)
  if type(from) == "number" then
    check.that(from >= 0, "the count", "at least 0", from)
    return from
  end
  check.that(from.ndim > 0, "the array", "one with an axis", from)
  return #from
end

---@param from integer|clune.Array
---@param indices clune.Array
---@return clune.Array
local function picked(from, indices)
  return type(from) == "number" and indices or cl.take(from --[[@as clune.Array]], indices, 1)
end

---Keys of 63 bits, which almost never tie.
---@param rng clune.Generator
---@param count integer
---@return clune.Array
local function sort_keys(rng, count)
  return rng:integers(count, { low = 0, high = math.maxinteger })
end

---The numbers from 1 to n, or an array's rows, in a random order.
---@param rng clune.Generator
---@param from integer|clune.ArrayLike
---@return clune.Array
function Generator.permutation(rng, from)
  return picked(from, sort_keys(rng, count_of(from)):argsort())
end

---@param weights clune.Array
---@param count integer
---@param needed integer how many must be above 0
---@return clune.Array
local function checked_weights(weights, count, needed)
  check.that(weights.ndim == 1 and #weights == count, "the weights", "one for each choice", weights)
  dtypes.check_real(weights, "the weights")
  weights = weights:astype(cl.device().float64 and "float64" or "float32")
  internal.require(weights:ge(0) & weights:isfinite(),
    "choice: the weights must be finite, and not negative")
  internal.require(weights:count_nonzero({ axis = "all" }):ge(needed),
    "choice: too few of the weights are above 0")
  return weights
end

---Random picks from the numbers 1 to n, or from an array's rows. `weights` need not add up to 1.
---@param rng clune.Generator
---@param from integer|clune.ArrayLike
---@param shape clune.Shape
---@param options? { weights?: clune.ArrayLike, replace?: boolean }
---@return clune.Array
function Generator.choice(rng, from, shape, options)
  ---@cast options -nil
  local count, size, replaces = count_of(from), layout.product(shape --[[@as integer[] ]]),
    options.replace ~= false
  local needed = replaces and math.min(size, 1) or size
  if needed > count then
    check.fail("cannot pick %d of %d%s", size, count, replaces and "" or " without replacing")
  end
  if size == 0 then return picked(from, cl.empty(shape, "int64")) end
  local weights = options.weights and checked_weights(options.weights, count, needed)
  if not replaces then
    -- The first arrivals, when each comes at the rate of its weight.
    local keys = weights
      and rng:exponential(count, { dtype = weights.dtype --[[@as any]] }) / weights
      or sort_keys(rng, count)
    return picked(from, select(2, keys:topk(size, { smallest = true })):reshape(shape))
  end
  if not weights then return picked(from, rng:integers(shape, { high = count })) end
  local ends = weights:cumsum()
  local places = (1 - rng:uniform(shape, { dtype = weights.dtype --[[@as any]] }))
    * ends[{ { -1, -1 } }]:reshape {}
  return picked(from, ends:searchsorted(places):minimum(count))
end
