-- Recording a window. Frames are placed by the demo's clock, so that the video runs at its rate
-- however fast the window does.
local cl = require "clune"
local Video = require "clune.view.video"
local paint = require "clune.view.paint"

---@class clune.view.Recorder
---@field video clune.view.Video
---@field private seconds number
---@field private at number when the last picture came
---@field private last string? that picture
---@field private canvas any for a window whose size has changed
local Recorder = {}
Recorder.__index = Recorder

-- Seconds of a picture in which nothing moves.
local longest_rest = 2

---@param path string
---@param canvas any with the first picture
---@return clune.view.Recorder
function Recorder.start(path, canvas)
  local bytes, width, height = canvas:bytes()
  local video = Video.open("record", path, { width, height })
  return setmetatable({ video = video, seconds = 0, at = cl.now(), last = bytes }, Recorder)
end

---@return number
function Recorder:length() return self.video.frames / self.video.rate end

---Lets the last picture stand for `dt`, or else for as long as it has been on show.
---@private
---@param dt number?
function Recorder:advance(dt)
  self.seconds = self.seconds + (dt or math.min(cl.now() - self.at, longest_rest))
  while self.video.frames < math.floor(self.seconds * self.video.rate + 0.5) do
    self.video:add(self.last)
  end
  self.at = cl.now()
end

---@param canvas any
---@param dt number? of a running demo
function Recorder:add(canvas, dt)
  self:advance(dt)
  local bytes, width, height = canvas:bytes()
  local size = self.video.size
  if width ~= size[1] or height ~= size[2] then
    local zoom = math.min(size[1] / width, size[2] / height)
    width, height = width * zoom, height * zoom
    self.canvas = self.canvas or paint.native().canvas()
    self.canvas:resize(size[1], size[2], 1)
    self.canvas:picture(canvas, (size[1] - width) / 2, (size[2] - height) / 2, width, height, true)
    bytes = self.canvas:bytes()
  end
  self.last = bytes
end

---@param running boolean
function Recorder:finish(running)
  local _ <close> = self.video
  self:advance(running and 0 or nil)
  self.video:add(self.last)
  self.video:finish()
end

return Recorder
