-- The C functions that a Lua kernel may call, by the names that kernel_captures gives them.

local access = require "lib.kernel_access"
local check = require "lib.check"
local ranges = require "lib.kernel_ranges"
local values = require "lib.kernel_values"

---Each takes the translation and the arguments, and gives the results.
---@type table<string, fun(t: clune.kernel.Translation, ...: any): ...>
local builtins = {}

local none, real = values.none, values.real

---@param type string
---@param format string with $1 and so on for the arguments as floats
---@return fun(t: clune.kernel.Translation, ...: any): clune.kernel.Value
local function on_reals(type, format)
  return function(t, ...)
    local arguments = { ... }
    local function argument(k) return real(t, arguments[tonumber(k)] or none) end
    return t:compute(type, "%s", (format:gsub("%$(%d)", argument)))
  end
end

for name in ([[sqrt exp log log2 log10 log1p expm1 exp2 sin cos tan asin acos atan sinh cosh tanh
  asinh acosh atanh erf erfc lgamma cbrt]]):gmatch "%S+" do
  builtins[name] = on_reals("real", name .. "($1)")
  builtins["math." .. name] = builtins[name]
end
for name in ("atan2 hypot copysign nextafter"):gmatch "%S+" do
  builtins[name] = on_reals("real", name .. "($1, $2)")
end
for name in ("isnan isinf isfinite signbit"):gmatch "%S+" do
  builtins[name] = on_reals("bool", name .. "($1)")
end
for name, rounding in next, { floor = "floor", ceil = "ceil", trunc = "trunc", round = "rint" } do
  local of_float = on_reals("real", rounding .. "($1)")
  builtins[name] = function(t, x) return x and x.type == "int" and x or of_float(t, x) end
  builtins["math." .. name] = function(t, x)
    return t:compute("int", "convert_long_sat(%s)", builtins[name](t, x).code)
  end
end
builtins.sigmoid = on_reals("real", "1 / (1 + exp(-$1))")
builtins.reciprocal = on_reals("real", "1 / $1")
builtins["math.deg"] = on_reals("real", "$1 * LUA_REAL(57.29577951308232)")
builtins["math.rad"] = on_reals("real", "$1 * LUA_REAL(0.017453292519943295)")
builtins["math.atan"] = function(t, y, x) return builtins.atan2(t, y, x or values.literal(1)) end
builtins["math.atan2"] = builtins["math.atan"] -- one function, in a Lua that has both
builtins["math.log"] = function(t, x, base)
  if not base then return builtins.log(t, x) end
  return on_reals("real", "$2 == 2 ? log2($1) : $2 == 10 ? log10($1) : log($1) / log($2)")(t, x,
    base)
end
builtins["math.modf"] = function(t, x)
  return on_reals("real", "trunc($1)")(t, x), on_reals("real", "isinf($1) ? 0 : $1 - trunc($1)")(t,
    x)
end
builtins["math.fmod"] = function(t, a, b)
  if not (a and b and a.type == "int" and b.type == "int") then
    return on_reals("real", "fmod($1, $2)")(t, a, b)
  end
  t:check(b.code .. " != 0", "an integer is divided by zero")
  return t:compute("int", "%s == 0 || %s == -1 ? 0 : %s %% %s", b.code, b.code, a.code, b.code)
end
builtins["math.ult"] = function(t, a, b)
  local left = values.integer(t, a or none, "an argument")
  return t:compute("bool", "(ulong)%s < (ulong)%s", left, values.integer(t, b or none, "a bound"))
end

builtins.abs = function(t, x)
  if x and x.type == "int" then return t:compute("int", "(long)abs(%s)", x.code) end
  return on_reals("real", "fabs($1)")(t, x)
end
builtins["math.abs"] = builtins.abs
builtins.square = function(t, x) return values.arithmetic(t, "MUL", x or none, x or none) end
builtins.sign = function(t, x)
  local result = on_reals("real", "isnan($1) ? $1 : (real)(($1 > 0) - ($1 < 0))")(t, x)
  return x.type == "int" and t:compute("int", "%s", result.code) or result
end

---@param t clune.kernel.Translation
---@param condition string|boolean
---@param a clune.kernel.Value
---@param b clune.kernel.Value
---@return clune.kernel.Value
local function pick(t, condition, a, b)
  if a.type == "int" and b.type == "int" then
    return t:compute("int", "%s ? %s : %s", condition, a.code, b.code)
  end
  return t:compute("real", "%s ? %s : %s", condition, real(t, a), real(t, b))
end

