-- The timing of a window: when to paint, a frame's dt, and what frames cost.
local cl = require "clune"

---@class clune.view.Pace
---@field period number of the screen
---@field cost number? seconds that a frame takes
---@field interval number? seconds from one frame of a running demo to the next
---@field seconds number[] taken by the first frame, and by the rest
---@field warm boolean? a frame has been drawn since the last load
---@field running boolean? the demo has run since the last frame
---@field steady boolean? and it was running at that frame too
---@field private started number?
---@field private finished number
---@field private painted number
---@field private settled boolean? `cost` is not that of a first frame
local Pace = {}
Pace.__index = Pace

local usual_dt, longest_dt = 1 / 60, 0.1

---@return clune.view.Pace
function Pace.new() return setmetatable({ period = 0, painted = 0, seconds = { 0, 0 } }, Pace) end

---@param average number?
---@param value number
---@return number
local function blend(average, value) return average and average + (value - average) / 8 or value end

---@param running boolean
---@return number # the dt of a demo that is not paused
function Pace:begin_frame(running)
  local now = cl.now()
  local interval = self.warm and self.started and now - self.started
  self.steady = interval and self.running and running or false
  self.interval = interval and self.steady and blend(self.interval, interval) or nil
  self.started, self.running = now, false
  return math.min(interval or usual_dt, longest_dt)
end

---@param running boolean
---@param first boolean
function Pace:end_frame(running, first)
  local now, part = cl.now(), first and 1 or 2
  self.cost, self.running = blend(self.settled and self.cost or nil, now - self.started), running
  self.settled, self.warm = self.warm, true
  -- A running demo is timed from frame to frame, and any other only while it draws.
  self.seconds[part] = self.seconds[part] + now - (self.steady and self.finished or self.started)
  self.finished = now
end

---Whether frames follow one another with no time to spare.
---@return boolean
function Pace:is_behind() return self.steady == true and self.interval > 1.1 * self.period end

---@return number
function Pace:paint_due() return self.painted + self.period end

---Counting from when a painting was due keeps the pace, where a late start would slow it.
---@param start number
function Pace:note_painting(start)
  local due = self:paint_due()
  self.painted = start - due < self.period and math.min(due, start) or start
end

return Pace
