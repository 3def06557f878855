-- The panel of widgets. Drawing it also lays it out, and leaves the places that take the mouse.
local paint = require "clune.view.paint"
local palette = require "clune.view.palette"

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
---@field private bar { canvas: any, colormap: string? }
local Panel = { width = 248 }
Panel.__index = Panel

local margin, knob, bar_height = 18, 7, 68

---@return clune.view.Panel
function Panel.new()
  return setmetatable(
    {
      rect = { x = 0, y = 0, width = 0, height = 0 },
      targets = {},
      scroll = 0,
      overflow = 0,
      bar = { canvas = paint.native().canvas() },
    },
    Panel
  )
end

---What a widget needs to draw itself. Each moves `y` down past what it drew.
---@class clune.view.Pen
---@field canvas any
---@field x number
---@field y number
---@field width number
---@field target fun(rect: table, param: clune.view.Param, option: any): boolean, boolean

---@param pen clune.view.Pen
---@param param clune.view.Param
---@param value string
---@param reserved number? room to leave on the right
local function heading(pen, param, value, reserved)
  local canvas, name = pen.canvas, param.name:gsub("_", " ")
  local kept = math.min(paint.width(canvas, name, styles.body), pen.width / 2)
  value = paint.fit(canvas, value, styles.code, pen.width - kept - 10)
  local used =
    paint.text(canvas, value, pen.x + pen.width, pen.y + 9, styles.code, colors.accent, 1)
  name = paint.fit(canvas, name, styles.body, pen.width - used - 8 - (reserved or 0))
  paint.text(canvas, name, pen.x, pen.y + 9, styles.body, colors.text)
end

---@type table<string, fun(pen: clune.view.Pen, param: clune.view.Param, value: any)>
local widgets = {}

function widgets.point(pen, param, value)
  pen.target({ x = pen.x, y = pen.y, width = pen.width, height = 18 }, param)
  heading(pen, param, paint.number(value.x, 6) .. ", " .. paint.number(value.y, 6))
  pen.y = pen.y + 32
end

---@param pen clune.view.Pen
---@param y number
---@param fraction number
---@param color integer
---@param hovered boolean
---@param radius number
local function track(pen, y, fraction, color, hovered, radius)
  local canvas, x = pen.canvas, pen.x + knob + (pen.width - 2 * knob) * fraction
  canvas:box(pen.x, y - 2, pen.width, 4, colors.hover, 2)
  canvas:box(pen.x, y - 2, x - pen.x, 4, color, 2)
  if hovered then paint.disc(canvas, x, y, radius + 4, colors.halo) end
  paint.disc(canvas, x, y, radius, colors.text)
end

function widgets.slider(pen, param, value)
  local y = pen.y + 29
  heading(pen, param, paint.number(value, 6))
  local hovered = pen.target({ x = pen.x, y = y - 11, width = pen.width, height = 22 }, param)
  track(pen, y, param:fraction(value), colors.accent, hovered, knob)
  pen.y = pen.y + 50
end

function widgets.orbit(pen, param, camera)
  pen.target({ x = pen.x, y = pen.y, width = pen.width, height = 18 }, param)
  local angles =
    ("%s° %s° "):format(paint.coordinate(camera.yaw, 1), paint.coordinate(camera.pitch, 1))
  heading(pen, param, angles .. paint.number(camera.distance, 3))
  pen.y = pen.y + 32
end

local channel_colors = { 0xf0655aff, 0x5cc46cff, 0x5a9bffff }

function widgets.color(pen, param, parts)
  local canvas, packed = pen.canvas, palette.pack(parts)
  heading(pen, param, ("#%06x    "):format(packed >> 8))
  canvas:box(pen.x + pen.width - 22, pen.y, 22, 18, packed, 4)
  canvas:box(pen.x + pen.width - 22, pen.y, 22, 18, colors.hover, 4, 1)
  for channel, color in ipairs(channel_colors) do
    local y = pen.y + 14 + 17 * channel
    local strip = { x = pen.x, y = y - 8, width = pen.width, height = 17 }
    local hovered = pen.target(strip, param, channel)
    track(pen, y, parts[channel], color, hovered, knob - 2)
  end
  pen.y = pen.y + 86
