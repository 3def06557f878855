-- A demo in a window: the loop that takes events, reloads files, draws frames and shows them.
local cl = require "clune"
local Pace = require "clune.view.pace"
local Panel = require "clune.view.panel"
local Session = require "clune.view.session"
local Stage = require "clune.view.stage"
local actions = require "clune.view.actions"
local check = require "clune.view.check"
local failure = require "clune.view.failure"
local input = require "clune.view.input"
local overlays = require "clune.view.overlays"
local paint = require "clune.view.paint"
local paint_screen = require "clune.view.screen"
local supervisor = require "clune.view.supervisor"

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
---@field pace clune.view.Pace
---@field recorder clune.view.Recorder?
---@field private exposed boolean? the window must be painted again
---@field private poll_due number
---@field private size table the window's pixels and scale, and the panel's width
local App = {}
App.__index = App

local poll_interval, note_seconds = 0.25, 2.5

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
    pace = Pace.new(),
    poll_due = 0,
    size = {},
  }, App)
  local window, problem, no_display = native.open()
  if not window then
    check.fail(
      options.caller or "view",
      "%s%s",
      problem,
      no_display and "; save the picture with --out FILE.png, or a script's option out" or ""
    )
  end
  app.window = window
  app:allow_dismissal()
  local ok, cause = pcall(app.load, app)
  if not ok then
    app:close()
    error(cause, 0)
  end
  return app
end

---The process may end in the middle of a build only if nothing remains to be written.
function App:allow_dismissal()
  local options = self.options
  self.window:allow_dismissal(options.owns_process == true and not (options.stats or self.recorder))
end

function App:close()
  local _ <close> = self.window
  local _ <close> = self.stage
  actions.stop_recording(self)
end
App.__close = App.close

---@return string
function App:title() return self.session and self.session.demo.title or self.source.name end

---@param text string
---@param seconds number?
function App:say(text, seconds)
  self.note, self.exposed = { text = text, expires = cl.now() + (seconds or note_seconds) }, true
end

---Runs the demo's code. Its error goes on show, unless nobody is there to mend it.
---@private
---@param action function
---@return boolean
function App:attempt(action)
  local problem
  local outcome = supervisor.watch(self, function() problem = failure.of(action) end)
  self.exposed, self.closed = true, self.closed or self.window:dismissed()
  if outcome == "edited" then
    self.unloaded, self.poll_due = true, 0
  end
  if outcome or not problem then return not outcome end
  self.report = supervisor.report(self, problem)
  return false
end

---Runs the demo's file, at the start or after an edit.
function App:load()
  local demo
  self.unloaded, self.pace.warm, self.grab, self.panel.typing = true, false, nil, nil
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
  self.pace.period = 1 / refresh_rate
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

---@param cell clune.view.Cell
---@param method string of its camera
---@param ... number
function App:move_camera(cell, method, ...)
  cell.camera[method](cell.camera, ...)
  if cell == self.session.cells[1] and self.session.reads.extent then self.stale = true end
end

function App:reset_view()
  if not self.session then return end
  self.session:reset_view()
  self.stale = self.stale or self.session.reads.extent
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

---@private
function App:fetch()
  local session, with_panel = self.session, self.panel.rect.width > 0
  ---@cast session -nil
  local hurried = self.pace:is_behind() or self.pace.steady and self.options.frames ~= nil
  self.stage:fetch(
    session,
    { range = with_panel, lag = hurried and self:is_running() and not self.closed }
  )
  if with_panel then self.panel:fetch(session, self.stage.shown) end
end

---@private
---@return number? # its dt, if it was drawn
function App:draw_frame()
  local session = self.session
  ---@cast session -nil
  local dt = self.pace:begin_frame(self:is_running())
  dt = self.stepping and Session.usual_dt or self.paused and 0.0 or dt
  local width, height = session:frame_size()
  self.stale, self.stepping = false, false
  self:pass_inputs()
  local drawn = self:attempt(function()
    self.source:watching(function() session:step(dt) end)
    self.closed = self.frames + 1 == self.options.frames
    self:fetch()
  end)
  if not drawn then return nil end
  self.report, self.frames = nil, self.frames + 1
  self.pace:end_frame(self:is_running(), self.frames == 1)
  -- A grid leaves its first cell less room than the demo was told of.
  local new_width, new_height = session:frame_size()
  if new_width ~= width or new_height ~= height then
    self.stale = self.stale or session.index == 1 and (session.shown.fills or session.shown.follows)
  end
  return dt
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
  local now = cl.now()
  if self.options.frames and self:wants_frame() then return 0 end
  if self.exposed or self:wants_frame() then return self.pace:paint_due() - now end
  return math.min(self.poll_due, self.note and self.note.expires or math.huge) - now
end

---Does what is to be done now, without waiting.
function App:update()
  local start, dt = cl.now(), nil
  self:take_events(0)
  if self.closed then return end
  self.pace.running = self.pace.running and self:is_running()
  if self.note and start >= self.note.expires then
    self.note, self.exposed = nil, true
  end
  self:layout()
  if self:wants_frame() then
    dt = self:draw_frame()
  elseif self.exposed and self.session and not (self.report or self.unloaded) then
    self:attempt(function() self:fetch() end)
  end
  if not self.exposed then return end
  if self.recorder then actions.record(self, self:is_running() and (dt or 0) or nil) end
  paint_screen(self)
  self.exposed = false
  self.pace:note_painting(start)
end

---Reloads the demo if one of its files has been edited.
---@return boolean
function App:poll()
  self.poll_due = cl.now() + poll_interval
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
      if cl.now() >= self.poll_due then self:poll() end
      self:update()
    end
  end
end

return App
