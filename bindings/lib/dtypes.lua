-- Facts about dtypes, and the conversions that composites share.

---@class clune.Context
local cl = require "clune"
local check = require "lib.check"
local internal = require "clune.internal"

local dtypes = {}

local FRACTION_BITS = { bfloat16 = 7, float16 = 10, float32 = 23, float64 = 52 }

---@param a clune.Array
---@return boolean
function dtypes.is_complex(a) return check.kind(a.dtype) == "complex" end

---@param a clune.Array
---@return boolean
function dtypes.is_inexact(a) return check.kind(a.dtype) == "float" or dtypes.is_complex(a) end

---@param a clune.Array
---@return boolean
function dtypes.is_integer(a) return not dtypes.is_inexact(a) and a.dtype ~= "bool" end

---`a` itself if it has that dtype.
---@param a clune.Array
---@param dtype clune.Dtype
---@return clune.Array
function dtypes.as(a, dtype) return a.dtype == dtype and a or a:astype(dtype) end

---Integers and bools become the default float.
---@param a clune.Array
---@return clune.Array
function dtypes.inexact(a) return dtypes.is_inexact(a) and a or a:astype(check.default_float()) end

---@param a clune.Array
---@param what string
function dtypes.check_real(a, what) check.that(not dtypes.is_complex(a), what, "real", a) end

---@param a clune.Array
---@param what string
function dtypes.check_integers(a, what) check.that(dtypes.is_integer(a), what, "integers", a) end

---@param value clune.Dtype|clune.Array
---@return clune.Dtype
local function dtype_of(value) return type(value) == "string" and value or value.dtype end

---@class clune.FloatInfo
---@field bits integer
---@field eps number
---@field max number
---@field min number
---@field smallest_normal number
---@field dtype clune.Dtype

---The limits of a float dtype, or of a complex one's parts.
---@param of clune.Dtype|clune.Array
---@return clune.FloatInfo
function cl.finfo(of)
  local kind, bytes = check.kind(dtype_of(of))
  check.that(kind == "float" or kind == "complex", "the dtype", "a float or complex one", of)
  local bits = 8 * bytes // (kind == "complex" and 2 or 1)
  local dtype = kind == "complex" and "float" .. bits or dtype_of(of)
  local digits = FRACTION_BITS[dtype]
  local top = (1 << bits - digits - 2) - 1
  local max = (2 - 2.0 ^ -digits) * 2.0 ^ top
  return {
    bits = bits, eps = 2.0 ^ -digits, max = max, min = -max, smallest_normal = 2.0 ^ (1 - top),
    dtype = dtype,
  }
end

---The limits of an integer dtype. The highest uint64 is given as a float.
---@param of clune.Dtype|clune.Array
---@return { bits: integer, max: number, min: integer, dtype: clune.Dtype }
function cl.iinfo(of)
  local kind, bytes = check.kind(dtype_of(of))
  check.that(kind == "signed" or kind == "unsigned", "the dtype", "an integer one", of)
  local max = -1 >> (64 - 8 * bytes + (kind == "signed" and 1 or 0))
  local min = kind == "signed" and ~max or 0
  return { bits = 8 * bytes, max = max < 0 and 2.0 ^ 64 or max, min = min, dtype = dtype_of(of) }
end

---The dtype of arithmetic on these dtypes, arrays and numbers.
---@param ... clune.Dtype|clune.Operand
---@return clune.Dtype
function cl.result_type(...)
  local operands = { ... }
  if #operands == 0 then check.fail "needs at least one dtype, array or number" end
  for k, operand in ipairs(operands) do
    if type(operand) == "string" then operands[k] = cl.empty(0, operand) end
  end
  return internal.result_type(table.unpack(operands))
end

---Whether NumPy counts the conversion as safe.
---@param from clune.Dtype|clune.Array
---@param to clune.Dtype
---@return boolean
function cl.can_cast(from, to)
  local kind, bytes = check.kind(dtype_of(from))
  local to_kind, to_bytes = check.kind(to)
  if kind == "float" and to_kind == kind and bytes == to_bytes then return dtype_of(from) == to end
  if kind == "bool" or kind == to_kind then return bytes <= to_bytes end
  if to_kind == "signed" then return kind == "unsigned" and bytes < to_bytes end
  if kind == "complex" or (to_kind ~= "float" and to_kind ~= "complex") then return false end
  local part = to_kind == "complex" and to_bytes // 2 or to_bytes
  return part >= (kind == "float" and bytes or math.min(2 * bytes, 8))
end

return dtypes
