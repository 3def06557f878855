-- Differences, integrals, interpolation and polynomials.

local cl = require "clune"
---@class clune.Methods
local methods = require "clune.methods"
local check = require "lib.check"
local dtypes = require "lib.dtypes"
local layout = require "lib.layout"

---@param a clune.Array
---@param axis integer
---@return clune.Array # all but the first element along the axis
---@return clune.Array # all but the last
local function neighbours(a, axis)
  local count = a.shape[axis] - 1
  return layout.slice(a, axis, 2, count), layout.slice(a, axis, 1, count)
end

---@param a clune.Array
---@param axis integer
---@param values clune.Operand
---@return clune.Array
local function as_end(a, axis, values)
  local array, shape = layout.array(values, cl.result_type(a, values)), a.shape
  shape[axis] = 1
  return array.ndim == 0 and array:broadcast_to(shape) or array
end

---Differences of neighbours along an axis (the last), taken `n` times (1).
---@param a clune.ArrayLike
---@param options? { axis?: integer, n?: integer, prepend?: clune.Operand, append?: clune.Operand }
---@return clune.Array
function methods.diff(a, options)
  ---@cast options -nil
  local axis, n = check.axis(options.axis or -1, a.ndim), options.n or 1
  check.that(n >= 0, "option 'n'", "at least 0", n)
  if n == 0 then return a:copy() end
  if options.prepend ~= nil then a = cl.concat({ as_end(a, axis, options.prepend), a }, axis) end
  if options.append ~= nil then a = cl.concat({ a, as_end(a, axis, options.append) }, axis) end
  for _ = 1, math.min(n, a.shape[axis] + 1) do
    a = (a.dtype == "bool" and cl.ne or cl.subtract)(neighbours(a, axis))
  end
  return a
end

---@param a clune.Array
---@param axis integer
---@param spacing number|clune.Array a step, or each element's place
---@return clune.Array
local function slopes(a, axis, spacing)
  local length = a.shape[axis]
  if length < 2 then check.fail("needs at least 2 elements along axis %d, got %d", axis, length) end
  local function part(of, first, count) return layout.slice(of, axis, first, count) end
  local inner = length - 2
  if type(spacing) == "number" then
    local middle = (part(a, 3, inner) - part(a, 1, inner)) / (2 * spacing)
    return cl.concat({ part(a, 1, 2):diff { axis = axis } / spacing, middle,
      part(a, length - 1, 2):diff { axis = axis } / spacing }, axis)
  end
  check.that(spacing.ndim == 1 and #spacing == length, "a spacing",
    "a number, or as long as its axis", spacing)
  local gaps = layout.along(spacing:diff(), axis, a.ndim)
  local sides = a:diff { axis = axis } / gaps
  local before, after = part(gaps, 1, inner), part(gaps, 2, inner)
  local middle = (part(sides, 1, inner) * after + part(sides, 2, inner) * before) / (before + after)
  return cl.concat({ part(sides, 1, 1), middle, part(sides, length - 1, 1) }, axis)
end

