-- The layers that are drawn from the host: short series, and arrows.
local palette = require "clune.view.palette"

local marks = { line_width = 1.8, dot_size = 6 }

-- Points from one arrow to the next, at least.
local arrow_pitch = 22

---@param layer clune.view.Placed
---@param chart clune.view.Chart
---@param theme clune.view.Theme
---@return integer
function marks.color(layer, chart, theme)
  if layer.color then return layer.color end
  if layer.turn then return theme.cycle[(layer.turn - 1) % #theme.cycle + 1] end
  if layer.mapped then return palette.shade(palette.ramp_of(layer), 0.5) end
  return chart.has_image and 0xffffffe0 or theme.text
end

---@param canvas any
---@param x number
---@param y number
---@param size number
---@param color integer
function marks.dot(canvas, x, y, size, color) canvas:line({ x, y, x, y }, size, color) end

---@param canvas any
---@param x number
---@param y number
---@param dx number from its tail to its tip
---@param dy number
---@param width number
---@param color integer
function marks.arrow(canvas, x, y, dx, dy, width, color)
  local length = math.sqrt(dx * dx + dy * dy)
  local head = math.min(0.4, (3 + 2 * width) / length)
  local tip_x, tip_y, back_x, back_y = x + dx / 2, y + dy / 2, -dx * head, -dy * head
  canvas:line({ x - dx / 2, y - dy / 2, tip_x, tip_y }, width, color)
  canvas:line({
    tip_x + back_x - back_y * 0.45,
    tip_y + back_y + back_x * 0.45,
    tip_x,
    tip_y,
    tip_x + back_x + back_y * 0.45,
    tip_y + back_y - back_x * 0.45,
  }, width, color)
end

---@param layer clune.view.Placed
---@param camera clune.view.Camera
---@return number[] # x and y in turn
local function on_screen(layer, camera)
  local xs, ys, points, place = layer.x:values(), layer.y:values(), {}, camera:placer()
  for at = 1, #xs do
    points[2 * at - 1], points[2 * at] = place(xs[at], ys[at])
  end
  return points
end

---@alias clune.view.Painter fun(canvas, layer: clune.view.Placed, camera: clune.view.Camera, color)
---@type table<string, clune.view.Painter>
local painters = {}

---A point between two gaps would not show without a dot.
function painters.line(canvas, layer, camera, color)
  local points, width = on_screen(layer, camera), layer.width or marks.line_width
  local function is_gap(at) return not points[at] or (points[at] + points[at + 1]) * 0 ~= 0 end
  canvas:line(points, width, color)
  for at = 1, #points, 2 do
    if layer.size or is_gap(at - 2) and is_gap(at + 2) then
      marks.dot(canvas, points[at], points[at + 1], layer.size or (2 * width), color)
    end
  end
end

function painters.scatter(canvas, layer, camera, color)
  local points, size = on_screen(layer, camera), layer.size or marks.dot_size
  local shades, range = layer.shades and layer.shades:values(), layer.range
  local ramp = shades and palette.ramp_of(layer)
  for at = 1, #points // 2 do
    if shades then color = palette.shade(ramp, (shades[at] - range[1]) / (range[2] - range[1])) end
    marks.dot(canvas, points[2 * at - 1], points[2 * at], size, color)
  end
end

function painters.bars(canvas, layer, camera, color)
  local xs, ys, place, area = layer.x:values(), layer.y:values(), camera:placer(), camera.area
  local function inside(y) return math.max(area.y - 1, math.min(area.y + area.height + 1, y)) end
  local base = inside(camera:base_line())
  for at = 1, #xs do
    local left, y = place(xs[at] + layer.shift - layer.width / 2, ys[at])
    local right = place(xs[at] + layer.shift + layer.width / 2, ys[at])
    if y - y == 0 then
      y = inside(y)
      canvas:box(
        math.min(left, right),
        math.min(y, base),
        math.abs(right - left),
        math.abs(y - base),
        color
      )
    end
  end
end

---The cells of one axis that get an arrow: those in view, thinned to leave room.
---@param first number the view's ends, in cells from 0
---@param last number
---@param cells integer
---@param length number of the view, in points
---@return integer[]? # a range with its step
local function thinned(first, last, cells, length)
  local low, high = math.min(first, last), math.max(first, last)
  if not (low < cells and high > 0 and high - low < math.huge) then return nil end
  local stride = math.ceil(math.max(1, math.min(cells, (high - low) / length * arrow_pitch)))
  local start = math.floor(math.max(0, low)) // stride * stride + (stride + 1) // 2
  local stop = math.ceil(math.min(cells, high))
  return start <= stop and { start, stop, stride } or nil
end

---Downloads only the arrows that there is room for.
---@param layer clune.view.Placed
---@param camera clune.view.Camera
---@return table?
function marks.fetch_arrows(layer, camera)
  local view, extent, shape, area =
    camera:data_extent(), layer.extent, layer.values.shape, camera.area
  local across, down = (extent[2] - extent[1]) / shape[2], (extent[3] - extent[4]) / shape[1]
  local columns =
    thinned((view[1] - extent[1]) / across, (view[2] - extent[1]) / across, shape[2], area.width)
  local rows =
    thinned((view[3] - extent[4]) / down, (view[4] - extent[4]) / down, shape[1], area.height)
  if not (rows and columns) then return nil end
  return {
    u = layer.values[{ rows, columns }]:totable(),
    v = layer.others[{ rows, columns }]:totable(),
    x = extent[1] + (columns[1] - 0.5) * across,
    y = extent[4] + (rows[1] - 0.5) * down,
    dx = columns[3] * across,
    dy = rows[3] * down,
  }
end

---All but the longest fiftieth fit between their neighbours, so one spike does not shrink the rest.
---@param arrows table
---@return number
local function typical_length(arrows)
  local lengths = {}
  for row, us in ipairs(arrows.u) do
    for column, u in ipairs(us) do
      local length = math.sqrt(u ^ 2 + arrows.v[row][column] ^ 2)
      lengths[#lengths + 1] = length > 0 and length < math.huge and length or nil
    end
  end
  table.sort(lengths)
  return lengths[math.ceil(0.98 * #lengths)] or 1
end

---@param canvas any
---@param layer clune.view.Placed
---@param arrows table from fetch_arrows
---@param camera clune.view.Camera
---@param color integer
function marks.draw_arrows(canvas, layer, arrows, camera, color)
  local place, view, typical = camera:placer(), camera:extent(), typical_length(arrows)
  local x, y = place(arrows.x, arrows.y)
  local next_x, next_y = place(arrows.x + arrows.dx, arrows.y + arrows.dy)
  local reach = math.min(math.abs(next_x - x), math.abs(next_y - y), 4 * arrow_pitch)
  if camera.xlog or camera.ylog then reach = arrow_pitch end
  reach = 0.9 * reach * (layer.size or 1)
  local right, down = view[2] > view[1] and 1 or -1, view[4] > view[3] and -1 or 1
  for row, us in ipairs(arrows.u) do
    for column, u in ipairs(us) do
      local v = arrows.v[row][column]
      local scale = reach / math.max(typical, math.sqrt(u ^ 2 + v ^ 2) / 2)
      x, y = place(arrows.x + (column - 1) * arrows.dx, arrows.y + (row - 1) * arrows.dy)
      marks.arrow(canvas, x, y, u * scale * right, v * scale * down, layer.width or 1.2, color)
    end
  end
end

---@param canvas any
---@param layer clune.view.Placed a short series
---@param camera clune.view.Camera
---@param color integer
function marks.draw_series(canvas, layer, camera, color)
  painters[layer.kind](canvas, layer, camera, color)
end

return marks
