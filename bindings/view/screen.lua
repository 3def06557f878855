-- Painting the whole window.
local cl = require "clune"
local Stage = require "clune.view.stage"
local input = require "clune.view.input"
local overlays = require "clune.view.overlays"
local paint = require "clune.view.paint"
local probe = require "clune.view.probe"

---@param app clune.view.App
---@return clune.view.Status
local function status_of(app)
  local pane = app.stage:pane_at(app.mouse.x, app.mouse.y)
  return {
    probe = pane and probe(pane, app.mouse, not app.report),
    paused = app.paused == true,
    recorded = app.recorder and app.recorder:length(),
    seconds = app.pace.cost,
    rate = app:is_running() and app.pace.interval and 1 / app.pace.interval or nil,
    bytes = (app.session and app.session.demo.context or cl).stats().bytes_live,
  }
end

---@param app clune.view.App
return function(app)
  local canvas, session, panel, grab = app.canvas, app.session, app.panel, app.grab
  local area = { x = 0, y = 0, width = panel.rect.x, height = panel.rect.height }
  if session then
    app.stage:draw(canvas, session)
    Stage.draw_handles(
      canvas,
      session,
      grab and grab.param or not grab and input.handle_near(app) or nil
    )
    if panel.rect.width > 0 then
      local mouse = grab and { held = grab.target } or { x = app.mouse.x, y = app.mouse.y }
      panel:draw(canvas, session, app:title(), app.stage.shown, mouse)
    end
  else
    paint.box(canvas, area, paint.colors.stage)
  end
  paint.clip(canvas, area)
  if app.report then overlays.error(canvas, area, app.report) end
  if app.note then overlays.note(canvas, area, app.note.text) end
  canvas:clip()
  local width = area.width + panel.rect.width
  if app.help then
    overlays.help(canvas, { x = 0, y = 0, width = width, height = area.height }, input.commands)
  end
  local line = { x = 0, y = area.height, width = width, height = overlays.status_height }
  overlays.status(canvas, line, status_of(app))
  app.window:present(canvas)
end
