-- Repeating, splitting and broadcasting.

---@class clune.Context
local cl = require "clune"
---@class clune.Methods
local methods = require "clune.methods"
local check = require "lib.check"
local dtypes = require "lib.dtypes"
local internal = require "clune.internal"
local layout = require "lib.layout"

---@param count integer
local function check_view_count(count)
  if count > 1 << 20 then
    check.fail("%d views are too many for a list; the most is 2^20", count)
  end
end

---A view of diagonal `offset` of the last two axes, or of two others. It becomes the last axis.
---@param a clune.ArrayLike
---@param options? integer|{ offset?: integer, axes?: integer[] }
---@return clune.Array
function methods.diagonal(a, options)
  ---@cast options -nil
  if type(options) ~= "table" then options = { offset = options } end
  check.that(a.ndim >= 2, "the input", "an array of at least 2 axes", a)
  local axes = options.axes or { -2, -1 }
  check.that(#axes == 2, "option 'axes'", "two axes", axes)
  return internal.diagonal(a, options.offset or 0, axes)
end

---Each element, or with `whole` all of the axis, `count` times.
---@param a clune.Array
---@param axis integer
---@param count integer
---@param whole boolean
---@return clune.Array
local function repeated(a, axis, count, whole)
  if count < 0 then check.fail("a count must not be negative, got %d", count) end
  local shape = a.shape
  local before, after = layout.product(shape, 1, axis - 1), layout.product(shape, axis + 1)
  local outer, inner = before * (whole and 1 or shape[axis]), after * (whole and shape[axis] or 1)
  shape[axis] = shape[axis] * count
  return a:reshape({ outer, 1, inner }):broadcast_to({ outer, count, inner }):copy():reshape(shape)
end

---The whole array, repeated so many times along each of the last axes.
---@param a clune.ArrayLike
---@param counts clune.Shape
---@return clune.Array
function methods.tile(a, counts)
  while a.ndim < #counts do a = a:expand_dims(1) end
  for k, count in ipairs(counts --[[@as integer[] ]]) do
    a = repeated(a, a.ndim - #counts + k, count, true)
  end
  return #counts > 0 and a or a:copy()
end

---Each element so many times, along an axis or flattened. A count for each element waits.
---@param a clune.ArrayLike
---@param counts integer|clune.Array|table
---@param axis? integer
---@return clune.Array
function methods.repeat_elements(a, counts, axis)
  if not axis then a = a:reshape { a.size } end
  axis = check.axis(axis or 1, a.ndim)
  if type(counts) == "number" then return repeated(a, axis, counts, false) end
  counts = layout.array(counts, "int64")
  dtypes.check_integers(counts, "the counts")
  counts = counts:reshape({ counts.size }):broadcast_to(a.shape[axis])
  if counts:lt(0):any() then check.fail("a count must not be negative, got %d", counts:min()) end
  local ends = counts:cumsum { dtype = "int64" }
  return a:take(ends:searchsorted(cl.range(1, counts:sum())), axis)
end

---A list of views: so many equal parts along an axis, or parts that start at these indices.
---@param a clune.ArrayLike
---@param parts integer|integer[]
---@param axis? integer
---@return clune.Array[]
function methods.split(a, parts, axis)
  axis = check.axis(axis or 1, a.ndim)
  local length, starts, views = a.shape[axis], { 1 }, {}
  if type(parts) == "number" then
    if parts < 1 or length % parts ~= 0 then
      check.fail("an axis of size %d does not divide into %d equal parts", length, parts)
    end
    check_view_count(parts)
    for k = 2, parts do starts[k] = 1 + (k - 1) * length // parts end
  else
    for k, start in ipairs(parts --[[@as integer[] ]]) do
      if start == 0 then
        check.fail "there is no index 0: indices start at 1, and -1 is the last"
      end
      starts[k + 1] = math.max(1, math.min(start < 0 and start + length + 1 or start, length + 1))
    end
  end
  for k, start in ipairs(starts) do
    views[k] = layout.slice(a, axis, start, (starts[k + 1] or length + 1) - start)
  end
  return views
end

---A list of views, one for each index along an axis.
---@param a clune.ArrayLike
---@param axis? integer
---@return clune.Array[]
function methods.unstack(a, axis)
  axis = check.axis(axis or 1, a.ndim)
  check_view_count(a.shape[axis])
  local views = {}
  for k = 1, a.shape[axis] do views[k] = layout.slice(a, axis, k, 1):squeeze(axis) end
  return views
end

---The shape that these broadcast to.
---@param ... clune.Shape
---@return integer[]
function cl.broadcast_shapes(...)
  local result = {}
  for _, shape in ipairs { ... } do
    ---@cast shape integer[]
    while #result < #shape do table.insert(result, 1, 1) end
    for k, length in ipairs(shape) do
      local place = #result - #shape + k
      if result[place] ~= 1 and length ~= 1 and length ~= result[place] then
        check.fail("shapes %s and %s do not broadcast", check.shape_text(result),
          check.shape_text(shape))
      end
      if length ~= 1 then result[place] = length end
    end
  end
  return result
end

---A view of each argument, in the shape that they all broadcast to.
---@param ... clune.Operand
---@return clune.Array ...
function methods.broadcast_arrays(...)
  local arrays, shape = { ... }, {}
  for k, value in ipairs(arrays) do
    arrays[k] = layout.array(value)
    shape = cl.broadcast_shapes(shape, arrays[k].shape)
  end
  ---@cast arrays clune.Array[]
  for k, array in ipairs(arrays) do arrays[k] = array:broadcast_to(shape) end
  return table.unpack(arrays)
end
