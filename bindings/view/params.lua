-- The kinds of parameter: how each is declared, checked, and written as text.
local check = require "clune.view.check"
local orbit = require "clune.view.orbit"
local palette = require "clune.view.palette"
local system = require "clune.view.system"

---@class clune.view.Param
---@field kind "point"|"slider"|"toggle"|"choice"|"button"|"color"|"orbit"
---@field name string
---@field default any
---@field min number
---@field max number
---@field step number?
---@field log boolean?
---@field whole boolean the slider gives Lua integers
---@field options any[]
---@field corners number[][]? the least and the greatest x and y of a point
---@field fov number of an orbit
local Param = {}
Param.__index = Param

local params = {}

---The shortest text that reads back as the same number, in any locale.
---@param number number
---@return string
function params.number_text(number)
  if math.type(number) == "integer" then return tostring(number) end
  local text
  for digits = 15, 17 do
    text = ("%." .. digits .. "g"):format(number)
    if tonumber(text) == number then break end
  end
  return (text:gsub(",", "."))
end
local number_text = params.number_text

---Rounds to the decimal place that `resolution` calls for, so that a dragged value reads well.
---@param number number
---@param resolution number
---@return number
function params.tidy(number, resolution)
  local places = -(math.log(resolution, 10) // 1)
  if not (places >= 0 and places <= 40) then return number end
  return tonumber(("%." .. math.floor(places) .. "f"):format(number)) + 0.0
end

local truth = {
  ["true"] = true,
  on = true,
  yes = true,
  ["1"] = true,
  ["false"] = false,
  off = false,
  no = false,
  ["0"] = false,
}

-- For each kind, `accept` gives a value in its stored form, or nil if the parameter cannot have it;
-- `parse` reads text into something for `accept`; `needs` describes what both take.
local kinds = { point = {}, slider = {}, toggle = {}, choice = {}, color = {}, orbit = {} }
kinds.button = kinds.toggle

---@param text string
---@return (number|false)[]
local function numbers_in(text)
  local numbers = {}
  for word in (text .. ","):gmatch("([^,]*),") do
    numbers[#numbers + 1] = tonumber(word) or false
  end
  return numbers
end

---@param numbers number[]
---@return string
function params.list_text(numbers)
  local words = {}
  for at, number in ipairs(numbers) do
    words[at] = number_text(number)
  end
  return table.concat(words, ",")
end
local list_text = params.list_text

function kinds.point.accept(param, value)
  if type(value) ~= "table" then return nil end
  local x, y = value.x or value[1], value.y or value[2]
  if not (check.is_finite(x) and check.is_finite(y)) or value[3] ~= nil then return nil end
  local place = param:confine(x, y)
  return place.x == x + 0.0 and place.y == y + 0.0 and place or nil
end

function kinds.point.parse(_, text) return numbers_in(text) end
function kinds.point.text(_, value) return list_text { value.x, value.y } end

function kinds.point.needs(param)
  local corners = param.corners
  if not corners then return "two numbers x,y" end
  return ("two numbers x,y from %s to %s"):format(list_text(corners[1]), list_text(corners[2]))
end

function kinds.color.accept(_, value)
  local parts = palette.parts(value)
  return parts and #parts == 3 and parts or nil
end

function kinds.color.parse(_, text) return text:find(",") and numbers_in(text) or text end
function kinds.color.text(_, value) return list_text(value) end
function kinds.color.needs() return "three numbers r,g,b from 0 to 1, or #rrggbb" end

function kinds.orbit.accept(param, value)
  if check.is_numbers(value, 3) or check.is_numbers(value, 6) then
    local target = value[4] and { table.unpack(value, 4) } or param.default.target
    value = { yaw = value[1], pitch = value[2], distance = value[3], target = target }
  end
  return type(value) == "table" and orbit.camera(value, param.fov) or nil
end

function kinds.orbit.parse(_, text) return numbers_in(text) end

function kinds.orbit.text(_, value)
  local target = value.target
  return list_text { value.yaw, value.pitch, value.distance, target.x, target.y, target.z }
end

function kinds.orbit.needs()
  return "yaw,pitch,distance[,x,y,z], with a pitch from -90 to 90 and a distance above 0"
end

function kinds.slider.accept(param, value)
  if not (check.is_finite(value) and value >= param.min and value <= param.max) then return nil end
  if param.whole then return math.tointeger(value) end
  return value + 0.0
end

function kinds.slider.parse(_, text) return tonumber(text) end
function kinds.slider.text(_, value) return number_text(value) end

function kinds.slider.needs(param)
  return ("a %snumber from %s to %s"):format(
    param.whole and "whole " or "",
    number_text(param.min),
    number_text(param.max)
  )
end

function kinds.toggle.accept(_, value)
  if type(value) == "boolean" then return value end
  return nil
end

function kinds.toggle.parse(_, text) return truth[text:lower()] end
function kinds.toggle.needs() return "true or false" end
function kinds.toggle.text(_, value) return tostring(value) end

function kinds.choice.accept(param, value)
  for _, option in ipairs(param.options) do
    if option == value then return option end
  end
  return nil
end

function kinds.choice.text(_, value)
  return type(value) == "number" and number_text(value) or value
end

function kinds.choice.parse(param, text)
  return kinds.choice.accept(param, text) or tonumber(text)
end

function kinds.choice.needs(param)
  local texts = {}
  for at, option in ipairs(param.options) do
    texts[at] = param:text(option)
  end
  return "one of " .. table.concat(texts, ", ")
end

---@param value any
---@return any # the value in its stored form, which for a point is a new table; nil if it is wrong
function Param:accept(value) return kinds[self.kind].accept(self, value) end

---@return string # what it takes, as in "must be ..."
function Param:needs() return kinds[self.kind].needs(self) end

---As accept, but a wrong value is an error in the name of `caller`.
---@param caller string
---@param value any
---@return any
function Param:check(caller, value)
  local accepted = self:accept(value)
  check.that(
    caller,
    accepted ~= nil,
    ("'%s'"):format(self.name),
    self:needs(),
    value
  )
  return accepted
end

---As check, but also reads the text of a --set option.
---@param caller string
---@param value any
---@return any
function Param:read(caller, value)
  local parsed = nil
  if type(value) == "string" then parsed = self:accept(kinds[self.kind].parse(self, value)) end
  if parsed ~= nil then return parsed end
  return self:check(caller, value)
end

---@param value any
---@return string # as --set takes it
function Param:text(value) return kinds[self.kind].text(self, value) end

---The place nearest to x, y that a point can have.
---@param x number
---@param y number
---@return { x: number, y: number }
function Param:confine(x, y)
  local corners = self.corners
  if corners then
    x = math.max(corners[1][1], math.min(corners[2][1], x))
    y = math.max(corners[1][2], math.min(corners[2][2], y))
  end
  return { x = x + 0.0, y = y + 0.0 }
end

---Where a slider's value lies along its track.
---@param value number
---@return number # from 0 to 1
function Param:fraction(value)
  if self.log then return math.log(value / self.min) / math.log(self.max / self.min) end
  return (value - self.min) / (self.max - self.min + 0.0)
end

---The value of a slider at a place along its track.
---@param fraction number
---@return number
function Param:value_at(fraction)
  local min, max, step = self.min, self.max, self.step
  fraction = math.max(0, math.min(1, fraction))
  local value = self.log and min * (max / min) ^ fraction or min + (max - min + 0.0) * fraction
  if step then
    local steps = math.min((value - min) / step + 0.5, (max - min) / step + 1e-9) // 1
    value = params.tidy(min + steps * step, step * 1e-6)
  elseif fraction > 0 and fraction < 1 then
    value = params.tidy(value, self.log and value / 100 or (max - min) / 500)
  else
    value = fraction == 0 and min or max
  end
  return self:accept(math.max(min, math.min(max, value)))
end

---@param value any
---@return boolean
function params.is_param(value) return getmetatable(value) == Param end

---@param kind string
---@param name any
---@param default any
---@param fields table?
---@return clune.view.Param
local function declare(kind, name, default, fields)
  local caller = "view." .. kind
  check.that(
    caller,
    type(name) == "string" and name:find("^[^=%c]+$"),
    "the name",
    "a string without '='",
    name
  )
  local param = setmetatable(fields or {}, Param)
  param.kind, param.name = kind, name
  param.default = param:check(caller, default)
  return param
end

---@param name string
---@param place number[]?
---@param options table?
function params.point(name, place, options)
  local caller = "view.point"
  options = check.options(caller, options, { min = "table", max = "table" })
  for key, corner in pairs(options) do
    check.that(caller, check.is_numbers(corner, 2), key, "{x, y}", corner)
  end
  local min = options.min or { -math.huge, -math.huge }
  local max = options.max or { math.huge, math.huge }
  if min[1] > max[1] or min[2] > max[2] then
    check.fail(caller, "min must not exceed max, got %s and %s", list_text(min), list_text(max))
  end
  local fields = { corners = next(options) and { { min[1], min[2] }, { max[1], max[2] } } }
  return declare("point", name, place == nil and Param.confine(fields, 0, 0) or place, fields)
end

---@param name string
---@param color number[]|string|nil
function params.color(name, color)
  return declare("color", name, color == nil and { 1, 1, 1 } or color)
end

local orbit_options =
  { distance = "number", target = "table", yaw = "number", pitch = "number", fov = "number" }

---@param name string
---@param options table?
function params.orbit(name, options)
  local caller = "view.orbit"
  options = check.options(caller, options, orbit_options)
  local fov = options.fov or 45
  check.that(caller, fov > 0 and fov < 180, "the fov", "between 0 and 180 degrees", fov)
  local pose = { yaw = 0, pitch = 20, distance = 5, target = { 0, 0, 0 } }
  local needs =
    { yaw = "finite", pitch = "from -90 to 90", distance = "above 0", target = "{x, y, z}" }
  for key, wanted in pairs(needs) do
    pose[key] = options[key] or pose[key]
    check.that(caller, orbit.camera(pose, fov), "the " .. key, wanted, pose[key])
  end
  return declare("orbit", name, pose, { fov = fov + 0.0 })
end

local slider_options = { min = "number", max = "number", step = "number", log = "boolean" }

---@param name string
---@param value number
---@param options table?
function params.slider(name, value, options)
  local caller = "view.slider"
  options = check.options(caller, options, slider_options)
  check.that(caller, check.is_finite(value), "the value", "a finite number", value)
  local min = options.min or (options.log and value / 100 or math.min(0, 2 * value))
  local max = options.max or (options.log and value * 100 or math.max(min + 1, 1, 2 * value))
  local step = options.step
  if not (check.is_finite(max - min + 0.0) and min < max) then
    check.fail(caller, "min must be finite and below max, got %s and %s", min, max)
  end
  check.that(caller, not options.log or min > 0, "the min of a log slider", "above 0", min)
  check.that(
    caller,
    not step or (step > 0 and step <= max - min),
    "the step",
    "above 0 and at most max - min",
    step
  )
  local whole = math.type(step or 0.5) == "integer" and math.tointeger(min) and math.tointeger(max)
  return declare(
    "slider",
    name,
    value,
    { min = min, max = max, step = step, log = options.log, whole = not not whole }
  )
end

---@param name string
---@param on boolean?
function params.toggle(name, on) return declare("toggle", name, on or false) end

---@param name string
---@param options (string|number)[]
function params.choice(name, options)
  local caller = "view.choice"
  check.that(caller, check.is_list(options) and #options > 0, "the options", "a list", options)
  for _, option in ipairs(options) do
    if type(option) ~= "string" and not check.is_finite(option) then
      check.fail(caller, "an option must be a string or a number, got %s", system.describe(option))
    end
  end
  return declare("choice", name, options[1], { options = table.move(options, 1, #options, 1, {}) })
end

---@param name string
function params.button(name) return declare("button", name, false) end

return params
