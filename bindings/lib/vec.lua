-- Small vectors. One is a list of floats, so it is also a row wherever arrays take a table.

---@class clune.Context
local cl = require "clune"
local check = require "lib.check"

---A vector of 2 to 4 floats, with the same meaning in plain Lua and in a kernel.
---@class clune.Vec
---@field x number
---@field y number
---@field z number
---@field w number
---@field [integer] number
---@operator add(clune.Vec|number): clune.Vec
---@operator sub(clune.Vec|number): clune.Vec
---@operator mul(clune.Vec|number): clune.Vec
---@operator div(clune.Vec|number): clune.Vec
---@operator mod(clune.Vec|number): clune.Vec
---@operator unm: clune.Vec
local Vec = {}

local NAME = "clune.vec"
local places = { x = 1, y = 2, z = 3, w = 4 }
local metatable = { __name = NAME, __metatable = NAME }

---@param value any
---@return boolean
local function is_vec(value) return getmetatable(value) == NAME end

---@param a clune.Vec
---@param b any
local function check_pair(a, b)
  check.that(is_vec(a), "what it is called on", "a vec (a method is called with ':')", a)
  check.that(is_vec(b), "the other operand", "a vec", b)
  if #a ~= #b then check.fail("vecs of %d and %d components do not go together", #a, #b) end
end

---@param operate fun(a: any, b: any): any
---@return fun(a: any, b: any): any
local function componentwise(operate)
  return function(a, b)
    local a_is_number, b_is_number = type(a) == "number", type(b) == "number"
    check_pair(a_is_number and b or a, b_is_number and a or b)
    local result = {}
    for k = 1, #(a_is_number and b or a) do
      result[k] = operate(a_is_number and a or a[k], b_is_number and b or b[k]) * 1.0
    end
    return setmetatable(result, metatable)
  end
end

---@param operate fun(a: any, b: any): any
---@return fun(a: any, b: any): any
local function operator(operate)
  local on_vecs = componentwise(operate)
  return function(a, b)
    if check.is_array(b) then return operate({ table.unpack(a) }, b) end
    return on_vecs(a, b)
  end
end

metatable.__add = operator(function(a, b) return a + b end)
metatable.__sub = operator(function(a, b) return a - b end)
metatable.__mul = operator(function(a, b) return a * b end)
metatable.__div = operator(function(a, b) return a / b end)
metatable.__mod = operator(function(a, b) return a % b end)
metatable.__unm = componentwise(function(a) return -a end)

---@param a any
---@param b any
---@return boolean
function metatable.__eq(a, b)
  if not (is_vec(a) and is_vec(b)) or #a ~= #b then return false end
  for k = 1, #a do
    if a[k] ~= b[k] then return false end
  end
  return true
end

---@param v clune.Vec
---@return string
function metatable.__tostring(v) return "vec(" .. table.concat(v, ", ") .. ")" end

---@param v clune.Vec
---@param key any
---@return any
function metatable.__index(v, key) return rawget(v, places[key]) or Vec[key] end

---@param v clune.Vec
---@param key any
---@param value any
function metatable.__newindex(v, key, value)
  if not rawget(v, places[key]) then
    check.fail("a vec of %d components has no '%s'", #v, tostring(key))
  end
  check.that(type(value) == "number", "a component", "a number", value)
  rawset(v, places[key], value * 1.0)
end

---@param other clune.Vec
---@return number
function Vec:dot(other)
  check_pair(self, other)
  local sum = self[1] * other[1]
  for k = 2, #self do
    sum = sum + self[k] * other[k]
  end
  return sum
end

---@param other clune.Vec
---@return clune.Vec
function Vec:cross(other)
  check_pair(self, other)
  if #self ~= 3 then check.fail("cross needs vecs of 3 components, got %d", #self) end
  local x, y, z = table.unpack(self)
  local u, v, w = table.unpack(other)
  return setmetatable({ y * w - z * v, z * u - x * w, x * v - y * u }, metatable)
end

---@return number
function Vec:length() return math.sqrt(Vec.dot(self, self)) end

---@return clune.Vec
function Vec:normalize() return self / Vec.length(self) end

local absolute, rounded = componentwise(math.abs), componentwise(function(a) return a // 1 end)

---@return clune.Vec
function Vec:abs() return absolute(self, self) end

---@return clune.Vec
function Vec:floor() return rounded(self, self) end

---@type fun(self: clune.Vec, other: clune.Vec|number): clune.Vec
Vec.min = componentwise(math.min)

---@type fun(self: clune.Vec, other: clune.Vec|number): clune.Vec
Vec.max = componentwise(math.max)

---A small vector, from 2 to 4 numbers, or from a row of an array, a list or a vec with as many.
---@param ... any
---@return clune.Vec
function cl.vec(...)
  local parts, count = { ... }, select("#", ...)
  local row = count == 1 and parts[1] ---@type any
  if check.is_array(row) and row.ndim == 1 and #row <= 4 then row = row:totable() end
  if type(row) == "table" then
    parts, count = row, rawlen(row)
  end
  if count < 2 or count > 4 then
    check.that(count ~= 1 or parts == row, "one argument", "a row of 2 to 4 numbers", row)
    check.fail("needs 2 to 4 components, got %d", count)
  end
  local v = {}
  for k = 1, count do
    local part = rawget(parts, k)
    check.that(type(part) == "number", "a component", "a number", part)
    v[k] = part * 1.0
  end
  return setmetatable(v, metatable)
end

return { places = places, is_vec = is_vec }
