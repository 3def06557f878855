-- The legend of a plot, in the place where it hides the least.
local marks = require "clune.view.marks"
local paint = require "clune.view.paint"
local themes = require "clune.view.themes"

local legend = {}

local style, inset, pitch, sample_width = paint.styles.body, 8, 19, 26

-- Shares of the free room across and down, the usual places first.
local places = {
  { 1, 0 },
  { 0, 0 },
  { 0, 1 },
  { 1, 1 },
  { 1, 0.5 },
  { 0, 0.5 },
  { 0.5, 1 },
  { 0.5, 0 },
  { 0.5, 0.5 },
}

---It stays where it was unless another place is much better, lest it jump about in an animation.
---@param canvas any with the data on it
---@param area clune.view.Rect
---@param size number[]
---@param paper integer
---@param before integer?
---@return clune.view.Rect
---@return integer
local function choose(canvas, area, size, paper, before)
  local best, least, chosen = area, math.huge, 1
  for at, place in ipairs(places) do
    local rect = {
      x = area.x + inset + place[1] * (area.width - 2 * inset - size[1]),
      y = area.y + inset + place[2] * (area.height - 2 * inset - size[2]),
      width = size[1],
      height = size[2],
    }
    local hidden = canvas:inked(rect.x - 3, rect.y - 3, rect.width + 6, rect.height + 6, paper)
    hidden = hidden * (1 + at / 50) + at / 1e6
    if at == before then hidden = hidden / 2 - 1 / 1e4 end
    if hidden < least then
      best, least, chosen = rect, hidden, at
    end
  end
  return best, chosen
end

---@param canvas any
---@param layer clune.view.Placed
---@param x number
---@param y number
---@param color integer
local function draw_sample(canvas, layer, x, y, color)
  local middle = x + sample_width / 2
  if layer.kind == "bars" or layer.kind == "image" then
    canvas:box(x, y - 5, sample_width, 10, color)
  elseif layer.kind == "arrows" then
    marks.arrow(canvas, middle, y, sample_width - 4, 0, 1.2, color)
  elseif layer.kind ~= "scatter" then
    canvas:line({ x, y, x + sample_width, y }, math.min(layer.width or marks.line_width, 8), color)
  end
  if layer.kind == "scatter" or layer.kind == "line" and layer.size then
    marks.dot(
      canvas,
      middle,
      y,
      math.max(5, math.min(layer.size or marks.dot_size, 12)),
      color | 0xc0
    )
  end
end

---@param canvas any
---@param area clune.view.Rect
---@param chart clune.view.Chart
---@param theme clune.view.Theme
---@param before integer? what this returned last time
---@return integer?
function legend.draw(canvas, area, chart, theme, before)
  local entries, widest = {}, 0
  for _, layer in ipairs(chart.layers) do
    if layer.label and layer ~= chart.bar then
      local label = paint.fit(canvas, layer.label, style, area.width / 2)
      entries[#entries + 1] = { layer = layer, label = label }
      widest = math.max(widest, paint.width(canvas, label, style))
    end
  end
  if #entries == 0 then return nil end
  local rows = math.min(#entries, math.max(1, math.floor((area.height - 2 * inset - 8) / pitch)))
  local columns, column_width = (#entries - 1) // rows + 1, sample_width + widest + 16
  local size = { columns * column_width + 8, rows * pitch + 8 }
  local rect, chosen = choose(canvas, area, size, theme.paper, before)
  -- White marks on an image need a dark ground here too.
  local ground = chart.has_image and themes.dark or theme
  paint.box(canvas, rect, ground.legend, 4)
  paint.box(canvas, rect, ground.frame & ~0xff | 0x60, 4, 1)
  for at, entry in ipairs(entries) do
    local x = rect.x + 8 + (at - 1) // rows * column_width
    local y = rect.y + 4 + ((at - 1) % rows + 0.5) * pitch
    draw_sample(canvas, entry.layer, x, y, marks.color(entry.layer, chart, theme))
    paint.text(canvas, entry.label, x + sample_width + 8, y, style, ground.text)
  end
  return chosen
end

return legend
