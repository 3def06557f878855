-- The panel of widgets. Drawing it also lays it out, and leaves the places that take the mouse.
local paint = require "clune.view.paint"
local palette = require "clune.view.palette"
local widgets = require "clune.view.widgets"

local colors, styles = paint.colors, paint.styles

---@class clune.view.Target: clune.view.Rect
---@field param clune.view.Param
---@field option any of a choice

---@class clune.view.Panel
---@field rect clune.view.Rect
---@field targets clune.view.Target[]
---@field private room clune.view.Rect? the part that scrolls
---@field private scroll number
---@field private overflow number
---@field typing clune.view.Typing?
---@field private ramp string the colours of the bar
local Panel = { width = 248 }
Panel.__index = Panel

local margin, knob, bar_height = 18, widgets.knob, 68

---@return clune.view.Panel
function Panel.new()
  return setmetatable(
    {
      rect = { x = 0, y = 0, width = 0, height = 0 },
      targets = {},
      scroll = 0,
      overflow = 0,
    },
    Panel
  )
end

---Brings to the host the readouts that have come, and the colour bar's colours and ends.
---@param session clune.view.Session
---@param shown clune.view.Shown?
function Panel:fetch(session, shown)
  session.readouts:update()
  if not (shown and shown.kind == "field") then return end
  if type(shown.range) == "userdata" then
    local found <close> = shown.range
    shown.range = found:totable()
  end
  self.ramp = palette.ramp(session.demo.colormap, shown.values)
end

---@private
---@param canvas any
---@param range number[]
function Panel:draw_bar(canvas, range)
  local rect = self.rect
  local x, y, width =
    rect.x + margin, rect.y + rect.height - bar_height + 16, rect.width - 2 * margin
  for column = 0, width - 1 do
    canvas:box(x + column, y, 1, 14, palette.shade(self.ramp, (column + 0.5) / width))
  end
  canvas:box(x - 1, y - 1, width + 2, 16, colors.hover, 0, 1)
  for at = 1, 2 do
    local text = paint.number(range[at] + 0.0, paint.digits_between(range[1], range[2]))
    paint.text(canvas, text, x + (at - 1) * width, y + 28, styles.small, colors.dim, at - 1)
  end
end

---@param a clune.view.Target?
---@param param clune.view.Param
---@param option any
---@return boolean
local function is_target(a, param, option)
  return a ~= nil and a.param == param and a.option == option
end

---@param canvas any
---@param session clune.view.Session
---@param title string
---@param shown clune.view.Shown?
---@param mouse { x: number?, y: number?, held: clune.view.Target? }
function Panel:draw(canvas, session, title, shown, mouse)
  local rect = self.rect
  local range = shown and shown.kind == "field" and self.ramp and shown.range
  local has_bar = type(range) == "table" and rect.height > 3 * bar_height
  local room = {
    x = rect.x,
    y = rect.y,
    width = rect.width,
    height = rect.height - (has_bar and bar_height or 0),
  }
  local hovered = mouse.held or self:target_at(mouse.x, mouse.y)
  paint.box(canvas, rect, colors.panel)
  canvas:box(rect.x, rect.y, 1, rect.height, colors.rule)
  if has_bar then self:draw_bar(canvas, range) end

  self.scroll = math.max(0, math.min(self.scroll, self.overflow))
  self.targets, self.room = {}, room
  ---@type clune.view.Pen
  local pen = {
    canvas = canvas,
    x = rect.x + margin,
    y = rect.y + 16 - self.scroll,
    width = rect.width - 2 * margin,
    typing = self.typing,
    target = function(target, param, option)
      target.param, target.option = param, option
      self.targets[#self.targets + 1] = target
      return is_target(hovered, param, option), is_target(mouse.held, param, option)
    end,
  }
  paint.clip(canvas, room)
  for _, line in ipairs(paint.wrap(canvas, title, styles.title, pen.width, 3)) do
    paint.text(canvas, line, pen.x, pen.y + 11, styles.title, colors.text)
    pen.y = pen.y + 22
  end
  canvas:box(pen.x, pen.y + 11, pen.width, 1, colors.rule)
  pen.y = pen.y + 27
  for _, param in ipairs(session.demo.params) do
    local value = param:accept(session.params[param.name])
    if value == nil then value = param.default end
    widgets[param.kind](pen, param, value)
  end
  if session.readouts[1] and session.demo.params[1] then
    canvas:box(pen.x, pen.y, pen.width, 1, colors.rule)
    pen.y = pen.y + 14
  end
  for _, readout in ipairs(session.readouts) do
    widgets.readout(pen, readout)
  end
  self.overflow = math.max(0, pen.y + self.scroll - room.y - room.height)
  if self.overflow > 0 then
    local share = room.height / (room.height + self.overflow)
    canvas:box(
      rect.x + rect.width - 7,
      room.y + self.scroll * share + 3,
      4,
      room.height * share - 6,
      colors.hover,
      2
    )
  end
  canvas:clip()
end

---@param points number
function Panel:scroll_by(points) self.scroll = self.scroll + points end

---@param x number?
---@param y number?
---@return clune.view.Target?
function Panel:target_at(x, y)
  if not (self.room and self.rect.width > 0 and paint.contains(self.room, x, y)) then return nil end
  for _, target in ipairs(self.targets) do
    if paint.contains(target, x, y) then return target end
  end
  return nil
end

---The value that pressing a widget at x, or dragging to there, gives its parameter.
---@param target clune.view.Target
---@param x number
---@param value any the present one
---@return any
function Panel.value_for(target, x, value)
  local param, fraction = target.param, (x - target.x - knob) / (target.width - 2 * knob)
  if param.kind == "slider" then return param:value_at(fraction) end
  if param.kind == "color" then
    local parts = param:accept(value) or param:accept(param.default)
    parts[target.option] = math.floor(math.max(0, math.min(1, fraction)) * 200 + 0.5) / 200
    return parts
  end
  if param.kind == "toggle" then return not value end
  if param.kind == "choice" then return target.option end
  return param.kind == "button" or value
end

return Panel
