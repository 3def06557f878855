-- A demo in a window: the loop that takes events, reloads files, draws frames and shows them.
local cl = require "clune"
local Panel = require "clune.view.panel"
local Session = require "clune.view.session"
local Stage = require "clune.view.stage"
local check = require "clune.view.check"
local failure = require "clune.view.failure"
local input = require "clune.view.input"
local overlays = require "clune.view.overlays"
local paint = require "clune.view.paint"
local system = require "clune.view.system"

---@class clune.view.App
---@field window any
---@field canvas any
---@field source clune.view.Source
---@field options table
---@field session clune.view.Session? nil until the demo has loaded once
---@field stage clune.view.Stage
---@field panel clune.view.Panel
---@field mouse { x: number?, y: number? } in points; empty while it is outside the window
---@field pointer number[]? where the demo last had the mouse
---@field grab table? what has the mouse
---@field clicked table<string, true> buttons, since the last frame, so that one sees a quick click
---@field wheel number steps since the last frame, for a demo that has the wheel
---@field held table<string, true>
---@field tapped table<string, true> the same for keys
---@field paused boolean?
---@field stepping boolean?
---@field panel_hidden boolean?
---@field help boolean?
---@field closed boolean?
---@field stale boolean? the demo must draw again
---@field report table? the error on show
---@field unloaded boolean? the files do not load, so only an edit can help
---@field note { text: string, expires: number }?
---@field frames integer
---@field seconds number[] taken by the first frame, and by the rest
---@field private exposed boolean? the window must be painted again
---@field private warm boolean? a frame has been drawn since the last load
---@field private times table
---@field private size table the window's pixels and scale, and the panel's width
local App = {}
App.__index = App

local poll_interval, note_seconds, longest_dt = 0.25, 2.5, 0.1

---@param source clune.view.Source
---@param options table
---@return clune.view.App
function App.open(source, options)
  local native = paint.native()
  local app = setmetatable({
    source = source,
    options = options,
    canvas = native.canvas(),
    stage = Stage.new(),
    panel = Panel.new(),
    mouse = {},
    clicked = {},
    wheel = 0,
    held = {},
    tapped = {},
    frames = 0,
    seconds = { 0, 0 },
    times = { poll = 0, painted = 0 },
    size = {},
  }, App)
  local window, problem, no_display = native.open()
  if not window then
    check.fail(
      "view",
      "%s%s",
      problem,
      no_display and "; save the picture with --out FILE.png, or a script's option out" or ""
    )
  end
  app.window = window
  local ok, cause = pcall(app.load, app)
  if not ok then
    app:close()
    error(cause, 0)
  end
  return app
end

function App:close() local _ <close> = self.window end
App.__close = App.close

---@return string
function App:title() return self.session and self.session.demo.title or self.source.name end

---@param text string
function App:say(text)
  self.note, self.exposed = { text = text, expires = cl.now() + note_seconds }, true
end

---Runs the demo's code. Its error goes on show, unless nobody is there to mend it.
---@private
---@param action function
---@return boolean
function App:attempt(action)
  local problem = failure.of(action)
  self.exposed = true
  if not problem then return true end
  local demo = self.session and not self.unloaded and self.session.demo
  if demo and not problem.message:find(":%d+:") then
    local draw = debug.getinfo(demo.draw, "S")
    problem.message = ("%s:%d: %s"):format(draw.short_src, draw.linedefined, problem.message)
  end
  local text = failure.text(problem)
  if failure.is_interrupt(problem) then error(problem.message, 0) end
  if self.options.frames then error(text, 0) end
  if not (self.report and self.report.text == text) then
    io.stderr:write("clune view: ", text, "\n")
  end

  local path, line = failure.place(problem, self.source.stamps)
  local name = (path or self.source.path or self:title()):match("[^/]*$")
  self.report = {
    text = text,
    line = line,
    excerpt = path and line and failure.excerpt(path, line) or {},
    heading = line and ("Error in %s, line %d"):format(name, line) or "Error in " .. name,
    advice = self.source.path
        and "Save the file to try again. Parameters, state and buffers are kept."
      or "Change a parameter, or press R, to try again.",
  }
  return false
end

---Runs the demo's file, at the start or after an edit.
function App:load()
  local demo
  self.window:notice(("Loading %s and building its kernels"):format(self.source.name), 0.3)
  self.unloaded, self.warm, self.grab = true, false, nil
  if not self:attempt(function() demo = self.source:load() end) then return end
  self.unloaded, self.stale = false, true
  local before = self.session and self.session.demo.size
  if self.session then
    self.session:replace(demo)
    self.panel.targets = {} -- a click may come before the new widgets are drawn
  else
    self.session = Session.new(demo, self.options)
    self.panel_hidden = demo.panel == false
  end
  local size = self.options.size or demo.size
  if before and (self.options.size or before[1] == size[1] and before[2] == size[2]) then
    self.window:configure(self:title())
  else
    self.window:configure(
      self:title(),
      size[1] + (self.panel_hidden and 0 or Panel.width),
      size[2] + overlays.status_height
    )
  end
  self.size = {}
