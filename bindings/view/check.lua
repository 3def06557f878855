-- Checks on what scripts pass to the viewer. Errors name the script's line.
local system = require "clune.view.system"

local check = {}

---@param name string the function that refuses
---@param format string
---@param ... any
function check.fail(name, format, ...) system.fail(name, format:format(...)) end

---Raises "`what` must be `expected`, got ..." unless `holds`.
---@param name string
---@param holds any
---@param what string
---@param expected string
---@param value any
function check.that(name, holds, what, expected, value)
  if not holds then
    check.fail(name, "%s must be %s, got %s", what, expected, system.describe(value))
  end
end

---@param value any
---@return boolean
function check.is_finite(value) return type(value) == "number" and value - value == 0 end

---@param value any
---@return boolean
function check.is_list(value)
  if type(value) ~= "table" then return false end
  local count = 0
  for _ in pairs(value) do
    count = count + 1
    if value[count] == nil then return false end
  end
  return true
end

---Whether `value` is a list of exactly `count` finite numbers.
---@param value any
---@param count integer
---@return boolean
function check.is_numbers(value, count)
  if not check.is_list(value) or #value ~= count then return false end
  for _, number in ipairs(value) do
    if not check.is_finite(number) then return false end
  end
  return true
end

---@param value any
---@param most number
---@return integer? # the value, if it is a whole number from 1 to `most`
function check.to_count(value, most)
  local count = type(value) == "number" and math.tointeger(value)
  return count and count >= 1 and count <= most and count or nil
end

---@param name string
---@param size any
---@return integer[] # the width and the height
function check.size(name, size)
  local valid = check.is_numbers(size, 2)
  local width = valid and check.to_count(size[1], 16384)
  local height = valid and check.to_count(size[2], 16384)
  check.that(name, width and height, "the size", "{width, height}, each from 1 to 16384", size)
  return { width, height }
end

---@param ends any
---@param count integer
---@return boolean
local function are_ends(ends, count)
  if not check.is_numbers(ends, count) then return false end
  for at = 1, count, 2 do
    local span = ends[at + 1] - (ends[at] + 0.0)
    if span == 0 or not check.is_finite(span) then return false end
  end
  return true
end

---@param name string
---@param extent any
---@return number[]? # a copy
function check.extent(name, extent)
  local forms = "{xmin, xmax, ymin, ymax} with different ends"
  check.that(name, extent == nil or are_ends(extent, 4), "the extent", forms, extent)
  return extent and table.move(extent, 1, 4, 1, {})
end

---@param name string
---@param what string
---@param range any
---@return number[]? # a copy
function check.range(name, what, range)
  check.that(
    name,
    range == nil or are_ends(range, 2),
    what,
    "{low, high} with different ends",
    range
  )
  return range and { range[1], range[2] }
end

---@param name string
---@param theme any
function check.theme(name, theme)
  check.that(
    name,
    theme == nil or theme == "dark" or theme == "light",
    "the theme",
    "'dark' or 'light'",
    theme
  )
end

---Refuses unknown keys, and values whose Lua type is not among those listed for their key.
---@param name string
---@param options any
---@param types table<string, string> such as { relief = "boolean or number" }
---@return table # the options, or an empty table for nil
function check.options(name, options, types)
  local keys = {}
  for key in pairs(types) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  system.check_keys(name, options, keys)
  for key, value in pairs(options or {}) do
    check.that(
      name,
      types[key]:find(type(value)),
      ("option '%s'"):format(key),
      "a " .. types[key],
      value
    )
  end
  return options or {}
end

---What to say after "no such thing": the likely name, or else all of them.
---@param word string
---@param names string[]
---@return string
function check.suggestion(word, names)
  local nearest = system.nearest(word, names)
  if nearest then return ("did you mean '%s'?"):format(nearest) end
  return #names == 0 and "there are none" or "there are " .. table.concat(names, ", ")
end

return check
