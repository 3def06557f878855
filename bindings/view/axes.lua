-- What surrounds a cell's data: its frame, ticks, labels, title and colour bar.
local paint = require "clune.view.paint"
local palette = require "clune.view.palette"
local ticks = require "clune.view.ticks"

local styles = paint.styles

local axes = {}

-- How far a label may reach past the right end of its axis.
local overhang = 18

---@param labels { title: string?, xlabel: string?, ylabel: string?, bar: clune.view.Placed? }
---@return { left: number, right: number, top: number, bottom: number }
function axes.margins(labels)
  local bar = labels.bar and (labels.bar.label and 84 or 68) or 0
  return {
    left = 66 + (labels.ylabel and 18 or 0),
    right = 22 + bar,
    top = 18 + (labels.title and 22 or 0),
    bottom = 38 + (labels.xlabel and 18 or 0),
  }
end

---@param canvas any
---@param found clune.view.Ticks
---@return number
local function widest_label(canvas, found)
  local widest = 0
  for _, tick in ipairs(found) do
    widest = math.max(widest, tick.label and paint.width(canvas, tick.label, styles.small) or 0)
  end
  return widest
end

---@class clune.view.Axes
---@field rect clune.view.Rect
---@field x clune.view.Ticks with each tick's `place` on the screen
---@field y clune.view.Ticks

---@param canvas any
---@param camera clune.view.Camera
---@param rect clune.view.Rect the part of the data that is in view
---@param chart { steps: table, categories: string[]? }
---@return clune.view.Axes
function axes.find(canvas, camera, rect, chart)
  local left, top = camera:to_plane(rect.x, rect.y)
  local right, bottom = camera:to_plane(rect.x + rect.width, rect.y + rect.height)
  local function across(wanted)
    if chart.categories then return ticks.named(left, right, 2 * wanted, chart.categories) end
    if camera.xlog then return ticks.logarithmic(left, right, wanted) end
    return ticks.linear(left, right, wanted, chart.steps.x)
  end
  local x = across(rect.width / 85)
  local needed = 1.7 * widest_label(canvas, x)
  if needed > 85 and not chart.categories then x = across(rect.width / needed) end
  local wanted = math.max(3, rect.height / 62)
  local y = camera.ylog and ticks.logarithmic(bottom, top, wanted)
    or ticks.linear(bottom, top, wanted, chart.steps.y)
  for _, tick in ipairs(x) do
    tick.place = math.min(camera:from_plane(tick.value, 0), rect.x + rect.width - 1)
  end
  for _, tick in ipairs(y) do
    tick.place = math.min(select(2, camera:from_plane(0, tick.value)), rect.y + rect.height - 1)
  end
  return { rect = rect, x = x, y = y }
end

---@param canvas any
---@param found clune.view.Axes
---@param theme clune.view.Theme
function axes.grid(canvas, found, theme)
  local rect = found.rect
  for _, tick in ipairs(found.x) do
    if tick.label then canvas:box(tick.place, rect.y, 1, rect.height, theme.grid) end
  end
  for _, tick in ipairs(found.y) do
    if tick.label then canvas:box(rect.x, tick.place, rect.width, 1, theme.grid) end
  end
end

---@param canvas any
---@param rect clune.view.Rect
---@param theme clune.view.Theme
local function frame(canvas, rect, theme)
  canvas:box(rect.x - 1, rect.y - 1, rect.width + 2, rect.height + 2, theme.frame, 0, 1)
end

---@param canvas any
---@param found clune.view.Axes
---@param theme clune.view.Theme
local function draw_x(canvas, found, theme)
  local rect, list = found.rect, found.x
  local right, bottom = rect.x + rect.width, rect.y + rect.height
  local room = list[2]
    and list[1].label
    and list[2].label
    and math.abs(list[2].place - list[1].place) - 4
  for _, tick in ipairs(list) do
    canvas:box(tick.place, bottom, 1, tick.label and 5 or 3, theme.frame)
    if tick.label then
      local label = paint.fit(canvas, tick.label, styles.small, math.max(room or rect.width, 56))
      local middle =
        math.min(tick.place, right + overhang - paint.width(canvas, label, styles.small) / 2)
      paint.text(canvas, label, middle, bottom + 16, styles.small, theme.ticks, 0.5)
    end
  end
  if list.note then
    paint.text(canvas, list.note, right, bottom + 31, styles.small, theme.ticks, 1)
  end
end

---@param canvas any
---@param list clune.view.Ticks
---@param x number the edge that they stand on
---@param top number
---@param side integer -1 for the left, 1 for the right
---@param theme clune.view.Theme
local function draw_upright(canvas, list, x, top, side, theme)
  for _, tick in ipairs(list) do
    local length = tick.label and 5 or 3
    canvas:box(side < 0 and x - length or x, tick.place, length, 1, theme.frame)
    if tick.label then
      paint.text(
        canvas,
        tick.label,
        x + 9 * side,
        tick.place,
        styles.small,
        theme.ticks,
        side < 0 and 1 or 0
      )
    end
  end
  if list.note then
    paint.text(
      canvas,
      list.note,
      side < 0 and x or x + 56,
      top - 9,
      styles.small,
      theme.ticks,
      side < 0 and 0 or 1
    )
  end
end

---@param canvas any
---@param rect clune.view.Rect of the data
---@param layer clune.view.Placed
---@param theme clune.view.Theme
local function draw_bar(canvas, rect, layer, theme)
  local bar = { x = rect.x + rect.width + 14, y = rect.y, width = 14, height = rect.height }
  local ramp, low, high = palette.ramp_of(layer), layer.range[1], layer.range[2]
  for row = 0, math.ceil(bar.height) - 1 do
    local color = palette.shade(ramp, 1 - (row + 0.5) / bar.height)
    canvas:box(bar.x, bar.y + row, bar.width, math.min(1, bar.height - row), color)
  end
  frame(canvas, bar, theme)
  local list = ticks.linear(low, high, math.max(3, bar.height / 62))
  for _, tick in ipairs(list) do
    tick.place = bar.y + math.min((high - tick.value) / (high - low) * bar.height, bar.height - 1)
  end
  draw_upright(canvas, list, bar.x + bar.width, bar.y, 1, theme)
  if not layer.label then return end
  local x = bar.x + bar.width + 22 + widest_label(canvas, list)
  paint.upright_text(canvas, layer.label, x, bar, styles.body, theme.text)
end

---@param canvas any
---@param found clune.view.Axes
---@param labels { title: string?, xlabel: string?, ylabel: string?, bar: clune.view.Placed? }
---@param theme clune.view.Theme
function axes.draw(canvas, found, labels, theme)
  local rect = found.rect
  local middle, room = rect.x + rect.width / 2, rect.width + 2 * overhang
  frame(canvas, rect, theme)
  draw_x(canvas, found, theme)
  draw_upright(canvas, found.y, rect.x, rect.y, -1, theme)
  if labels.bar then draw_bar(canvas, rect, labels.bar, theme) end
  if labels.title then
    local title, y =
      paint.fit(canvas, labels.title, styles.title, room), rect.y - (found.y.note and 27 or 18)
    paint.text(canvas, title, middle, y, styles.title, theme.text, 0.5)
  end
  if labels.xlabel then
    local label = paint.fit(canvas, labels.xlabel, styles.body, room)
    paint.text(canvas, label, middle, rect.y + rect.height + 38, styles.body, theme.text, 0.5)
  end
  if labels.ylabel then
    local x = rect.x - 24 - widest_label(canvas, found.y)
    paint.upright_text(canvas, labels.ylabel, x, rect, styles.body, theme.text)
  end
end

return axes
