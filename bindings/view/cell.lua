-- One cell of what a demo drew: its contents, its place, and the camera that looks at it.
local Camera = require "clune.view.camera"
local Series = require "clune.view.series"
local axes = require "clune.view.axes"
local chart = require "clune.view.chart"
local figure = require "clune.view.figure"
local layers = require "clune.view.layers"
local paint = require "clune.view.paint"

---What the last good draw put in a cell. Only the first may hold a picture, a field or an image.
---@class clune.view.Shown
---@field kind "field"|"image"|"plot"
---@field values any a bare array
---@field chart clune.view.Chart?
---@field share clune.view.Rect of the whole stage, from 0 to 1
---@field axes boolean
---@field rows integer
---@field columns integer
---@field covers number[] the extent that its rows and columns span
---@field follows boolean? it shows what the camera saw, rather than one fixed extent
---@field fills boolean? it has the frame's size
---@field range any of a field, once coloured: two numbers, or an array of them

---@class clune.view.Cell
---@field camera clune.view.Camera
---@field box clune.view.Rect with its axes
---@field shown clune.view.Shown?
local Cell = {}
Cell.__index = Cell

local gap, whole = 3, { x = 0, y = 0, width = 1, height = 1 }

---@return clune.view.Cell
function Cell.new() return setmetatable({ camera = Camera.new(), box = whole }, Cell) end

---@class clune.view.Drawing: clune.view.Place
---@field demo table
---@field first boolean?
---@field alone boolean
---@field seen number[]? the view, if the demo has drawn just that

---@param drawing clune.view.Drawing
---@param count integer
---@return clune.view.Plot
---@return table defaults
local function plot_of_line(drawing, count)
  local demo, line = drawing.first and drawing.demo or {}, layers.line(drawing.content)
  local extent, single = demo.extent, count == 1 and 1 or 0
  local span = extent and (drawing.seen or extent) or { 1 - single, count + single }
  if extent then
    local start = count == 1 and (span[1] + span[2]) / 2 or span[1]
    line.x = Series.even(count, start, (span[2] - span[1]) / math.max(1, count - 1))
  end
  line.size = count <= 64 and 6 or nil
  local yrange = demo.range or extent and { extent[3], extent[4] }
  return figure.plot { line, title = demo.caption }, { xrange = extent or span, yrange = yrange }
end

---@param drawing clune.view.Drawing
---@return clune.view.Shown
local function as_plot(drawing)
  local content, demo = drawing.content, drawing.demo
  local shown, defaults =
    { kind = "plot", share = drawing.share, axes = true, rows = 1, columns = 1 }, {}
  local kind = figure.kind_of(content)
  if kind == "line" then
    shown.values, shown.columns, shown.axes = content, content.size, demo.axes ~= false
    content, defaults = plot_of_line(drawing, content.size)
  elseif kind then
    local looks =
      { colormap = demo.colormap, range = demo.range, relief = demo.relief, smooth = demo.smooth }
    shown.axes, defaults = demo.axes == true, { extent = demo.extent }
    content = figure.plot { layers.image(content, looks) }
  elseif drawing.first and (demo.extent or drawing.seen) then
    local home = demo.extent or { 0, 1, 0, 1 }
    defaults = { extent = drawing.seen or home, xrange = home, yrange = { home[3], home[4] } }
  end
  shown.chart = chart.of(content, defaults)
  local field = shown.chart.field
  shown.covers = field and field.extent or shown.chart.home
  if field then
    shown.rows, shown.columns = table.unpack(field.values.shape, 1, 2)
  end
  return shown
end

---Waits for a plot's ranges. `covers` of a picture is for the caller to set.
---@param drawing clune.view.Drawing
---@return clune.view.Shown
function Cell.contents(drawing)
  local values, kind = drawing.content, figure.kind_of(drawing.content)
  local is_picture = kind
    and kind ~= "line"
    and drawing.first
    and (drawing.alone or not drawing.demo.still)
  if not is_picture then return as_plot(drawing) end
  return {
    kind = kind,
    values = values,
    share = drawing.share,
    axes = drawing.demo.axes == true,
    rows = values.shape[1],
    columns = values.shape[2],
    follows = drawing.seen ~= nil,
    covers = drawing.seen or drawing.demo.extent or { 0, 1, 0, 1 },
  }