---Central differences, one-sided at the ends: a result for each axis, or for those of `{axis = }`.
---Before the options may come one spacing, or one for each axis: a step, or the elements' places.
---@param a clune.ArrayLike
---@param ... any
---@return clune.Array ...
function methods.gradient(a, ...)
  local spacings, options = check.arrays_then_options(table.pack(...), { "axis", "spacing" }, true)
  local axes, results = layout.reduced_axes(options, a.ndim), {}
  if options.spacing then
    spacings = check.arrays_then_options({ options.spacing, n = 1 }, {}, true)
  end
  if #axes == 0 or (#spacings > 1 and #spacings ~= #axes) then
    check.fail("needs an axis, and one spacing or one for each; got %d spacings for %d axes",
      #spacings, #axes)
  end
  for k, axis in ipairs(axes) do
    results[k] = slopes(dtypes.inexact(a), axis, spacings[k] or spacings[1] or 1)
  end
  return table.unpack(results)
end

---The integral along an axis (the last), by the trapezoidal rule: over the places `x`, which may
---come before the options, or with a step of `dx` (1). A line gives a number, unless `axis` is
---given.
---@param y clune.ArrayLike
---@param ... any
---@return any
function methods.trapezoid(y, ...)
  local places, options = check.arrays_then_options(table.pack(...), { "axis", "x", "dx" }, true)
  if type(places[#places]) == "number" then options = { axis = table.remove(places) } end
  local x, step = places[1] or options.x, options.dx or 1 ---@type any, any
  check.that(type(step) == "number", "option 'dx'", "a number", step)
  local axis = check.axis(options.axis or -1, y.ndim)
  y = dtypes.inexact(y)
  if x then
    x = check.array(x, "x", y)
    check.that(x.ndim > 0 and x.shape[x.ndim == 1 and 1 or axis] == y.shape[axis], "x",
      "as long as the axis", x)
    step = x.ndim == 1 and layout.along(x:diff(), axis, y.ndim) or x:diff { axis = axis }
  end
  local total = (cl.add(neighbours(y, axis)) * step):sum(axis) / 2
  return y.ndim == 1 and not options.axis and total:item() or total
end

---Linear interpolation at `x` between the points (xp, fp), whose xp increase. Beyond them it gives
---`left` and `right`, by default the end values.
---@param x clune.Operand
---@param xp clune.ArrayLike
---@param fp clune.ArrayLike
---@param options? { left?: clune.Scalar, right?: clune.Scalar }
---@return any # a number for a number
function methods.interp(x, xp, fp, options)
  ---@cast options -nil
  check.that(xp.ndim == 1 and xp.size > 0 and not dtypes.is_complex(xp), "xp",
    "a real vector with an element", xp)
  check.same_shape(xp, fp, "xp and fp")
  local dtype = cl.result_type(x, xp, fp:real(), 0.0)
  local at = dtypes.as(layout.array(x, dtype), dtype)
  dtypes.check_real(at, "x")
  xp, fp = dtypes.as(xp, dtype), dtypes.as(fp, cl.result_type(fp, dtype))
  local after = xp:searchsorted(at, { side = "right" })
  local low, high = (after - 1):clip(1, #xp), after:clip(1, #xp)
  local x0, y0, y1 = xp:take(low), fp:take(low), fp:take(high)
  local inside = y0 + (y1 - y0) * ((at - x0) / (xp:take(high) - x0))
  local y = cl.where(low:eq(high) | at:eq(x0) | y0:eq(y1), y0, inside)
  if options.left then y = cl.where(after:eq(1), options.left, y) end
  if options.right then y = cl.where(at:gt(xp[{ { -1, -1 } }]:reshape {}), options.right, y) end
  y = cl.where(at:isnan(), 0 / 0, y)
  return check.is_array(x) and y or y:item()
end

---The polynomial with these coefficients, the highest power's first, at `x`.
---@param p clune.ArrayLike
---@param x clune.Operand
---@return any # a number for a number
function methods.polyval(p, x)
  check.that(p.ndim == 1, "the coefficients", "a vector", p)
  local y = cl.zeros(check.is_array(x) and x.shape or {}, cl.result_type(p, x))
  for k = 1, #p do
    local coefficient = p[{ { k, k } }]:reshape {}
    y = (k > 1 and y * x or y) + coefficient
  end
  return check.is_array(x) and y or y:item()
end

---The coefficients, the highest power's first, of the least-squares polynomial through (x, y).
---Each column of a matrix `y` is fitted alone.
---@param x clune.ArrayLike
---@param y clune.ArrayLike
---@param degree integer
---@return clune.Array
function methods.polyfit(x, y, degree)
  check.that(x.ndim == 1 and x.size > 0, "x", "a vector with an element", x)
  check.that((y.ndim == 1 or y.ndim == 2) and #y == #x, "y", "a vector or a matrix as long as x", y)
  check.that(degree >= 0 and degree <= 1000, "the degree", "from 0 to 1000", degree)
  local dtype = cl.result_type(x, y, 0.0)
  local working = cl.device().float64 and cl.result_type(dtype, "float64") or dtype
  local powers = { cl.ones(#x, working) }
  for k = 1, degree do powers[k + 1] = powers[k] * x:astype(working) end
  local matrix = cl.stack(powers, 2):flip(2)
  local scale = matrix:norm(1)
  scale = cl.where(scale:eq(0), 1, scale)
  local fit = cl.linalg.lstsq(matrix / scale, y:astype(working),
    { rcond = #x * cl.finfo(working).eps })
  return (fit / (y.ndim == 2 and scale:expand_dims(2) or scale)):astype(dtype)
end
