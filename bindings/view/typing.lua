-- Typing a slider's value into the panel.

---@class clune.view.Typing
---@field param clune.view.Param
---@field text string

local typing = {}

local longest = 24

---@param app clune.view.App
---@param param clune.view.Param
function typing.begin(app, param) app.panel.typing = { param = param, text = "" } end

---A wrong value stays to be mended, unless the user has turned to something else.
---@param app clune.view.App
---@param leaving boolean?
function typing.finish(app, leaving)
  local param, text = app.panel.typing.param, app.panel.typing.text
  local value = param:accept(tonumber(text))
  if value then app:set(param, value) end
  if not value and text ~= "" then app:say(("%s must be %s"):format(param.name, param:needs())) end
  if value or leaving or text == "" then app.panel.typing = nil end
end

---@param app clune.view.App
---@param key string
function typing.key(app, key)
  local entry = app.panel.typing
  ---@cast entry -nil
  key = key:gsub("^keypad ", ""):gsub("^,$", ".")
  if key == "escape" then
    app.panel.typing = nil
  elseif key == "return" or key == "enter" or key == "tab" then
    typing.finish(app)
  elseif key == "backspace" then
    entry.text = entry.text:sub(1, -2)
  elseif key:find("^[%d.e+-]$") and #entry.text < longest then
    entry.text = entry.text .. key
  end
end

return typing
