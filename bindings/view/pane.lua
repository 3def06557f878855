-- What the host holds of one cell, and the drawing of that.
local axes = require "clune.view.axes"
local legend = require "clune.view.legend"
local marks = require "clune.view.marks"
local paint = require "clune.view.paint"
local palette = require "clune.view.palette"
local sheets = require "clune.view.sheets"

---@class clune.view.Pane
---@field cell clune.view.Cell
---@field shown clune.view.Shown what has reached the host
---@field canvases any[] a picture's, or those of a plot's layers
---@field private arrows table<integer, table>
---@field private view string? what a plot's layers were fetched for
---@field private legend_place integer?
local Pane = {}
Pane.__index = Pane

---@return clune.view.Pane
function Pane.new() return setmetatable({ canvases = {}, arrows = {} }, Pane) end

function Pane:close()
  for _, canvas in pairs(self.canvases) do
    local _ <close> = canvas
  end
end

---@param index integer
---@return any
function Pane:canvas(index)
  self.canvases[index] = self.canvases[index] or paint.native().canvas()
  return self.canvases[index]
end

---Brings to the host what is in view of a plot, unless that is there already.
---@param cell clune.view.Cell
---@param scale number
---@param theme clune.view.Theme
function Pane:fetch_plot(cell, scale, theme)
  local shown, camera = cell.shown, cell.camera
  ---@cast shown -nil
  local width, height = paint.pixels_of(camera.area, scale)
  local view = string.pack("jjjdddd", width, height, theme.paper, table.unpack(camera:extent()))
  if shown == self.shown and view == self.view then return end
  local arrows = {}
  for at, layer in ipairs(shown.chart.layers) do
    if layer.mapped then palette.ramp_of(layer) end
    if sheets.is_needed(layer) then
      local pixels <close> =
        sheets.draw(layer, camera, scale, marks.color(layer, shown.chart, theme))
      self:canvas(at):load(pixels)
    elseif layer.kind == "arrows" then
      arrows[at] = marks.fetch_arrows(layer, camera)
    else
      layer.x:values()
      layer.y:values()
      if layer.shades then layer.shades:values() end
    end
  end
  self.cell, self.shown, self.view, self.arrows = cell, shown, view, arrows
end

---@private
---@param canvas any
---@param theme clune.view.Theme
function Pane:draw_plot(canvas, theme)
  local camera, chart = self.cell.camera, self.shown.chart
  ---@cast chart -nil
  local area = camera.area
  local found = self.shown.axes and axes.find(canvas, camera, area, chart)
  if found and not chart.has_image then axes.grid(canvas, found, theme) end
  paint.clip(canvas, area)
  for at, layer in ipairs(chart.layers) do
    local color = marks.color(layer, chart, theme)
    if sheets.is_needed(layer) then
      canvas:picture(self:canvas(at), area.x, area.y, area.width, area.height, false)
    elseif self.arrows[at] then
      marks.draw_arrows(canvas, layer, self.arrows[at], camera, color)
    elseif layer.y then
      marks.draw_series(canvas, layer, camera, color)
    end
  end
  self.legend_place = legend.draw(canvas, area, chart, theme, self.legend_place)
  paint.clip(canvas, self.cell.box)
  if found then axes.draw(canvas, found, chart, theme) end
end

---@param a clune.view.Rect
---@param b clune.view.Rect
---@return clune.view.Rect?
local function overlap(a, b)
  local x, y = math.max(a.x, b.x), math.max(a.y, b.y)
  local width = math.min(a.x + a.width, b.x + b.width) - x
  local height = math.min(a.y + a.height, b.y + b.height) - y
  return width >= 1 and height >= 1 and { x = x, y = y, width = width, height = height } or nil
end

---@private
---@param canvas any
---@param demo table
---@param theme clune.view.Theme
function Pane:draw_picture(canvas, demo, theme)
  local shown, camera = self.shown, self.cell.camera
  local rect, home = camera:rect_of(shown.covers), camera.home
  local visible = overlap(rect, camera.area)
  if visible and shown.axes then
    -- Axes that count rows and columns have no ticks in between.
    local step = home[1] == 0.5 and home[2] == shown.columns + 0.5 and home[4] == 0.5 and 1 or nil
    local found = axes.find(canvas, camera, visible, { steps = { x = step, y = step } })
    axes.draw(canvas, found, { title = demo.caption }, theme)
  end
  local smooth = demo.smooth
  if smooth == nil then smooth = rect.width < 3 * shown.columns and rect.height < 3 * shown.rows end
  paint.clip(canvas, camera.area)
  canvas:picture(self:canvas(1), rect.x, rect.y, rect.width, rect.height, smooth)
end

---@param canvas any
---@param demo table
---@param theme clune.view.Theme
function Pane:draw(canvas, demo, theme)
  paint.clip(canvas, self.cell.box)
  if self.shown.chart then
    self:draw_plot(canvas, theme)
  else
    self:draw_picture(canvas, demo, theme)
  end
  canvas:clip()
end

return Pane
