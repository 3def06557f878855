-- What the mouse and the keys do.
local Panel = require "clune.view.panel"
local actions = require "clune.view.actions"
local orbit = require "clune.view.orbit"
local paint = require "clune.view.paint"
local params = require "clune.view.params"
local typing = require "clune.view.typing"

local input = {}

local handle_reach, zoom_step, scroll_step = 16, 1.25, 48

---@class clune.view.Command
---@field keys string[]
---@field label string
---@field help string
---@field repeats boolean? it runs again while the key is held
---@field run fun(app: clune.view.App)

---@type clune.view.Command[]
input.commands = {
  {
    keys = { "space" },
    label = "Space",
    help = "pause or go on",
    run = function(app) app.paused = not app.paused end,
  },
  {
    keys = { "." },
    label = ".",
    help = "pause, and draw one more frame",
    repeats = true,
    run = function(app)
      app.paused, app.stepping = true, true
    end,
  },
  {
    keys = { "r" },
    label = "R",
    help = "reset parameters, state and view",
    run = function(app) app:reset() end,
  },
  {
    keys = { "0", "home" },
    label = "0",
    help = "reset the view",
    run = function(app) app:reset_view() end,
  },
  {
    keys = { "s" },
    label = "S",
    help = "save a screenshot",
    run = actions.screenshot,
  },
  {
    keys = { "v" },
    label = "V",
    help = "start or stop recording a video",
    run = actions.toggle_recording,
  },
  {
    keys = { "p" },
    label = "P",
    help = "print the parameters and view, for --set and --view",
    run = actions.print_settings,
  },
  {
    keys = { "tab" },
    label = "Tab",
    help = "hide or show the panel",
    run = function(app) app.panel_hidden = not app.panel_hidden end,
  },
  {
    keys = { "h", "f1", "?" },
    label = "H",
    help = "hide or show this list",
    run = function(app) app.help = not app.help end,
  },
  {
    keys = { "escape" },
    label = "Esc",
    help = "close this list, or else the window",
    run = function(app)
      app.help, app.closed = false, not app.help
    end,
  },
}

local command_of = {}
for _, command in ipairs(input.commands) do
  for _, key in ipairs(command.keys) do
    command_of[key] = command
  end
end

---The point parameter nearest to the mouse, if it is within `reach`.
---@param app clune.view.App
---@param reach number?
---@return clune.view.Param?
---@return number? # how far right of the mouse it is
---@return number? # and how far below
function input.handle_near(app, reach)
  local session, mouse = app.session, app.mouse
  if not (session and paint.contains(session.camera.area, mouse.x, mouse.y)) then return nil end
  local nearest, right, down = nil, nil, nil
  reach = reach or handle_reach
  for _, param in ipairs(session.demo.params) do
    local place = param.kind == "point" and param:accept(session.params[param.name])
    if place then
      local x, y = session.camera:to_screen(place.x, place.y)
      local distance = math.sqrt((x - mouse.x) ^ 2 + (y - mouse.y) ^ 2)
      if distance <= reach then
        nearest, right, down, reach = param, x - mouse.x, y - mouse.y, distance
      end
    end
  end
  return nearest, right, down
end

-- A grab is whatever has the mouse from a press to its release.

---@param app clune.view.App
---@param param clune.view.Param
---@param right number
---@param down number
---@return table
local function grab_point(app, param, right, down)
  local camera = app.session.camera
  local function move(x, y)
    local area = camera.area
    x, y = camera:to_world(
      math.max(area.x, math.min(area.x + area.width, x + right)),
      math.max(area.y, math.min(area.y + area.height, y + down))
    )
    local x_step, y_step = camera:resolution(x, y)
    app:set(param, param:confine(params.tidy(x, x_step / 2), params.tidy(y, y_step / 2)))
  end
  return { param = param, move = move }
end

---@param app clune.view.App
---@param target clune.view.Target
---@param event table
---@return table
local function grab_widget(app, target, event)
  local param, session = target.param, app.session
  ---@cast session -nil
  if event.button ~= "left" then
    if param.kind ~= "button" then app:set(param, session:first_value(param)) end
    return {}
  end
  if target.option == "number" and param.kind == "slider" then
    typing.begin(app, param)
    return {}
  end
  local function move(x) app:set(param, Panel.value_for(target, x, session.params[param.name])) end
  move(event.x)
  local slides = param.kind == "slider" or param.kind == "color"
  return { target = target, move = slides and move or nil }
end

---@param app clune.view.App
---@return clune.view.Param? # the first orbit, which is the one that the mouse steers
local function orbit_of(app)
  for _, param in ipairs(app.session and app.session.demo.params or {}) do
    if param.kind == "orbit" then return param end
  end
  return nil
end

---@param app clune.view.App
---@param motion function from the orbit module
---@param ... number
local function steer(app, motion, ...)
  local param = orbit_of(app)
  local camera = param and param:accept(app.session.params[param.name])
  if not (param and camera) then return end
  motion(camera, ...)
  app:set(param, param:accept(camera))
end

---@param app clune.view.App
---@param follow fun(right: number, down: number)
---@return table
local function grab_drag(app, follow)
  return { move = function(x, y) follow(x - app.mouse.x, y - app.mouse.y) end }
