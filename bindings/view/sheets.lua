-- The layers that are drawn on the device, each into a transparent picture of the plot's area. So
-- the download follows the pixels, and not the data.
local Series = require "clune.view.series"
local marks = require "clune.view.marks"
local paint = require "clune.view.paint"
local palette = require "clune.view.palette"
local system = require "clune.view.system"

---@class clune.view.Sheet
---@field pixels any {height, width, 4}
---@field size integer[] the width and the height
---@field camera clune.view.Camera
---@field scale number
---@field color integer
---@field items integer how many keep the device busy

local sheets = {}

local largest_float = 3e38

---@param layer clune.view.Placed
---@return boolean
function sheets.is_needed(layer)
  return layer.kind == "image"
    or layer.kind == "contour"
    or layer.y ~= nil and layer.y.count > Series.longest_on_host
end

---@param color integer
---@return integer[]
local function lanes_of(color)
  return { color >> 24, color >> 16 & 255, color >> 8 & 255, color & 255 }
end

---An `Axis` of kernels/view/place.cl, for values that are `start + step * k`, or else themselves.
---@param sheet clune.view.Sheet
---@param axis "x"|"y"
---@param real string
---@param start number?
---@param step number?
---@return number[]
local function axis_of(sheet, axis, real, start, step)
  local view, log = sheet.camera:extent(), sheet.camera[axis .. "log"]
  local near, far = view[axis == "x" and 1 or 4], view[axis == "x" and 2 or 3]
  local scale = sheet.size[axis == "x" and 1 or 2] / (far - near)
  local lanes
  if step and not log then
    lanes = { 0, 0, 0, 0, step * scale, (start - near) * scale, 0, 0 }
  else
    local origin = near
    if real == "float32" then
      origin = string.unpack(
        "f",
        string.pack("f", math.max(-largest_float, math.min(largest_float, near)))
      )
    end
    lanes = { start or 0, step or 1, log and 1 or 0, origin, scale, (origin - near) * scale, 0, 0 }
  end
  return lanes
end

---`float32` serves for data that it holds exactly, in a view that it can scale.
---@param sheet clune.view.Sheet
---@param ... any arrays, or nil
---@return string
local function real_for(sheet, ...)
  local view = sheet.camera:extent()
  local least = math.min(math.abs(view[2] - view[1]), math.abs(view[4] - view[3]))
  local most = math.max(math.abs(view[2] - view[1]), math.abs(view[4] - view[3]))
  local fits = least > 1e-30 and most < 1e30
  for _, array in pairs { ... } do
    fits = fits and not (array.dtype:find("64") or array.dtype:find("int32"))
  end
  return fits and "float32" or Series.widest(sheet.pixels)
end

---The array as the kernels take it. That is kept, since a zoom draws it again.
---@param owner table
---@param array any
---@param real string
---@return any
local function converted(owner, array, real)
  if array.dtype == real then return array end
  owner[real] = owner[real] or array:astype(real)
  return owner[real]
end

---The points that evenly spaced x may bring into view, from 0 and without the last.
---@param x clune.view.Series
---@param camera clune.view.Camera
---@return integer
---@return integer
local function visible_points(x, camera)
  if not x.start then return 0, x.count end
  local view = camera:data_extent()
  local a, b = (view[1] - x.start) / x.step, (view[2] - x.start) / x.step
  local function inside(index) return math.floor(math.max(0, math.min(x.count, index))) end
  return inside(math.min(a, b) - 1), inside(math.max(a, b) + 3)
end

---Runs a kernel over a series: its own arguments come before and after SERIES.
---@param sheet clune.view.Sheet
---@param layer clune.view.Placed
---@param program string
---@param kernel string
---@param target any
---@param ... any
local function trace(sheet, layer, program, kernel, target, ...)
  local x, real = layer.x, real_for(sheet, layer.y.array, layer.x.array)
  local first, last = visible_points(x, sheet.camera)
  if first >= last then return end
  local ys = converted(layer.y, layer.y.array, real)
  local xs = x.array and converted(x, x.array, real) or ys
  local run = (last - first - 1) // sheet.items + 1
  local start = x.start and x:at(first + 1) or 0
  local plain = not x.start and layer.shift == 0
  local across = axis_of(sheet, "x", real, start + layer.shift, not plain and (x.step or 1) or nil)
  system.launch(
    program,
    kernel,
    real,
    (last - first - 1) // run + 1,
    target,
    sheet.size,
    xs,
    ys,
    x.start and 1 or 0,
    first,
    last,
    run,
    across,
    axis_of(sheet, "y", real),
    ...
  )
end

---@type table<string, fun(sheet: clune.view.Sheet, layer: clune.view.Placed)>
local painters = {}

function painters.line(sheet, layer)
  local width = (layer.width or marks.line_width) * sheet.scale
  trace(sheet, layer, "strokes", "trace_line", sheet.pixels, width, lanes_of(sheet.color))
end