end

---@param box clune.view.Rect
---@param margins table?
---@return clune.view.Rect
local function inset(box, margins)
  if not margins then return box end
  return {
    x = box.x + margins.left,
    y = box.y + margins.top,
    width = math.max(1, box.width - margins.left - margins.right),
    height = math.max(1, box.height - margins.top - margins.bottom),
  }
end

---@param area clune.view.Rect
---@param aspect number?
---@return clune.view.Rect
local function shrunk_to(area, aspect)
  if not aspect then return area end
  local width = math.max(1, math.floor(math.min(area.width, area.height * aspect) + 0.5))
  local height = math.max(1, math.floor(math.min(area.height, area.width / aspect) + 0.5))
  local x, y = area.x + (area.width - width) // 2, area.y + (area.height - height) // 2
  return { x = x, y = y, width = width, height = height }
end

---@param demo table
---@return table? # those of a picture
local function margins_of(demo)
  return demo.axes and axes.margins { title = demo.caption } or nil
end

---@param demo table
---@param scale number
---@return integer width
---@return integer height
function Cell:frame_size(demo, scale)
  return paint.pixels_of(inset(self.box, margins_of(demo)), scale)
end

---@param demo table
---@param shown clune.view.Shown?
---@return number?
local function picture_aspect(demo, shown)
  local alone = not shown or shown.share.width * shown.share.height == 1
  if shown and not shown.follows then
    if shown.fills then return nil end
    if not (demo.sized and alone) then return shown.columns / shown.rows end
  end
  if not alone then
    local extent = demo.extent or { 0, 1, 0, 1 }
    return math.abs((extent[2] - extent[1]) / (extent[4] - extent[3]))
  end
  local area =
    inset({ x = 0, y = 0, width = demo.size[1], height = demo.size[2] }, margins_of(demo))
  return area.width / area.height
end

---Fits the camera to the description, the stage's size, and what was last drawn.
---@param demo table
---@param size number[]
function Cell:aim(demo, size)
  local camera, shown = self.camera, self.shown
  local share = shown and shown.share or whole
  local function edge(part, length)
    return part < 1 - 1e-9 and math.floor(part * length + 0.5) or length
  end
  local x, y = edge(share.x, size[1]), edge(share.y, size[2])
  local right, bottom = edge(share.x + share.width, size[1]), edge(share.y + share.height, size[2])
  self.box = { x = x, y = y, width = right - x, height = bottom - y }
  if share.width * share.height < 1 then
    self.box = inset(self.box, { left = gap, right = gap, top = gap, bottom = gap })
  end
  local plot = shown and shown.chart
  if not (shown and plot) then
    camera.area, camera.aspect = inset(self.box, margins_of(demo)), picture_aspect(demo, shown)
    camera.home, camera.xlog, camera.ylog, camera.on_plot =
      demo.extent or { 0, 1, 0, 1 }, false, false, false
    return
  end
  camera.area = shrunk_to(inset(self.box, shown.axes and axes.margins(plot) or nil), plot.aspect)
  local xlog, ylog = plot.xlog == true, plot.ylog == true
  if camera.on_plot and (camera.xlog ~= xlog or camera.ylog ~= ylog) then camera:reset() end
  -- What the user has zoomed to stays put while the data's range changes.
  if camera:is_home() or not camera.on_plot then camera.home = plot.home end
  camera.aspect, camera.xlog, camera.ylog, camera.on_plot = nil, xlog, ylog, true
end

---The 1-based element at x, y of an array that spans `covers`, which may lie outside it.
---@param covers number[]
---@param rows integer
---@param columns integer
---@param x number
---@param y number
---@return number column
---@return number row
function Cell.element_at(covers, rows, columns, x, y)
  return (x - covers[1]) / (covers[2] - covers[1]) * columns // 1 + 1,
    (covers[4] - y) / (covers[4] - covers[3]) * rows // 1 + 1
end

return Cell
