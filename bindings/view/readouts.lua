-- What frame:track and frame:text keep. An array's value is fetched, and taken in once it has come.
local check = require "clune.view.check"
local paint = require "clune.view.paint"
local system = require "clune.view.system"

---@class clune.view.Readout
---@field name string
---@field samples number[]? of a track: the latest, oldest first
---@field text string
---@field coming table[] values on their way, oldest first
---@field frame integer the last in which it was given

---@class clune.view.Readouts
---@field [integer] clune.view.Readout in the order of their first use
---@field private frame integer
---@field private outdated boolean? those that the next frame does not give are to go
local Readouts = { most_samples = 600 }
Readouts.__index = Readouts

local most_names, most_coming, longest_text = 32, 16, 200

---@return clune.view.Readouts
function Readouts.new() return setmetatable({ frame = 0 }, Readouts) end

---@private
---@param caller string
---@param name any
---@param tracked boolean
---@return clune.view.Readout
function Readouts:named(caller, name, tracked)
  check.that(caller, type(name) == "string", "the name", "a string", name)
  local oldest = 1
  for at, readout in ipairs(self) do
    if readout.name == name and (readout.samples ~= nil) == tracked then
      return readout --[[@as clune.view.Readout]]
    end
    if readout.frame < self[oldest].frame then oldest = at end
  end
  if #self == most_names and table.remove(self, oldest).frame == self.frame then
    check.fail(caller, "a frame has at most %d tracks and texts", most_names)
  end
  local new = { name = name, samples = tracked and {} or nil, text = "", coming = {}, frame = 0 }
  self[#self + 1] = new
  return new
end

---@param readout clune.view.Readout
---@param value number|boolean|string
local function accept(readout, value)
  local samples = readout.samples
  readout.text = type(value) == "string" and value:sub(1, longest_text) or paint.number(value, 6)
  if not samples then return end
  if #samples == Readouts.most_samples then table.remove(samples, 1) end
  samples[#samples + 1] = tonumber(value) or value and 1 or 0
end

---@param readout clune.view.Readout
local function take_in(readout)
  local coming = readout.coming
  while coming[1] and (not coming[1].fetch or coming[1].fetch:ready()) do
    local next_one = table.remove(coming, 1)
    local value = next_one.value
    if next_one.fetch then value = string.unpack(next_one.format, next_one.fetch:get()) end
    if next_one.format == "B" then value = value ~= 0 end
    accept(readout, value)
  end
end

local formats = { bool = "B", float32 = "f", float64 = "d", int64 = "i8" }

---@param array any
---@return table
local function begin_fetch(array)
  local dtype = formats[array.dtype] and array.dtype
    or array.dtype:find("float") and "float32"
    or "int64"
  local value <close> = array:astype(dtype)
  return { fetch = value:fetch(), format = formats[dtype] }
end

---@param caller string
---@param name any
---@param value any
---@param tracked boolean
function Readouts:add(caller, name, value, tracked)
  local is_array = system.is_array(value)
  local fits = is_array and value.size == 1 and not value.dtype:find("^complex")
    or type(value) == "number"
    or type(value) == "boolean"
    or type(value) == "string" and not tracked
  local forms = (tracked and "" or "a string, ") .. "a number or a real array of one element"
  check.that(caller, fits, "the value", forms, value)
  local readout = self:named(caller, name, tracked)
  readout.frame = self.frame
  take_in(readout)
  -- A device that is this far behind loses a sample, rather than be waited for.
  if #readout.coming == most_coming then return end
  readout.coming[#readout.coming + 1] = is_array and begin_fetch(value) or { value = value }
end

---Takes in what has come. It never waits.
function Readouts:update()
  for _, readout in ipairs(self) do
    take_in(readout --[[@as clune.view.Readout]])
  end
end

function Readouts:outdate() self.outdated = true end

function Readouts:end_frame()
  for at = self.outdated and #self or 0, 1, -1 do
    if self[at].frame < self.frame then table.remove(self, at) end
  end
  self.frame, self.outdated = self.frame + 1, false
end

return Readouts
