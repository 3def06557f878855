-- Filters, sampling between elements, and the transforms of Hermitian signals.

local cl = require "clune"
---@class clune.Methods
local methods = require "clune.methods"
local check = require "lib.check"
local dtypes = require "lib.dtypes"
local internal = require "clune.internal"
local layout = require "lib.layout"

---@alias clune.BorderMode "constant"|"edge"|"wrap"|"reflect"|"symmetric"

---@class clune.FilterOptions
---@field size? "same"|"valid"|"full"
---@field mode? clune.BorderMode what lies outside, as for `pad`
---@field value? clune.Scalar

---The sum of products, with neither conjugated.
---@param a clune.Array
---@param weights clune.Array
---@param widths integer[][]
---@param border table
---@return clune.Array
local function weigh(a, weights, widths, border)
  if dtypes.is_complex(weights) then
    local real, imag = weigh(a, weights:real(), widths, border),
      weigh(a, weights:imag(), widths, border)
    return cl.complex(real:real() - imag:imag(), real:imag() + imag:real())
  end
  if not dtypes.is_complex(a) then return internal.correlate(a, widths, border, weights) end
  local value = type(border.value) == "table" and border.value or { re = border.value }
  return cl.complex(weigh(a:real(), weights, widths, { mode = border.mode, value = value.re }),
    weigh(a:imag(), weights, widths, { mode = border.mode, value = value.im }))
end

