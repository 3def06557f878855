-- What keys do beyond the window: printing the settings, screenshots and recording.
local cl = require "clune"
local Recorder = require "clune.view.recorder"
local system = require "clune.view.system"

local actions = {}

---@param app clune.view.App
function actions.print_settings(app)
  local text = app.session and app.session:set_options() or ""
  if text == "" then return app:say("There are no parameters") end
  io.write(text, "\n")
  io.flush()
  app:say(text)
end

---@param app clune.view.App
---@param extension string
---@return string
local function unused_name(app, extension)
  local function numbered(count) return ("%s-%03d.%s"):format(app.source.name, count, extension) end
  local count = 1
  while system.stamp(numbered(count)) do
    count = count + 1
  end
  return numbered(count)
end

---Shows and prints an error, which must not stop the demo.
---@param app clune.view.App
---@param action function
---@return boolean
local function try(app, action)
  local ok, problem = pcall(action)
  if ok then return true end
  problem = tostring(problem):match("cannot .*") or tostring(problem)
  io.stderr:write("clune view: ", problem, "\n")
  app:say(problem, 8)
  return false
end

---Saves the picture without the controls.
---@param app clune.view.App
function actions.screenshot(app)
  if not (app.session and app.stage.shown) then return app:say("There is no picture yet") end
  local path = unused_name(app, "png")
  if try(app, function() cl.save(path, app.stage:snapshot(app.session)) end) then
    app:say("Saved " .. path)
  end
end

---@param app clune.view.App
---@param recorder clune.view.Recorder?
local function set_recorder(app, recorder)
  app.recorder = recorder
  app:allow_dismissal()
end

---@param app clune.view.App
function actions.stop_recording(app)
  local recorder = app.recorder
  if not recorder then return end
  set_recorder(app, nil)
  if try(app, function() recorder:finish(app:is_running()) end) then
    app:say("Saved " .. recorder.video.path)
  end
end

---@param app clune.view.App
function actions.toggle_recording(app)
  if app.recorder then return actions.stop_recording(app) end
  if not (app.session and app.stage.shown) then return app:say("There is no picture yet") end
  try(
    app,
    function()
      set_recorder(app, Recorder.start(unused_name(app, "mp4"), app.stage:portrait(app.session)))
    end
  )
end

---@param app clune.view.App
---@param dt number? of a running demo's new frame
function actions.record(app, dt)
  local recorder = app.recorder
  ---@cast recorder -nil
  if try(app, function() recorder:add(app.stage:portrait(app.session), dt) end) then return end
  local _ <close> = recorder.video
  set_recorder(app, nil)
end

return actions