end

---Follows the window's size: the picture gets what the panel and the status line leave.
---@private
function App:layout()
  local pixels_wide, pixels_high, scale, refresh_rate = self.window:describe()
  local width, height =
    pixels_wide / scale, math.max(1, pixels_high / scale - overlays.status_height)
  local panel_width = self.session and not self.panel_hidden and width > Panel.width and Panel.width
    or 0
  local size = self.size
  self.times.period = 1 / refresh_rate
  if
    size[1] == pixels_wide
    and size[2] == pixels_high
    and size[3] == scale
    and size[4] == panel_width
  then
    return
  end
  self.size = { pixels_wide, pixels_high, scale, panel_width }
  self.canvas:resize(pixels_wide, pixels_high, scale)
  self.panel.rect = { x = width - panel_width, y = 0, width = panel_width, height = height }
  if self.session then self.session:resize({ width - panel_width, height }, scale) end
  self.stale, self.exposed = true, true
end

---@param param clune.view.Param
---@param value any
function App:set(param, value)
  local values = self.session.params
  local old = param:accept(values[param.name])
  if old ~= nil and param:text(old) == param:text(value) then return end
  values[param.name], self.stale = value, true
end

---@param method string of the camera
---@param ... number
function App:move_camera(method, ...)
  local session = self.session
  if not session then return end
  session.camera[method](session.camera, ...)
  if session.reads.extent then self.stale = true end
end

---@param name "mouse"|"keys"
function App:input_changed(name)
  local ignored = self.report
    or self.paused and name == "mouse" and not (self.grab and self.grab.for_demo)
  if self.session and self.session.reads[name] and not ignored then self.stale = true end
end

function App:reset()
  if not self.session then return end
  self.session:reset()
  self.stale = true
end

function App:print_params()
  local text = self.session and self.session:set_options() or ""
  if text == "" then return self:say("There are no parameters") end
  io.write(text, "\n")
  io.flush()
  self:say(text)
end

---Saves the picture without the controls, under a name that is not taken.
function App:screenshot()
  if not (self.session and self.stage.shown) then return self:say("There is no picture yet") end
  local function numbered(count) return ("%s-%03d.png"):format(self.source.name, count) end
  local count = 1
  while system.stamp(numbered(count)) do
    count = count + 1
  end
  local path = numbered(count)
  local ok, problem = pcall(function() cl.save(path, self.stage:snapshot(self.session)) end)
  self:say(ok and "Saved " .. path or tostring(problem))
end

---@private
---@return boolean
function App:is_running()
  local session = self.session
  if not session or self.report or self.paused then return false end
  return session.demo.animate == true or self.options.frames ~= nil
end

---@private
---@return boolean
function App:wants_frame()
  if not self.session or self.unloaded then return false end
  return self.stale or self.stepping or self:is_running()
end

---@private
function App:pass_inputs()
  local session = self.session
  ---@cast session -nil
  local button, clicked = self.grab and self.grab.for_demo and self.grab.button, self.clicked
  session.mouse = {
    down = button == "left" or clicked.left,
    right = button == "right" or clicked.right,
    wheel = self.wheel,
  }
  if self.pointer then
    session.mouse.x, session.mouse.y = session.camera:to_world(table.unpack(self.pointer))
  end
  session.keys = self.tapped
  -- A press that was over before this frame is down in it, and up in the next.
  if next(clicked) and not button then self:input_changed("mouse") end
  for key in pairs(self.tapped) do
    if not self.held[key] then self:input_changed("keys") end
  end
  for key in pairs(self.held) do
    session.keys[key] = true
  end
  self.clicked, self.wheel, self.tapped = {}, 0, {}
end

---@param average number?
---@param value number
---@return number
local function blend(average, value) return average and average + (value - average) / 8 or value end

---@private
function App:draw_frame()
  local session, times, start = self.session, self.times, cl.now()
  ---@cast session -nil
  local interval = times.frame and self.warm and start - times.frame
  local dt = self.stepping and Session.usual_dt
    or self.paused and 0.0
    or math.min(interval or Session.usual_dt, longest_dt)
  if self.warm then
    self.window:notice("Working", 1 + 2 * (times.cost or 0))
  else
    self.window:notice("Building kernels for the first frame", 0.3)
  end
  local steady = interval and times.running and self:is_running()
  times.interval = steady and blend(times.interval, start - times.frame) or nil
  self.stale, self.stepping, times.frame, times.running = false, false, start, false
  self:pass_inputs()
  local drawn = self:attempt(function()
    self.source:watching(function() session:step(dt) end)
    self.stage:fetch(session)
  end)
  if not drawn then return end

  local cost = cl.now() - start
  times.cost, times.running = blend(times.settled and times.cost or nil, cost), self:is_running()
  times.settled, self.warm, self.report = self.warm, true, nil
  self.frames = self.frames + 1
  -- A running demo is timed from frame to frame, and any other only while it draws.
  local part = math.min(self.frames, 2)
  self.seconds[part] = self.seconds[part] + (steady and cl.now() - times.finished or cost)
  times.finished = cl.now()
  if self.frames == self.options.frames then self.closed = true end
