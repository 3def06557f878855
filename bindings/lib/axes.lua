-- Moving axes about.

---@class clune.Methods
local methods = require "clune.methods"
local check = require "lib.check"

---A view with these axes moved to new places, and the others in their order.
---@param a clune.ArrayLike
---@param source clune.Axes
---@param destination clune.Axes
---@return clune.Array
function methods.moveaxis(a, source, destination)
  local from, to = check.axes(source, a.ndim), check.axes(destination, a.ndim)
  if #from ~= #to then check.fail("needs a place for each of the %d axes, got %d", #from, #to) end
  local order, moved, place = {}, {}, 1
  for i, axis in ipairs(from) do
    order[to[i]], moved[axis] = axis, true
  end
  for axis = 1, a.ndim do
    while order[place] do
      place = place + 1
    end
    if not moved[axis] then order[place] = axis end
  end
  return a:transpose(order)
end

---A view with two axes exchanged.
---@param a clune.ArrayLike
---@param first integer
---@param second integer
---@return clune.Array
function methods.swapaxes(a, first, second)
  first, second = check.axis(first, a.ndim), check.axis(second, a.ndim)
  local order = {}
  for axis = 1, a.ndim do
    order[axis] = axis == first and second or axis == second and first or axis
  end
  return a:transpose(order)
end

---A view with the last two axes exchanged.
---@param a clune.ArrayLike
---@return clune.Array
function methods.matrix_transpose(a)
  check.that(a.ndim >= 2, "the input", "an array of at least 2 axes", a)
  return a:swapaxes(-2, -1)
end
