-- The values of a Lua kernel as translation sees them, and their arithmetic.

---@class clune.kernel.Value
---@field type string one of `c_types`, or one that exists only during translation
---@field code? string its C expression
---@field const? any
---@field ref? any which array, table, function or string it is
---@field depth? integer how many of an array's axes are indexed; `code` is the offset so far
---@field range? clune.kernel.Range of an integer
---@field is_short? boolean of an integer in a slot: whether its variable has 32 bits
---@field product? { code: string, lines: table } as a term of a sum, in the block of those lines
---@field name? string for errors

local ranges = require "lib.kernel_ranges"

local values = {}

values.c_types = {
  bool = "bool", int = "long", real = "real", vec2 = "real2", vec3 = "real3", vec4 = "real4",
  array = "long",
}
values.none = { type = "nil" }
values.widths = { vec2 = 2, vec3 = 3, vec4 = 4 }

local nouns = {
  bool = "a boolean", int = "a number", real = "a number", array = "an array", ["nil"] = "nil",
  vec2 = "a vec of 2", vec3 = "a vec of 3", vec4 = "a vec of 4", private = "a table",
  closure = "a function", builtin = "a C function",
}

---@param value clune.kernel.Value
---@return string
function values.describe(value)
  local noun = nouns[value.type] or ("a " .. value.type)
  return value.name and ("%s ('%s')"):format(noun, value.name) or noun
end

---@param constant any
---@return clune.kernel.Value
function values.literal(constant)
  local kind, code = type(constant) == "number" and math.type(constant), tostring(constant)
  if constant == nil then return values.none end
  if type(constant) == "string" then return { type = "string", ref = constant } end
  if not kind then return { type = "bool", code = code, const = constant } end
  if kind == "integer" then
    code = constant == math.mininteger and "LONG_MIN" or "(" .. code .. "L)"
    return { type = "int", code = code, const = constant, range = ranges.of_constant(constant) }
  end
  code = constant ~= constant and "NAN" or ("%a"):format(constant):gsub("inf", "INFINITY")
  code = code:find "x" and ("LUA_REAL(%s)"):format((code:gsub(",", "."))) or "(real)" .. code
  return { type = "real", code = code, const = constant }
end

---@param value clune.kernel.Value
---@return boolean
function values.is_number(value) return value.type == "int" or value.type == "real" end

---What a variable holds where two ways meet. It is `old` itself if that covers `new`.
---@param old clune.kernel.Value
---@param new clune.kernel.Value
---@param widens? boolean at the end of a loop
---@return clune.kernel.Value
function values.join(old, new, widens)
  if old.type == "mixed" then return old end
  if old.type == new.type and old.ref == new.ref and old.depth == new.depth then
    -- 0.0 and -0.0 are equal, so only other constants are kept.
    local is_kept = old.const == nil or old.type ~= "real" and old.const == new.const
    local range = ranges.join(old.range, new.range, widens)
    local is_short = old.is_short and new.is_short
    if is_kept and range == old.range and is_short == old.is_short then return old end
    return {
      type = old.type, const = is_kept and old.const or nil, range = range, is_short = is_short,
    }
  end
  if values.is_number(old) and values.is_number(new) then
    return old.type == "real" and old.const == nil and old or { type = "real" }
  end
  if new.type == "mixed" then return new end
  local first, second = values.describe { type = old.type }, values.describe { type = new.type }
  if first == second then second = "another" end
  return { type = "mixed", ref = ("may be %s or %s"):format(first, second) }
end

---@param t clune.kernel.Translation
---@param value clune.kernel.Value
---@return string
function values.real(t, value)
  if not values.is_number(value) then
    t:refuse("a number is needed, not %s", values.describe(value))
  end
  if value.type == "real" then return value.code end
  return (ranges.is_narrow(value.range) and "(real)(int)" or "(real)") .. value.code
end

---@param t clune.kernel.Translation
---@param value clune.kernel.Value
---@param what string
---@return string
function values.integer(t, value, what)
  if value.type == "int" then return value.code end
  local code = values.real(t, value)
  t:check(("lua_is_whole(%s)"):format(code), what .. " has no integer representation")
  return ("convert_long_sat(%s)"):format(code)
end

local on_integers = {
  ADD = "(long)((ulong)%s + (ulong)%s)", SUB = "(long)((ulong)%s - (ulong)%s)",
  MUL = "(long)((ulong)%s * (ulong)%s)", IDIV = "lua_divide(%s, %s)", MOD = "lua_modulo(%s, %s)",
}
local on_reals = {
  ADD = "%s + %s", SUB = "%s - %s", MUL = "%s * %s", DIV = "%s / %s", IDIV = "floor(%s / %s)",
  MOD = "lua_real_modulo(%s, %s)", POW = "pow(%s, %s)",
}
local on_bits = {
  BAND = "%s & %s", BOR = "%s | %s", BXOR = "%s ^ %s", SHL = "lua_shift(%s, %s)",
  SHR = "lua_shift(%s, (long)(0 - (ulong)%s))",
}

---@param t clune.kernel.Translation
---@param a clune.kernel.Value
---@param b clune.kernel.Value
local function check_together(t, a, b)
  if a.type ~= b.type and not values.is_number(a) and not values.is_number(b) then
    t:refuse("%s and %s do not go together", values.describe(a), values.describe(b))
  end
end

---@param t clune.kernel.Translation
---@param a clune.kernel.Value
---@param b clune.kernel.Value
---@param operate fun(a: clune.kernel.Value, b: clune.kernel.Value): clune.kernel.Value
---@return clune.kernel.Value
function values.componentwise(t, a, b, operate)
  local width, parts = values.widths[a.type] or values.widths[b.type], {}
  check_together(t, a, b)
  for k = 1, width do parts[k] = operate(values.component(a, k), values.component(b, k)) end
  return values.vec(t, parts)
