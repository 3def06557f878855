-- Elementwise functions that are made of others.

local cl = require "clune"
---@class clune.Methods
local methods = require "clune.methods"
local dtypes = require "lib.dtypes"
local layout = require "lib.layout"

---A copy with NaN as `nan` (0), and infinities as the given or the largest finite values.
---@param a clune.Operand
---@param options? { nan?: number, posinf?: number, neginf?: number }
---@return clune.Array
function methods.nan_to_num(a, options)
  ---@cast options -nil
  a = layout.array(a)
  if not dtypes.is_inexact(a) then return a:copy() end
  if dtypes.is_complex(a) then
    return cl.complex(a:real():nan_to_num(options), a:imag():nan_to_num(options))
  end
  local largest = cl.finfo(a).max
  local bounded = cl.where(a:eq(math.huge), options.posinf or largest, a)
  return cl.where(a:isnan(), options.nan or 0, cl.where(a:eq(-math.huge), options.neginf
    or -largest, bounded))
end

---Whether each |a - b| is at most `atol` (1e-8) + `rtol` (1e-5) * |b|.
---@param a clune.Operand
---@param b clune.Operand
---@param options? { rtol?: number, atol?: number, equal_nan?: boolean }
---@return clune.Array
function methods.isclose(a, b, options)
  ---@cast options -nil
  local dtype = cl.result_type(a, b, 0.0)
  a, b = dtypes.as(layout.array(a, dtype), dtype), dtypes.as(layout.array(b, dtype), dtype)
  local near = (a - b):abs():le((options.atol or 1e-8) + (options.rtol or 1e-5) * b:abs())
  local close = (near & b:isfinite()) | a:eq(b)
  return options.equal_nan and close | (a:isnan() & b:isnan()) or close
end
