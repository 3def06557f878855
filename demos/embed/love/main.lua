-- A LÖVE game that draws a clune simulation into a texture, and never waits for the device.
-- The mouse drops stones, and R loads ripples.lua again.
--
--   LUA_PATH='build/luajit/?.lua;;' love demos/embed/love

local host, love = require "clune.host", require "love"

local width, height = 384, 256
local FRAMES_IN_FLIGHT = 2

local script ---@type clune.host.Script
local fetches = {} ---@type clune.host.Fetch[] the oldest first
local pixels, texture
local trouble ---@type string?

local function request_picture()
  local x, y = love.mouse.getPosition()
  local across, down = x / love.graphics.getWidth(), y / love.graphics.getHeight()
  local picture = script:call("step", love.mouse.isDown(1), across, down)
  fetches[#fetches + 1] = picture:fetch()
  picture:free()
end

---A mistake in the script is shown, and the game goes on.
---@param action function
---@param ... any
local function try(action, ...)
  local succeeded, cause = pcall(action, ...)
  trouble = not succeeded and cause or nil
end

local function load_script()
  try(script.load, script, love.filesystem.read "ripples.lua", "ripples.lua")
end

function love.load()
  pixels = love.image.newImageData(width, height)
  texture = love.graphics.newImage(pixels)
  script = host.new { restricted = true, time_limit = 30, memory_limit = 256e6, print = print }
  script:set("width", width)
  script:set("height", height)
  load_script()
  if not trouble then try(request_picture) end -- builds the kernels before the first frame
end

function love.update()
  if fetches[1] and fetches[1]:ready() then
    table.remove(fetches, 1):get(pixels:getFFIPointer(), pixels:getSize())
    texture:replacePixels(pixels)
  end
  if #fetches < FRAMES_IN_FLIGHT and not trouble then try(request_picture) end
end

function love.draw()
  local window_width, window_height = love.graphics.getDimensions()
  love.graphics.draw(texture, 0, 0, 0, window_width / width, window_height / height)
  local text = trouble or love.timer.getFPS() .. " frames a second"
  love.graphics.printf({ { 0, 0, 0 }, text }, 8, 8, window_width - 16)
end

---@param key string
function love.keypressed(key)
  if key == "r" then load_script() end
  if key == "escape" then love.event.quit() end
end