end

---@param value clune.kernel.Value
---@param k integer
---@return clune.kernel.Value
function values.component(value, k)
  return values.widths[value.type] and { type = "real", code = value.code .. ".s" .. k - 1 }
    or value
end

---@param t clune.kernel.Translation
---@param parts clune.kernel.Value[]
---@return clune.kernel.Value
function values.vec(t, parts)
  if #parts < 2 or #parts > 4 then t:refuse("a vec has 2 to 4 components, not %d", #parts) end
  local codes = {}
  for k, part in ipairs(parts) do codes[k] = values.real(t, part) end
  return t:compute("vec" .. #parts, "(real%d)(%s)", #parts, table.concat(codes, ", "))
end

local zero, one = ranges.of_constant(0), ranges.of_constant(1)
local in_32_bits = {
  ADD = "(int)%s + (int)%s", SUB = "(int)%s - (int)%s", IDIV = "(uint)%s / (uint)%s",
  MOD = "(uint)%s %% (uint)%s", MUL = "(int)%s * (int)%s",
}

---@param t clune.kernel.Translation
---@param op string
---@param a clune.kernel.Value
---@param b clune.kernel.Value
---@return clune.kernel.Value
local function on_two_integers(t, op, a, b)
  local claims, range, is_narrow = t.unit.claims, nil, false
  if op == "ADD" or op == "SUB" then
    range = ranges.add(a.range, b.range, op == "ADD" and 1 or -1)
    is_narrow = ranges.is_narrow(range)
  elseif op == "MUL" then
    if a.const then a, b = b, a end
    range = ranges.multiply(claims, a.range, b.range, b.const)
    is_narrow = range ~= nil
  elseif ranges.prove(claims, one, 0, b.range) then
    local is_natural = ranges.prove(claims, zero, 0, a.range)
    range = op == "MOD" and ranges.order(ranges.between(zero), 1, b.range)
      or is_natural and ranges.between(zero, a.range) or nil
    is_narrow = is_natural and ranges.is_narrow(a.range) and ranges.is_narrow(b.range)
  elseif (b.const or 0) == 0 then
    t:check(b.code .. " != 0", "an integer is divided by zero")
  end
  local result = t:compute("int", (is_narrow and in_32_bits or on_integers)[op], a.code, b.code)
  result.range = range
  return result
end

---Of numbers, or of vecs of `type`.
---@param t clune.kernel.Translation
---@param type string
---@param op string
---@param a clune.kernel.Value
---@param b clune.kernel.Value
---@return clune.kernel.Value
local function on_floats(t, type, op, a, b)
  local codes = {}
  for k, value in ipairs { a, b } do
    local product = (op == "ADD" or op == "SUB") and value.product
    codes[k] = product and product.lines == t.lines and product.code
      or values.widths[value.type] and value.code or values.real(t, value)
    if op == "MUL" then
      codes[k] = t:compute(values.widths[value.type] and type or "real", "%s", codes[k]).code
    end
  end
  local result = t:compute(type, on_reals[op], codes[1], codes[2])
  if op == "MUL" then
    local term = ("LUA_PRODUCT(%s, %s, %s)"):format(result.code, codes[1], codes[2])
    result.product = { code = term, lines = t.lines }
  end
  return result
end

---@param t clune.kernel.Translation
---@param op string
---@param a clune.kernel.Value
---@param b clune.kernel.Value
---@return clune.kernel.Value
function values.arithmetic(t, op, a, b)
  if on_bits[op] then
    local left = values.integer(t, a, "a bitwise operand")
    local result = t:compute("int", on_bits[op], left, values.integer(t, b, "a bitwise operand"))
    if op == "BAND" and ranges.prove(nil, zero, 0, b.range) then
      result.range = ranges.between(zero, b.range)
    end
    return result
  end
  local vec = values.widths[a.type] and a or values.widths[b.type] and b
  if vec and op == "MOD" then
    return values.componentwise(t, a, b, function(x, y) return values.arithmetic(t, op, x, y) end)
  elseif vec and op ~= "POW" and op ~= "IDIV" then
    check_together(t, a, b)
    return on_floats(t, vec.type, op, a, b)
  end
  if a.type == "int" and b.type == "int" and on_integers[op] then
    return on_two_integers(t, op, a, b)
  end
  if op == "POW" and b.const == 2 then op, b = "MUL", a end
  if vec then values.real(t, vec) end -- which refuses it
  return on_floats(t, "real", op, a, b)
end

---@param t clune.kernel.Translation
---@param operator string
---@param a clune.kernel.Value
---@param b clune.kernel.Value
---@return string|boolean # a boolean if it is known now
function values.compare(t, operator, a, b)
  local are_numbers = values.is_number(a) and values.is_number(b)
  if operator == "==" and not are_numbers then
    if a.type ~= b.type then return false end
    if a.type == "nil" or a.type == "string" then return a.ref == b.ref end
    if values.widths[a.type] then return ("all(%s == %s)"):format(a.code, b.code) end
    if a.type ~= "bool" then t:refuse("%s cannot be compared", values.describe(a)) end
  elseif a.type ~= "int" or b.type ~= "int" then
    return ("%s %s %s"):format(values.real(t, a), operator, values.real(t, b))
  elseif ranges.is_narrow(a.range) and ranges.is_narrow(b.range) then
    return ("(int)%s %s (int)%s"):format(a.code, operator, b.code)
  end
  return ("%s %s %s"):format(a.code, operator, b.code)
end

---@param value clune.kernel.Value
---@return string|boolean
function values.truth(value)
  if value.type ~= "bool" then return value.type ~= "nil" end
  if value.const ~= nil then return value.const end
  return value.code
end

return values