end

---The left button turns an orbit. Where the demo has that button, the next one that is free does.
---@param app clune.view.App
---@param button string
---@return table
local function grab_orbit(app, button)
  local session = app.session
  ---@cast session -nil
  local turning = not session.reads.mouse and "left" or session.demo.mouse and "middle" or "right"
  if button == turning then
    return grab_drag(app, function(right, down) steer(app, orbit.turn, right, down) end)
  end
  local height = session.camera.area.height
  return grab_drag(
    app,
    function(right, down) steer(app, orbit.slide, right / height, down / height) end
  )
end

---@param app clune.view.App
---@param cell clune.view.Cell
---@return table
local function grab_pan(app, cell)
  return grab_drag(app, function(...) app:move_camera(cell, "pan", ...) end)
end

---@param app clune.view.App
---@param x number
---@param y number
---@return clune.view.Cell?
local function cell_at(app, x, y)
  for _, cell in ipairs(app.session and app.session.cells or {}) do
    if paint.contains(cell.box, x, y) then return cell end
  end
  return nil
end

---@param app clune.view.App
---@param event table
---@return table
local function grab_picture(app, event)
  local session, left = app.session, event.button == "left"
  ---@cast session -nil
  local param, right, down = input.handle_near(app)
  if left and param then return grab_point(app, param, right or 0, down or 0) end
  if left and session.reads.mouse or event.button == "right" and session.demo.mouse then
    app.clicked[event.button] = true
    return { for_demo = true }
  end
  if orbit_of(app) then return grab_orbit(app, event.button) end
  if not left then return grab_pan(app, session.cells[1]) end
  -- Where the demo has no use for a click, it calls the nearest point to it.
  param = input.handle_near(app, math.huge)
  if not param and session.shown and session.shown.chart then
    return grab_pan(app, session.cells[1])
  end
  if not param then
    app.clicked.left = true
    return { for_demo = true }
  end
  local grab = grab_point(app, param, 0, 0)
  grab.move(event.x, event.y)
  return grab
end

---@type table<string, fun(app: clune.view.App, event: table)>
local handlers = {}

function handlers.close(app) app.closed = true end

function handlers.resize() end

function handlers.move(app, event)
  local mouse, grab, session = app.mouse, app.grab, app.session
  if mouse.x == event.x and mouse.y == event.y then return end
  if grab and grab.move and mouse.x then grab.move(event.x, event.y) end
  mouse.x, mouse.y = event.x, event.y
  if not session then return end
  if
    grab and grab.for_demo or not grab and paint.contains(session.camera.area, event.x, event.y)
  then
    app.pointer = { event.x, event.y }
    app:input_changed("mouse")
  end
end

function handlers.leave(app)
  if not app.grab then
    app.mouse.x, app.mouse.y = nil, nil
  end
end

function handlers.press(app, event)
  handlers.move(app, event)
  if app.grab or not app.session then return end
  if app.panel.typing then typing.finish(app, true) end
  local target, cell = app.panel:target_at(event.x, event.y), cell_at(app, event.x, event.y)
  if app.help then
    app.help, app.grab = false, {}
  elseif target then
    app.grab = grab_widget(app, target, event)
  elseif paint.contains(app.session.camera.area, event.x, event.y) then
    app.grab = grab_picture(app, event)
  else
    app.grab = cell and grab_pan(app, cell) or {}
  end
  app.grab.button = event.button
  if app.grab.for_demo then app:input_changed("mouse") end
end

function handlers.release(app, event)
  handlers.move(app, event)
  local grab = app.grab
  if not grab or grab.button ~= event.button then return end
  if grab.for_demo then app:input_changed("mouse") end
  app.grab = nil
end

function handlers.wheel(app, event)
  local mouse, cell = app.mouse, cell_at(app, event.x, event.y)
  if paint.contains(app.panel.rect, mouse.x, mouse.y) then
    app.panel:scroll_by(-event.steps * scroll_step)
  elseif cell and cell ~= app.session.cells[1] then
    app:move_camera(cell, "zoom_about", event.x, event.y, zoom_step ^ event.steps)
  elseif app.session and app.session.demo.mouse then
    app.wheel, app.stale = app.wheel + event.steps, app.stale or not app.report
  elseif orbit_of(app) then
    steer(app, orbit.approach, zoom_step ^ (event.steps / 2))
  elseif app.session then
    app:move_camera(app.session.cells[1], "zoom_about", event.x, event.y, zoom_step ^ event.steps)
  end
end

function handlers.key_down(app, event)
  if app.panel.typing then return typing.key(app, event.key) end
  local command, session = command_of[event.key], app.session
  -- Demos for release 0.1 could use V without claiming it.
  local taken = event.key == "v" and session and session.keys_asked.v
  if
    command
    and not taken
    and not (session and session.demo.keys[event.key])
    and (command.repeats or not event.repeated)
  then
    command.run(app)
  end
  if event.repeated then return end
  app.held[event.key], app.tapped[event.key] = true, true
  app:input_changed("keys")
end

function handlers.key_up(app, event)
  app.held[event.key] = nil
  app:input_changed("keys")
end

---@param app clune.view.App
---@param event table
function input.handle(app, event) handlers[event.type](app, event) end

return input