for name, operator in next, { min = "<", max = ">" } do
  local function extreme(t, best, ...)
    real(t, best or none)
    for _, x in ipairs { ... } do
      local picked = pick(t, values.compare(t, operator, x, best), x, best)
      if picked.type == "int" then
        picked.range = ranges.extreme(t.unit.claims, x.range, best.range, name == "max")
      end
      best = picked
    end
    return best
  end
  builtins["math." .. name] = extreme
  builtins[name .. "imum"] = function(t, a, b)
    if b and b.type == "int" then return extreme(t, a, b) end
    return pick(t, ("isnan(%s)"):format(real(t, b or none)), b, extreme(t, a, b))
  end
  builtins["vec." .. name] = function(t, a, b)
    return values.componentwise(t, a, b or none, function(x, y) return extreme(t, x, y) end)
  end
end
builtins.clip = function(t, x, low, high)
  if low and low.type ~= "nil" then x = builtins.maximum(t, x, low) end
  return high and high.type ~= "nil" and builtins.minimum(t, x, high) or x
end
builtins.where = function(t, condition, a, b)
  if (condition or none).type ~= "bool" then
    t:refuse "the condition of 'where' must be a boolean"
  end
  return pick(t, condition.code, a or none, b or none)
end

builtins.vec = function(t, ...)
  return values.vec(t, select("#", ...) == 1 and access.unpack(t, ...) or { ... })
end
builtins["vec.dot"] = function(t, a, b)
  if a.type ~= (b or none).type then
    t:refuse("'dot' needs %s", values.describe { type = a.type })
  end
  local terms = {}
  for k = 0, values.widths[a.type] - 1 do
    terms[k + 1] = ("%s.s%d * %s.s%d"):format(a.code, k, b.code, k)
  end
  return t:compute("real", "%s", table.concat(terms, " + "))
end
builtins["vec.cross"] = function(t, a, b)
  if a.type ~= "vec3" or (b or none).type ~= "vec3" then
    t:refuse "'cross' needs vecs of 3 components"
  end
  return t:compute("vec3", "%s.yzx * %s.zxy - %s.zxy * %s.yzx", a.code, b.code, a.code, b.code)
end
builtins["vec.length"] = function(t, v) return builtins.sqrt(t, builtins["vec.dot"](t, v, v)) end
builtins["vec.normalize"] = function(t, v) return values.arithmetic(t, "DIV", v,
  builtins["vec.length"](t, v)) end
builtins["vec.abs"] = function(t, v) return t:compute(v.type, "fabs(%s)", v.code) end
builtins["vec.floor"] = function(t, v) return t:compute(v.type, "floor(%s)", v.code) end

builtins["generator.uniform"] = function(t, generator, extra)
  if extra then t:refuse "in a kernel a generator gives one number, and takes no arguments" end
  local seed = access.capture(t, generator.ref, "seed").ref
  return t:compute("real", "lua_uniform(c%d, item, draws++)", seed.place)
end
builtins["generator.normal"] = function(t, ...)
  local radius, turn = builtins["generator.uniform"](t, ...), builtins["generator.uniform"](t, ...)
  return on_reals("real", "sqrt(-2 * log(1 - $1)) * cospi(2 * $2)")(t, radius, turn)
end

for name, update in next, { add = "old + given", min = "given < old ? given : old",
  max = "given > old ? given : old" } do
  builtins["atomic_" .. name] = function(t, array, key, value)
    if not value or array.type ~= "array" and array.type ~= "flat" then
      t:refuse("'atomic_%s' takes an array, an index and a value", name)
    end
    local place = access.locate(t, array, key)
    local dtype, given = place.ref.dtype, access.prepare_store(t, place, value)
    local kind, size = check.kind(dtype)
    if size < 4 then t:refuse("atomics need elements of 32 or 64 bits, not %s", dtype) end
    local pointer, type = ("c%d + %s"):format(place.ref.place, place.code),
      access.element_types[dtype]
    if size == 4 and kind ~= "float" then
      return t:compute("int", "atomic_%s(%s, (%s)%s)", name, pointer, type, given)
    end
    local old = t:new_name "v"
    t:emit("%s %s; LUA_UPDATE(%s, %s, %s, %s, %s, %s, %s);", type, old, old, type, size == 4
      and "uint" or "ulong",
      size == 4 and "atomic_cmpxchg" or "atom_cmpxchg", pointer, given, update)
    return t:compute(kind == "float" and "real" or "int", "%s", old)
  end
end

---@param message clune.kernel.Value?
---@param default string
---@return string
local function text_of(message, default)
  return ((message and message.type == "string" and message.ref or default):gsub("%%", "%%%%"))
end

builtins.assert = function(t, condition, ...)
  t:check(tostring(values.truth(condition or none)), text_of(..., "assertion failed"))
  return condition, ...
end
builtins.error = function(t, message)
  t:check("false", text_of(message, "error"))
  t:emit "return;"
end

return builtins
