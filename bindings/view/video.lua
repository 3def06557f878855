-- A video file that ffmpeg encodes as its frames come. The file is replaced whole, or not at all.
local check = require "clune.view.check"
local system = require "clune.view.system"

---@class clune.view.Video
---@field path string
---@field rate integer frames a second
---@field size integer[]
---@field frames integer
---@field private caller string
---@field private target string where the path's links lead
---@field private temporary string
---@field private encoder any
local Video = {}
Video.__index = Video

-- Players want even sides.
local even = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p "

-- A GIF counts in hundredths of a second, and browsers slow down a frame of only one.
local formats = {
  mp4 = { rate = 60, words = even .. "-crf 18 -preset veryfast -movflags +faststart" },
  webm = { rate = 60, words = even .. "-crf 28 -b:v 0 -deadline realtime -cpu-used 6" },
  gif = {
    rate = 50,
    words = "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=4",
    -- One palette for all frames has ffmpeg hold them all.
    long = "-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1",
  },
}

local command =
  "ffmpeg -loglevel error -y -f rawvideo -pix_fmt rgb0 -s %dx%d -framerate %d -i pipe:0 %s -f %s"

local most_held_bytes = 1 << 29

---@param path string
---@return string
local function extension_of(path) return (path:match("%.(%w+)$") or ""):lower() end

---@param path string
---@return integer? # its frames a second, if the name is that of a video
function Video.rate_of(path) return (formats[extension_of(path)] or {}).rate end

---@private
---@param format string
---@param ... any
function Video:fail(format, ...)
  check.fail(self.caller, "cannot record '%s': " .. format, self.path, ...)
end

---@param caller string
---@param path string
---@param size integer[]
---@param frames integer? how many will come, if that is known
---@return clune.view.Video
function Video.open(caller, path, size, frames)
  local name = extension_of(path)
  local format = formats[name]
  local self = setmetatable(
    { caller = caller, path = path, rate = format.rate, size = size, frames = 0 },
    Video
  )
  local target, is_regular, refusal = system.resolve(path)
  if target and (refusal or not is_regular) then
    self:fail("%s", refusal or "it is not a regular file")
  end
  self.target = target or path
  self.temporary = ("%s.%d.tmp"):format(self.target, system.process_id)
  local is_long = not frames or 4.0 * frames * size[1] * size[2] > most_held_bytes
  local line = command:format(
    size[1],
    size[2],
    self.rate,
    is_long and format.long or format.words,
    name
  )
  local words = {}
  for word in line:gmatch("%S+") do
    words[#words + 1] = word
  end
  -- With the prefix, no name can pass for an option or an address.
  words[#words + 1] = "file:" .. self.temporary
  local encoder, cause, is_missing = system.spawn(words)
  if not encoder then
    self:fail("%s", is_missing and "ffmpeg is not on the PATH: install the package ffmpeg" or cause)
  end
  self.encoder = encoder
  return self
end

---@private
---@return string? # what went wrong
function Video:stop_encoder()
  local encoder <close> = self.encoder
  self.encoder = nil
  local log, failure = encoder:finish()
  -- ffmpeg reports some failed writes in words alone.
  return log:match("[^\n]*No space left[^\n]*") or log:match("[^\n]+") or failure
end

---@private
---@param problem string?
function Video:give_up(problem)
  os.remove(self.temporary)
  self:fail("ffmpeg: %s", ((problem or "it stopped reading"):gsub("file:.-%.tmp: ", "")))
end

---@param bytes string RGBA rows of the video's size
function Video:add(bytes)
  if not self.encoder:feed(bytes) then self:give_up(self:stop_encoder()) end
  self.frames = self.frames + 1
end

function Video:finish()
  local problem = self:stop_encoder()
  if problem then self:give_up(problem) end
  local renamed, cause = os.rename(self.temporary, self.target)
  if renamed then return end
  os.remove(self.temporary)
  self:fail("%s", cause)
end

---One that was not finished leaves nothing.
function Video:__close()
  if not self.encoder then return end
  self:stop_encoder()
  os.remove(self.temporary)
end

return Video