end

---The place under the mouse, and the array's value there.
---@private
---@return string?
function App:probe()
  local session, mouse, shown = self.session, self.mouse, self.stage.shown
  if not (session and shown and paint.contains(session.camera.area, mouse.x, mouse.y)) then
    return nil
  end
  local x, y = session.camera:to_world(mouse.x, mouse.y)
  local x_step, y_step = session.camera:resolution()
  local place = ("x %s  y %s"):format(paint.coordinate(x, x_step), paint.coordinate(y, y_step))
  local column, row = session:cell_at(x, y)
  if self.report or column < 1 or column > shown.columns or row < 1 or row > shown.rows then
    return place
  end
  local index = shown.kind == "plot" and { column } or { row, column }
  -- The demo may have freed its array since.
  local ok, value = pcall(function()
    local found = shown.values[index]
    return shown.kind == "image" and found:totable() or { found }
  end)
  if not ok then return place end
  for at, part in ipairs(value) do
    value[at] = paint.number(part, #value > 1 and 3 or 6)
  end
  return ("%s  [%s] = %s"):format(place, table.concat(index, ", "), table.concat(value, " "))
end

---@private
function App:paint()
  local canvas, session, panel, times = self.canvas, self.session, self.panel, self.times
  local area = { x = 0, y = 0, width = panel.rect.x, height = panel.rect.height }
  paint.box(canvas, area, paint.colors.stage)
  if session and not self.report then
    self:attempt(function()
      self.stage:fetch(session)
      if panel.rect.width > 0 then panel:fetch(session) end
    end)
  end
  if session then
    local grab = self.grab or {}
    self.stage:draw(canvas, session)
    Stage.draw_handles(
      canvas,
      session,
      grab.param or not self.grab and input.handle_near(self) or nil
    )
    if panel.rect.width > 0 then
      local mouse = self.grab and { held = grab.target } or { x = self.mouse.x, y = self.mouse.y }
      panel:draw(canvas, session, self:title(), self.stage.shown, mouse)
    end
  end
  paint.clip(canvas, area)
  if self.report then overlays.error(canvas, area, self.report) end
  if self.note then overlays.note(canvas, area, self.note.text) end
  canvas:clip()
  local width = area.width + panel.rect.width
  if self.help then
    overlays.help(canvas, { x = 0, y = 0, width = width, height = area.height }, input.commands)
  end
  overlays.status(
    canvas,
    { x = 0, y = area.height, width = width, height = overlays.status_height },
    {
      probe = self:probe(),
      paused = self.paused == true,
      seconds = times.cost,
      rate = self:is_running() and times.interval and 1 / times.interval or nil,
      bytes = (session and session.demo.context or cl).stats().bytes_live,
    }
  )
  self.window:present(canvas)
  self.exposed = false
end

---Takes the events that have come, waiting up to `seconds` for the first.
---@private
---@param seconds number
function App:take_events(seconds)
  for _ = 1, 256 do
    local event = self.window:next(seconds)
    if not event then return end
    seconds, self.exposed = 0, true
    input.handle(self, event)
  end
end

---Seconds until there is work, if no event comes. The screen is painted at most at its own rate.
---@private
---@return number
function App:patience()
  local times, now = self.times, cl.now()
  if self.options.frames and self:wants_frame() then return 0 end
  if self.exposed or self:wants_frame() then return times.painted + (times.period or 0) - now end
  return math.min(times.poll, self.note and self.note.expires or math.huge) - now
end

---Does what is to be done now, without waiting.
function App:update()
  local times, start = self.times, cl.now()
  self:take_events(0)
  if self.closed then return end
  times.running = times.running and self:is_running()
  if self.note and start >= self.note.expires then
    self.note, self.exposed = nil, true
  end
  self:layout()
  if self:wants_frame() then self:draw_frame() end
  if not self.exposed then return end
  self:paint()
  -- Counting from when this was due keeps the pace, where a late start would slow it.
  local due = times.painted + times.period
  times.painted = start - due < times.period and math.min(due, start) or start
end

---Reloads the demo if one of its files has been edited.
---@return boolean
function App:poll()
  self.times.poll = cl.now() + poll_interval
  if not self.source:changed() then return false end
  self:load()
  return true
end

function App:run()
  while not self.closed do
    local wait = self:patience()
    if wait > 0 then
      self:take_events(wait)
    else
      if cl.now() >= self.times.poll then self:poll() end
      self:update()
    end
  end
end

return App
