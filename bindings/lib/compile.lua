-- Compiled steps: matches a call's arguments with those of earlier calls, and rebuilds the results.

---@class clune.Context
local cl = require "clune"
local internal = require "clune.internal"

local is_array, replay = internal.is_array, internal.replay
local MOST_RECORDS, MOST_DEPTH = 32, 64

---What a value looks like with its arrays left out. A plain value has only `value`.
---@class clune.compile.Pattern
---@field value? any
---@field array? integer its place in the list of arrays
---@field fields? table<any, clune.compile.Pattern>
---@field count? integer of the fields
---@field blank? table an empty one with the same metatable

---@class clune.compile.Entry
---@field arguments clune.compile.Pattern
---@field results clune.compile.Pattern
---@field record userdata

---@param value any
---@param arrays clune.Array[] gains those of the value
---@param depth integer
---@return clune.compile.Pattern
local function pattern_of(value, arrays, depth)
  if is_array(value) then
    arrays[#arrays + 1] = value
    return { array = #arrays }
  end
  if type(value) ~= "table" then return { value = value } end
  if depth > MOST_DEPTH then
    internal.refuse_compile "a table among the arguments or results contains itself, or is too deep"
  end
  local pattern = { fields = {}, count = 0, blank = internal.table_like(value) }
  for key, field in next, value do
    pattern.fields[key] = pattern_of(field, arrays, depth + 1)
    pattern.count = pattern.count + 1
  end
  return pattern
end

---1 and 1.0 give different dtypes, and 0.0 and -0.0 different quotients. Any NaN is like another.
---@param a any
---@param b any
---@return boolean
local function are_same(a, b)
  if type(a) ~= "number" or type(b) ~= "number" then return rawequal(a, b) end
  if a ~= b then return a ~= a and b ~= b end
  return math.type(a) == math.type(b) and (a ~= 0 or 1 / a == 1 / b)
end

---@param pattern clune.compile.Pattern
---@param value any
---@param arrays clune.Array[] gains those of the value, in the pattern's order
---@return boolean
local function matches(pattern, value, arrays)
  local fields = pattern.fields
  if pattern.array then
    arrays[pattern.array] = value
    return is_array(value)
  end
  if not fields then return are_same(pattern.value, value) end
  if type(value) ~= "table" then return false end
  if getmetatable(value) ~= getmetatable(pattern.blank) then return false end
  local count = 0
  for key, field in next, value do
    if not (fields[key] and matches(fields[key], field, arrays)) then return false end
    count = count + 1
  end
  return count == pattern.count
end

---@param pattern clune.compile.Pattern
---@param arrays clune.Array[]
---@return any
local function build(pattern, arrays)
  if pattern.array then return arrays[pattern.array] end
  if not pattern.fields then return pattern.value end
  local value = getmetatable(pattern.blank) and internal.table_like(pattern.blank) or {}
  for key, field in next, pattern.fields do
    rawset(value, key, build(field, arrays))
  end
  return value
end

---A replay could not repeat such a change.
---@param pattern clune.compile.Pattern
---@param arguments table
---@param stand_ins clune.Array[]
local function check_unchanged(pattern, arguments, stand_ins)
  local arrays = {}
  local same = matches(pattern, arguments, arrays)
  for k, array in ipairs(stand_ins) do
    same = same and rawequal(array, arrays[k])
  end
  if same then return end
  internal.refuse_compile(
    "the function changed a table that it was given; return the new values, or use assign"
  )
end

---@param f function
---@param arguments table
---@param holder userdata?
---@return clune.compile.Entry, table results
local function record_call(f, arguments, holder)
  local arrays, results, result_pattern = {}, {}, {}
  local pattern = pattern_of(arguments, arrays, 0)
  local record = internal.trace(arrays, function(stand_ins)
    local given, result_arrays = build(pattern, stand_ins), {}
    results = table.pack(f(table.unpack(given, 1, given.n)))
    check_unchanged(pattern, given, stand_ins)
    result_pattern = pattern_of(results, result_arrays, 0)
    return result_arrays
  end, holder)
  return { arguments = pattern, results = result_pattern, record = record }, results
end

---@param entries clune.compile.Entry[] the latest used first
---@param arguments table
---@return table? results
local function replay_call(entries, arguments)
  for place, entry in ipairs(entries) do
    local arrays = {}
    local results = matches(entry.arguments, arguments, arrays) and replay(entry.record, arrays)
    if results then
      if place > 1 then table.insert(entries, 1, table.remove(entries, place)) end
      return build(entry.results, results)
    end
  end
end

---A function that does what `f` does. Its first call records the device work, and later calls with
---arrays of the same shapes and with the same plain values replay that, running none of `f`'s Lua.
---@param f function
---@return function
function cl.compile(f)
  local entries, holder = {}, internal.hold_context()
  return function(...)
    if internal.is_capturing() then return f(...) end
    local arguments = table.pack(...)
    local results = replay_call(entries, arguments)
    if not results then
      local entry
      entry, results = record_call(f, arguments, holder)
      table.insert(entries, 1, entry)
      local dropped = entries[MOST_RECORDS + 1] and table.remove(entries)
      if dropped then
        local _ <close> = dropped.record
      end
    end
    return table.unpack(results, 1, results.n)
  end
end
