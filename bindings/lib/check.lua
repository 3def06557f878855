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

---@param a clune.Array
---@param b clune.Array
---@param what string
function check.same_shape(a, b, what)
  local first, second = check.shape_text(a.shape), check.shape_text(b.shape)
  if first ~= second then
    check.fail("%s must have one shape, got %s and %s", what, first, second)
  end
end

---An array, or a table converted as it would be beside the arrays that follow.
---@param value any
---@param what string
---@param ... any
---@return clune.Array
function check.array(value, what, ...) return internal.as_array(what, value, ...) end

---@type fun(what: string, value: any, names: string[])
check.choice = internal.as_choice

---For functions that take any number of arrays, and then perhaps a table with named fields.
---@param arguments table as table.pack gives
---@param keys string[]
---@param numbers? boolean whether they may stand for arrays, and stay numbers
---@return any[] arrays
---@return table options
function check.arrays_then_options(arguments, keys, numbers)
  local count, options, arrays = arguments.n, {}, {}
  while count > 0 and arguments[count] == nil do count = count - 1 end
  local last = arguments[count]
  if type(last) == "table" and rawlen(last) == 0
    and (next(last) ~= nil or count > 1 or numbers) then
    options, count = internal.as_options(last, keys), count - 1
  end
  for k = 1, count do
    local value = arguments[k]
    arrays[k] = numbers and type(value) == "number" and value
      or check.array(value, "argument " .. k, table.unpack(arguments, 1, count))
  end
  return arrays, options
end

---@type fun(value: any): boolean
check.is_array = internal.is_array

---The kind of a dtype, and its size in bytes.
---@type fun(dtype: clune.Dtype): "bool"|"signed"|"unsigned"|"float"|"complex", integer
check.kind = internal.as_dtype

---@type fun(): clune.Dtype
check.default_float = internal.default_float

return check
