-- What composites check beyond their annotations. Errors name the composite and the caller's line.
local internal = require "clune.internal"

local check = {}

---@param format string
---@param ... any
function check.fail(format, ...) internal.fail(format:format(...)) end

---Raises "`what` must be `expected`, got ..." unless `holds`.
---@param holds any
---@param what string
---@param expected string
---@param value any
function check.that(holds, what, expected, value)
  if holds then return end
  check.fail("%s must be %s, got %s", what, expected, internal.describe(value))
end

---@param axes clune.Axes
---@param ndim integer
---@return integer[] # counted from the front
function check.axes(axes, ndim) return internal.as_axes(axes, ndim) end

---@param axis integer
---@param ndim integer
---@return integer # counted from the front
function check.axis(axis, ndim) return internal.as_axes(axis, ndim)[1] end

---@param shape integer[]
---@return string # such as "{2, 3}"
function check.shape_text(shape) return "{" .. table.concat(shape, ", ") .. "}" end

---@type fun(value: any): boolean
check.is_array = internal.is_array

---The kind of a dtype, and its size in bytes.
---@type fun(dtype: clune.Dtype): "bool"|"signed"|"unsigned"|"float"|"complex", integer
check.kind = internal.as_dtype

---@type fun(): clune.Dtype
check.default_float = internal.default_float

return check