function painters.bars(sheet, layer)
  local area = sheet.camera.area
  local base = math.max(-1, math.min(2, (sheet.camera:base_line() - area.y) / area.height))
    * sheet.size[2]
  local half = layer.width / 2 / math.abs(layer.x.step or 1)
  trace(sheet, layer, "strokes", "fill_bars", sheet.pixels, half, base, lanes_of(sheet.color))
end

function painters.scatter(sheet, layer)
  local diameter = math.min((layer.size or marks.dot_size / 2) * sheet.scale, 32)
  local margin, width, height = math.ceil(diameter / 2), sheet.size[1], sheet.size[2]
  local bins <close> =
    system.zeros_beside(sheet.pixels, (width + 2 * margin) * (height + 2 * margin), "uint32")
  local colors, most = system.zeros_beside(bins, 4, "uint8"), 1000
  if layer.shades then
    local shades = layer.shades.array:reshape { 1, -1 }
    layer.found.colors = layer.found.colors
      or shades:colorize { colormap = layer.colormap, range = layer.range }
    colors, most = layer.found.colors, 0
  end
  trace(sheet, layer, "marks", "bin_marks", bins, margin, most)
  system.launch(
    "marks",
    "draw_marks",
    real_for(sheet, layer.y.array, layer.x.array),
    width * height,
    sheet.pixels,
    sheet.size,
    bins,
    margin,
    most,
    diameter,
    lanes_of(sheet.color),
    colors
  )
end

---The map from a pixel's edge to a field's cells, for kernels/view/resample.cl.
---@param near number the view's ends, from the sheet's first pixel to its last
---@param far number
---@param pixels integer
---@param log boolean?
---@param start number the place of the edge of the first cell
---@param step number
---@return number[]
local function cell_axis(near, far, pixels, log, start, step)
  local rate = (far - near) / pixels
  if log then return { near, rate, -start / step, 1 / step } end
  return { (near - start) / step, rate / step, 0, 0 }
end

function painters.image(sheet, layer)
  local values, found, extent, camera = layer.values, layer.found, layer.extent, sheet.camera
  found.colors = found.colors
    or values.ndim == 3 and values:rgba()
    or values:colorize { colormap = layer.colormap, range = layer.range, relief = layer.relief }
  local rows, columns, view = values.shape[1], values.shape[2], camera:extent()
  local width, height = sheet.size[1], sheet.size[2]
  local across =
    cell_axis(view[1], view[2], width, camera.xlog, extent[1], (extent[2] - extent[1]) / columns)
  local down =
    cell_axis(view[4], view[3], height, camera.ylog, extent[4], (extent[3] - extent[4]) / rows)
  local smooth = layer.smooth
  if smooth == nil then
    smooth = math.min(math.abs(across[2]), math.abs(down[2])) * 3 * sheet.scale > 1
  end
  local run = math.min(width, width * height // (16 * sheet.items) + 1)
  system.launch(
    "resample",
    "resample",
    "float32",
    ((width - 1) // run + 1) * height,
    sheet.pixels,
    sheet.size,
    run,
    found.colors,
    { columns, rows },
    across,
    down,
    smooth and 1 or 0
  )
end

function painters.contour(sheet, layer)
  local values, extent, levels = layer.values, layer.extent, layer.levels
  local rows, columns, real = values.shape[1], values.shape[2], real_for(sheet, values)
  local step_x, step_y = (extent[2] - extent[1]) / columns, (extent[3] - extent[4]) / rows
  if rows < 2 or columns < 2 or #levels == 0 then return end
  local colors, low, high = {}, layer.range[1], layer.range[2]
  for at, level in ipairs(levels) do
    colors[at] = lanes_of(
      layer.mapped and palette.shade(palette.ramp_of(layer), (level - low) / (high - low))
        or sheet.color
    )
  end
  local heights <close> = system.array_beside(values, levels, real)
  local inks <close> = system.array_beside(values, colors, "uint8")
  local run = math.min(columns - 1, values.size // (16 * sheet.items) + 1)
  system.launch(
    "strokes",
    "trace_contours",
    real,
    ((columns - 2) // run + 1) * (rows - 1),
    sheet.pixels,
    sheet.size,
    converted(layer.found, values, real),
    columns,
    rows,
    run,
    axis_of(sheet, "x", real, extent[1] + step_x / 2, step_x),
    axis_of(sheet, "y", real, extent[4] + step_y / 2, step_y),
    heights,
    inks,
    #levels,
    (layer.width or 1.3) * sheet.scale
  )
end

---@param layer clune.view.Placed
---@param camera clune.view.Camera
---@param scale number
---@param color integer
---@return any # an RGBA array
function sheets.draw(layer, camera, scale, color)
  local width, height = paint.pixels_of(camera.area, scale)
  local beside = layer.values or layer.y.array
  local pixels = system.zeros_beside(beside, { height, width, 4 }, "uint8")
  local items = system.device_of(beside) and 512 or 16384
  painters[layer.kind](
    {
      pixels = pixels,
      size = { width, height },
      camera = camera,
      scale = scale,
      color = color,
      items = items,
    },
    layer
  )
  return pixels
end

return sheets
