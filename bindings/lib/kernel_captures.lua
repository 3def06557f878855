-- What a Lua kernel reaches outside itself. Translation notes the way to each value and its type.
-- A call follows the ways again, and can use the translation if it finds the same types.

local cl = require "clune"
local check = require "lib.check"
local internal = require "clune.internal"
local vec = require "lib.vec"

---@alias clune.kernel.Way "root"|"upvalue"|"field"|"length"|"list"|"width"|"seed"

---@class clune.kernel.Capture
---@field place integer in the list
---@field parent integer
---@field way clune.kernel.Way
---@field key any
---@field kind string
---@field detail any what else must stay the same
---@field dtype? clune.Dtype of an array
---@field ndim? integer
---@field is_written? boolean

---@class clune.kernel.Captures
---@field list clune.kernel.Capture[]
---@field found table<any, any> the values during translation; the roots are at 0

local captures = {}

local dumps = setmetatable({}, { __mode = "k" })
local standard_names = { [assert] = "assert", [error] = "error" }
for name, value in next, math do
  if type(value) == "function" then standard_names[value] = "math." .. name end
end

---@param f function
---@return string? # nothing for a C function
function captures.dump(f)
  if not dumps[f] and internal.is_lua_function(f) then dumps[f] = string.dump(f) end
  return dumps[f]
end

---An array that is reached twice is one argument, so that an item reads what it has stored.
---@param value any
---@param found table gains the place of an array, under the array itself
---@param place integer
---@return string kind
---@return any detail
local function classify(value, found, place)
  local kind = type(value)
  if kind == "number" then return math.type(value) == "integer" and "int" or "real" end
  if kind == "boolean" then return "bool" end
  if kind == "string" then return kind, value end
  if kind == "table" and vec.is_vec(value) then return "vec", #value end
  if kind == "function" then
    local dump = captures.dump(value)
    if dump then return kind, dump end
    return "builtin", standard_names[value] or internal.name_of(value)
  end
  if internal.is_array(value) then
    if found[value] then return "again", found[value] end
    found[value] = place
    return "array", value.dtype .. value.ndim
  end
  return kind == "userdata" and getmetatable(value) == "clune.generator" and "generator" or kind
end

---@param list table
---@return clune.Array?
local function list_to_array(list)
  local dtype = "int64"
  for k = 1, #list do
    if type(list[k]) ~= "number" then return nil end
    if math.type(list[k]) == "float" then dtype = check.default_float() end
  end
  return cl.array(table.move(list, 1, #list, 1, {}), dtype)
end

---@param from any
---@param key any
---@return any
local function field(from, key) return from[key] end

---@type table<clune.kernel.Way, fun(from: any, key: any): any>
local ways = {
  root = field,
  field = field,
  upvalue = internal.upvalue,
  length = function(from) return #from end,
  list = list_to_array,
  width = function(from) return tostring(from.shape[from.ndim]) end,
  seed = function(from) return from end,
}

---@param roots function[]
---@return clune.kernel.Captures
function captures.start(roots) return { list = {}, found = { [0] = roots } } end

---@param all clune.kernel.Captures
---@param parent clune.kernel.Capture?
---@param way clune.kernel.Way
---@param key any
---@return clune.kernel.Capture
function captures.reach(all, parent, way, key)
  local from = parent and parent.place or 0
  for _, known in ipairs(all.list) do
    if known.parent == from and known.way == way and known.key == key then return known end
  end
  local value, place = ways[way](all.found[from], key), #all.list + 1
  local kind, detail = classify(value, all.found, place)
  local capture = { place = place, parent = from, way = way, key = key, kind = kind }
  capture.detail = detail
  if kind == "array" then capture.dtype, capture.ndim = value.dtype, value.ndim end
  all.list[place], all.found[place] = capture, value
  return capture
end

---@param list clune.kernel.Capture[]
---@param roots function[]
---@return any[]? # the values, unless one has another type now
function captures.follow(list, roots)
  local found = { [0] = roots }
  for place = 1, #list do
    local capture = list[place]
    local value = ways[capture.way](found[capture.parent], capture.key)
    local kind, detail = classify(value, found, place)
    if kind ~= capture.kind or detail ~= capture.detail then return nil end
    found[place] = value
  end
  return found
end

return captures