---@param a clune.Array
---@param weights clune.Array
---@param options clune.FilterOptions
---@return clune.Array
local function filter(a, weights, options)
  check.that(weights.ndim >= 1 and weights.ndim <= a.ndim and weights.size > 0, "the weights",
    "an array with an element, and no more axes than the input", weights)
  while weights.ndim < a.ndim do weights = weights:expand_dims(1) end
  local widths, size = {}, options.size or "same"
  for axis, taps in ipairs(weights.shape) do
    if size == "valid" and taps > a.shape[axis] then
      check.fail("weights of shape %s do not fit in shape %s", check.shape_text(weights.shape),
        check.shape_text(a.shape))
    end
    widths[axis] = size == "same" and { taps // 2, (taps - 1) // 2 } or size == "full"
      and { taps - 1 } or { 0 }
  end
  return weigh(a, weights, widths, { mode = options.mode, value = options.value })
end

---The weighted sum around each element, over the last one to three axes, as in SciPy's signal.
---By default the result has the input's size, and zeros lie outside.
---@param a clune.ArrayLike
---@param weights clune.ArrayLike
---@param options? clune.FilterOptions
---@return clune.Array
function methods.correlate(a, weights, options)
  ---@cast options -nil
  return filter(a, dtypes.is_complex(weights) and weights:conj() or weights, options)
end

---`correlate` with the weights reversed, and not conjugated.
---@param a clune.ArrayLike
---@param weights clune.ArrayLike
---@param options? clune.FilterOptions
---@return clune.Array
function methods.convolve(a, weights, options)
  ---@cast options -nil
  return filter(a, weights:flip(), options)
end

---Worked out on the host, where they cost no build.
---@param sigma number
---@param truncate number
---@return number[]
local function bell(sigma, truncate)
  local radius, weights, total = math.floor(truncate * sigma + 0.5), {}, 0
  for k = -radius, radius do
    weights[k + radius + 1] = math.exp(-0.5 * (k / sigma) ^ 2)
    total = total + weights[k + radius + 1]
  end
  for k, weight in ipairs(weights) do weights[k] = weight / total end
  return weights
end

---A Gaussian blur, cut off at `truncate` (4) times `sigma`, which may differ for each of `axes`.
---As in SciPy, the edges are mirrored by default: the mode "symmetric".
---@param a clune.ArrayLike
---@param sigma number|number[]
---@param options? { axes?: clune.Axes, mode?: clune.BorderMode, value?: number, truncate?: number }
---@return clune.Array
function methods.gaussian_filter(a, sigma, options)
  ---@cast options -nil
  local axes, truncate = layout.reduced_axes({ axis = options.axes }, a.ndim), options.truncate or 4
  if type(sigma) == "table" and #sigma ~= #axes then
    check.fail("needs one sigma, or one for each of the %d axes; got %d", #axes, #sigma)
  end
  local input, border = a, { mode = options.mode or "symmetric", value = options.value }
  a = dtypes.inexact(a)
  for k, axis in ipairs(axes) do
    local width = type(sigma) == "table" and sigma[k] or sigma --[[@as number]]
    check.that(width >= 0 and truncate >= 0 and width * truncate <= 1e6, "sigma",
      "from 0 to 250,000", width)
    if width > 1e-15 and a.size > 0 then
      a = filter(a, layout.along(cl.array(bell(width, truncate), cl.finfo(a).dtype), axis, a.ndim),
        border)
    end
  end
  return rawequal(a, input) and a:copy() or a
end

---A whole-numbered place from 0, moved inside the axis.
---@param at clune.Array
---@param length integer
---@param mode clune.BorderMode
---@return clune.Array
local function fold_in(at, length, mode)
  if mode == "wrap" then return at % length end
  if mode == "constant" or mode == "edge" or length == 1 then return at:clip(0, length - 1) end
  local repeats_edge = mode == "symmetric" and 1 or 0
  local period = 2 * (length - 1 + repeats_edge)
  at = at % period
  return at:minimum(period - repeats_edge - at):clip(0, length - 1)
end

---The values at places between elements, which count from 1: a list with an array of them for each
---of the first axes. `order` is 1 (linear) or 0 (nearest). By default zeros lie outside.
---@param a clune.ArrayLike
---@param places clune.Operand[]
---@param options? { order?: integer, mode?: clune.BorderMode, value?: number }
---@return clune.Array
function methods.sample(a, places, options)
  ---@cast options -nil
  local shape, order, mode = a.shape, options.order or 1, options.mode or "constant"
  check.that(order == 0 or order == 1, "option 'order'", "0 or 1", order)
  check.that(#places >= 1 and #places <= a.ndim, "the places",
    "a list with an entry for each of the first axes", places)
  check.that(a.size > 0, "the input", "an array with an element", a)
  local rest = layout.part(shape, #places + 1, #shape)
  local rows = (order == 1 and dtypes.inexact(a) or a):reshape(layout.join({ -1 }, rest))
  local function spread(x)
    return x:reshape(layout.join(x.shape, { table.unpack({ 1, 1, 1, 1, 1, 1, 1 }, 1, #rest) }))
  end
  local wholes, parts = {}, {}
  for axis, place in ipairs(places) do
    place = dtypes.inexact(layout.array(place))
    dtypes.check_real(place, "the places")
    local whole = (order == 0 and place + 0.5 or place):floor()
    wholes[axis], parts[axis] = whole:clip(-2.0 ^ 40, 2.0 ^ 40):astype "int64" - 1,
      spread(place - whole)
  end
  local function blend(axis, flat, inside)
    if axis > #places then
      local values = rows:take(flat + 1, 1)
      return mode == "constant" and cl.where(spread(inside), values, options.value
        or cl.zeros({}, values.dtype)) or values
    end
    local function at(whole)
      local moved = fold_in(whole, shape[axis], mode)
      return blend(axis + 1, moved + flat * shape[axis], mode == "constant"
        and moved:eq(whole) & inside)
    end
    local low, part = at(wholes[axis]), parts[axis]
    if order == 0 then return low end
    return cl.where(part:eq(0), low, low * (1 - part) + at(wholes[axis] + 1) * part)
  end
  return blend(1, 0, true)
end

---@class clune.HermitianOptions
---@field axis? integer
---@field n? integer
---@field norm? "backward"|"ortho"|"forward"

---@param options clune.HermitianOptions
---@return table
local function reversed(options)
  local opposites = { backward = "forward", ortho = "ortho", forward = "backward" }
  return { axis = options.axis, n = options.n, norm = opposites[options.norm or "backward"] }
end

---The real spectrum of a Hermitian signal, given by its first half.
---@param a clune.ArrayLike
---@param options? clune.HermitianOptions
---@return clune.Array
function methods.hfft(a, options)
  ---@cast options -nil
  return a:conj():irfft(reversed(options))
end

---The inverse of `hfft`.
---@param a clune.ArrayLike
---@param options? clune.HermitianOptions
---@return clune.Array
function methods.ihfft(a, options)
  ---@cast options -nil
  return a:rfft(reversed(options)):conj()
end
