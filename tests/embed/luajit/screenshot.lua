-- Stands in for the main.lua of the LÖVE example, now example.lua: holds the mouse down at a quarter
-- of the window for 40 pictures, and saves what the window shows.
local love = require "love"
require "example"

function love.mouse.isDown() return true end
function love.mouse.getPosition() return love.graphics.getWidth() / 4, love.graphics.getHeight() / 2 end

function love.errorhandler(cause)
  io.stderr:write(debug.traceback(cause), "\n")
  os.exit(1)
end

local images, pictures = debug.getregistry().Image, 0
local replace, printf = images.replacePixels, love.graphics.printf

function love.graphics.printf(text, ...)
  assert(text[2]:find "frames a second", text[2])
  printf(text, ...)
end

function images.replacePixels(...)
  replace(...)
  pictures = pictures + 1
  if pictures ~= 40 then return end
  love.graphics.captureScreenshot(function(shot)
    local file = assert(io.open(os.getenv "SCREENSHOT", "wb"))
    assert(file:write(shot:encode("png"):getString()))
    assert(file:close())
    love.event.quit()
  end)
end