end

function widgets.toggle(pen, param, on)
  local x, y = pen.x + pen.width - 36, pen.y
  local hovered = pen.target({ x = pen.x, y = y - 4, width = pen.width, height = 26 }, param)
  heading(pen, param, "", 36)
  pen.canvas:box(x, y - 1, 36, 20, on and colors.accent or colors.hover, 10)
  paint.disc(
    pen.canvas,
    x + (on and 26 or 10),
    y + 9,
    7,
    (on or hovered) and colors.white or colors.dim
  )
  pen.y = y + 34
end

function widgets.choice(pen, param, value)
  heading(pen, param, "")
  local canvas, x, y = pen.canvas, pen.x, pen.y + 23
  for _, option in ipairs(param.options) do
    local label = paint.fit(canvas, param:text(option), styles.small, pen.width - 20)
    local width = math.ceil(paint.width(canvas, label, styles.small)) + 20
    if x > pen.x and x + width > pen.x + pen.width then
      x, y = pen.x, y + 29
    end
    local chip, chosen = { x = x, y = y, width = width, height = 24 }, option == value
    local hovered = pen.target(chip, param, option)
    paint.box(
      canvas,
      chip,
      chosen and colors.accent or hovered and colors.hover or colors.raised,
      6
    )
    paint.text(
      canvas,
      label,
      x + 10,
      y + 12,
      styles.small,
      chosen and colors.on_accent or colors.text
    )
    x = x + width + 5
  end
  pen.y = y + 40
end

function widgets.button(pen, param)
  local rect = { x = pen.x, y = pen.y, width = pen.width, height = 30 }
  local hovered, held = pen.target(rect, param)
  paint.box(
    pen.canvas,
    rect,
    held and colors.accent or hovered and colors.hover or colors.raised,
    6
  )
  local label = paint.fit(pen.canvas, (param.name:gsub("_", " ")), styles.body, pen.width - 16)
  paint.text(
    pen.canvas,
    label,
    rect.x + rect.width / 2,
    rect.y + 15,
    styles.body,
    held and colors.on_accent or colors.text,
    0.5
  )
  pen.y = pen.y + 42
end

---Brings the colour bar's colours and ends to the host.
---@param session clune.view.Session
function Panel:fetch(session)
  local shown, demo = session.shown, session.demo
  if not (shown and shown.kind == "field") then return end
  local found = shown.range
  if type(found) == "userdata" then
    shown.range = found:totable()
    found:free() -- or the pool would grow with the frames between two collections
  end
  local colormap = demo.colormap or "viridis"
  if self.bar.colormap == colormap then return end
  local ramp = {}
  for at = 1, 256 do
    ramp[at] = at
  end
  local rgba <close> =
    demo.context.array({ ramp }, "float32"):colorize { colormap = colormap, range = { 1, 256 } }
  self.bar.canvas:load(rgba)
  self.bar.colormap = colormap
end

---@private
---@param canvas any
---@param range number[]
function Panel:draw_bar(canvas, range)
  local rect = self.rect
  local x, y, width =
    rect.x + margin, rect.y + rect.height - bar_height + 16, rect.width - 2 * margin
  canvas:picture(self.bar.canvas, x, y, width, 14, true)
  canvas:box(x - 1, y - 1, width + 2, 16, colors.hover, 0, 1)
  local span = math.abs(range[2] - range[1])
  local digits = span > 0 and math.ceil(math.log(math.max(math.abs(range[1]), span) / span, 10))
    or 0
  for at = 1, 2 do
    paint.text(
      canvas,
      paint.number(range[at] + 0.0, math.min(4 + digits, 12)),
      x + (at - 1) * width,
      y + 28,
      styles.small,
      colors.dim,
      at - 1
    )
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
  local range = shown and shown.kind == "field" and self.bar.colormap and shown.range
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
