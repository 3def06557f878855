-- The part of the window that shows the demo: its cells and its points.
local Pane = require "clune.view.pane"
local paint = require "clune.view.paint"

local colors = paint.colors

---@class clune.view.Download
---@field shown clune.view.Shown
---@field pixels any
---@field range any? the fetch of a colour bar's ends

---@class clune.view.Stage
---@field shown clune.view.Shown? the first cell of the last frame that reached the host
---@field panes clune.view.Pane[]
---@field private coming clune.view.Download?
---@field private sheet any the canvas of snapshots
local Stage = {}
Stage.__index = Stage

---@return clune.view.Stage
function Stage.new() return setmetatable({ panes = {} }, Stage) end

function Stage:__close()
  local _ <close> = self.sheet
  local _ <close> = self.coming and self.coming.pixels
  for _, pane in ipairs(self.panes) do
    pane:close()
  end
end

---@param session clune.view.Session
---@param with_range boolean?
---@return clune.view.Download
local function begin_download(session, with_range)
  local rgba <close> = session:colors()
  local shown = session.shown
  ---@cast shown -nil
  local range = with_range and type(shown.range) == "userdata" and shown.range:fetch() or nil
  return { shown = shown, range = range, pixels = paint.native().download(rgba) }
end

---@private
---@param download clune.view.Download
---@param cell clune.view.Cell
function Stage:land(download, cell)
  local pixels <close> = download.pixels
  local pane, shown = self.panes[1] or Pane.new(), download.shown
  pane:canvas(1):take(pixels, shown.columns, shown.rows)
  if download.range then
    local found <close> = shown.range
    local low, high = string.unpack(found.dtype == "float64" and "dd" or "ff", download.range:get())
    shown.range = { low, high }
  end
  pane.cell, pane.shown, self.panes[1], self.shown = cell, shown, pane, shown
end

---Brings to the host what it lacks of the session's last frame.
---With `lag`, a lone picture is left on its way and the one before is shown, so that the device
---works while the host paints.
---@param session clune.view.Session
---@param wishes { range: boolean?, lag: boolean? }?
function Stage:fetch(session, wishes)
  local shown, before, first = session.shown, self.coming, session.cells[1]
  if not shown then return end
  wishes = wishes or {}
  if shown.chart or shown == self.shown then
    self.coming = nil
  elseif not (before and before.shown == shown) then
    self.coming = begin_download(session, wishes.range)
  end
  local lags = wishes.lag
    and self.coming
    and #session.cells == 1
    and #self.panes == 1
    and not self.shown.chart
  if before and before ~= self.coming then
    local _ <close> = before.pixels
    if lags then self:land(before, first) end
  end
  local download = self.coming
  if download and not lags then
    self.coming = nil
    self:land(download, first)
  end
  for at, cell in ipairs(session.cells) do
    if cell.shown.chart then
      local pane = self.panes[at] or Pane.new()
      pane:fetch_plot(cell, session.scale, session:theme())
      self.panes[at] = pane
    end
  end
  while #self.panes > #session.cells do
    table.remove(self.panes):close()
  end
  self.shown = self.panes[1].shown
end

---@param x number?
---@param y number?
---@return clune.view.Pane?
function Stage:pane_at(x, y)
  for _, pane in ipairs(self.panes) do
    if paint.contains(pane.cell.camera.area, x, y) then return pane end
  end
  return nil
end

---@param canvas any
---@param session clune.view.Session
function Stage:draw(canvas, session)
  canvas:box(0, 0, session.size[1], session.size[2], session:theme().paper)
  for _, pane in ipairs(self.panes) do
    pane:draw(canvas, session.demo, session:theme())
  end
end

---White dashes on a dark line can be seen over any colour.
---@param canvas any
---@param area clune.view.Rect
---@param x number
---@param y number
local function crosshair(canvas, area, x, y)
  canvas:box(area.x, y - 0.5, area.width, 1, 0x00000050)
  canvas:box(x - 0.5, area.y, 1, area.height, 0x00000050)
  for at = area.x + (x - area.x) % 10 - 13, area.x + area.width, 10 do
    canvas:box(at, y - 0.5, 6, 1, 0xffffffc0)
  end
  for at = area.y + (y - area.y) % 10 - 13, area.y + area.height, 10 do
    canvas:box(x - 0.5, at, 1, 6, 0xffffffc0)
  end
end

---@param canvas any
---@param session clune.view.Session
---@param active clune.view.Param? the one under the mouse
function Stage.draw_handles(canvas, session, active)
  local camera = session.camera
  paint.clip(canvas, camera.area)
  for _, param in ipairs(session.demo.params) do
    local place = param.kind == "point" and param:accept(session.params[param.name])
    if place then
      local x, y = camera:to_screen(place.x, place.y)
      local radius = param == active and 8 or 7
      crosshair(canvas, camera.area, x, y)
      paint.disc(canvas, x, y, radius + 2, colors.shadow)
      paint.disc(canvas, x, y, radius, colors.white)
      paint.disc(canvas, x, y, radius - 2, colors.accent)
      local width = paint.width(canvas, param.name, paint.styles.small)
      canvas:box(x + 10, y - 27, width + 12, 18, colors.shadow, 5)
      paint.text(canvas, param.name, x + 16, y - 18, paint.styles.small, colors.white)
    end
  end
  canvas:clip()
end

---What the stage shows, without the controls. The canvas lasts until the next call.
---@param session clune.view.Session
---@return any
function Stage:portrait(session)
  local size, scale = session.size, session.scale
  self.sheet = self.sheet or paint.native().canvas()
  self.sheet:resize(math.floor(size[1] * scale + 0.5), math.floor(size[2] * scale + 0.5), scale)
  self:draw(self.sheet, session)
  return self.sheet
end

---The same as an array.
---@param session clune.view.Session
---@return any
function Stage:snapshot(session)
  local bytes, width, height = self:portrait(session):bytes()
  return session.demo.context.frombytes(bytes, "uint8", { height, width, 4 })
end

return Stage
