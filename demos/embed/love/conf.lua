local love = require "love"

---@param settings table
function love.conf(settings)
  settings.window.title = "Ripples: click to drop a stone"
  settings.window.width, settings.window.height = 768, 512
  settings.modules.audio, settings.modules.sound = false, false
end
