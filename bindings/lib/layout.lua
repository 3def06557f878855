-- Shapes, slices and the options of reductions, for other composites.
local cl = require "clune"
local check = require "lib.check"

local layout = {}

---@class clune.AxisOptions
---@field axis? integer|integer[]|"all" without it, the result is a number
---@field keepdims? boolean

---@param list integer[]
---@param first? integer
---@param last? integer
---@return integer
function layout.product(list, first, last)
  local product = 1
  for k = first or 1, last or #list do product = product * list[k] end
  return product
end

---@param ... any[]
---@return any[]
function layout.join(...)
  local joined = {}
  for _, list in ipairs { ... } do table.move(list, 1, #list, #joined + 1, joined) end
  return joined
end

---@param list any[]
---@param first integer
---@param last integer
---@return any[]
function layout.part(list, first, last) return table.move(list, first, last, 1, {}) end

---The axes up to `ndim` that are not listed.
---@param axes integer[]
---@param ndim integer
---@return integer[]
function layout.others(axes, ndim)
  local listed, others = {}, {}
  for _, axis in ipairs(axes) do listed[axis] = true end
  for axis = 1, ndim do others[#others + 1] = not listed[axis] and axis or nil end
  return others
end

---@param list any[]
---@param places integer[]
---@return any[]
function layout.pick(list, places)
  local picked = {}
  for k, place in ipairs(places) do picked[k] = list[place] end
  return picked
end

---A view of `count` elements from `first` along an axis.
---@param a clune.Array
---@param axis integer
---@param first integer
---@param count integer
---@return clune.Array
function layout.slice(a, axis, first, count)
  local key = {}
  for earlier = 1, axis do key[earlier] = {} end
  key[axis] = count > 0 and { first, first + count - 1 } or { 1, 0 }
  return a[key]
end

---A line, reshaped to lie along one of `ndim` axes.
---@param line clune.Array
---@param axis integer
---@param ndim integer
---@return clune.Array
function layout.along(line, axis, ndim)
  local shape = {}
  for k = 1, ndim do shape[k] = k == axis and line.size or 1 end
  return line:reshape(shape)
end

---@param value clune.Operand
---@param dtype? clune.Dtype
---@return clune.Array
function layout.array(value, dtype)
  return check.is_array(value) and value --[[@as clune.Array]] or cl.array(value, dtype)
end

---@param options clune.AxisOptions
---@param ndim integer
---@return integer[]
function layout.reduced_axes(options, ndim)
  if not options.axis or options.axis == "all" then return layout.others({}, ndim) end
  return check.axes(options.axis --[[@as integer[] ]], ndim)
end

---What a reduction gives for a result that has kept its axes.
---@param kept clune.Array
---@param axes integer[]
---@param options clune.AxisOptions
---@return any
function layout.finish(kept, axes, options)
  if options.keepdims then return kept end
  return options.axis and kept:squeeze(axes) or kept:item()
end

return layout
