-- How each kind of parameter and readout looks in the panel.
local paint = require "clune.view.paint"
local palette = require "clune.view.palette"

local colors, styles = paint.colors, paint.styles

local knob = 7

---Under each kind of parameter, a function of the pen, the parameter and its value.
local widgets = { knob = knob }

---What a widget needs to draw itself. Each moves `y` down past what it drew.
---@class clune.view.Pen
---@field canvas any
---@field x number
---@field y number
---@field width number
---@field typing clune.view.Typing?
---@field target fun(rect: table, param: clune.view.Param, option: any): boolean, boolean

---@param pen clune.view.Pen
---@param param { name: string }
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
  local hovered = pen.target({ x = pen.x, y = y - 11, width = pen.width, height = 22 }, param)
  local typed = pen.typing and pen.typing.param == param and pen.typing.text .. "▏"
  local text = typed or paint.number(value, 6)
  local width = math.min(pen.width, math.max(56, paint.width(pen.canvas, text, styles.code) + 8))
  local field = { x = pen.x + pen.width + 4 - width, y = pen.y - 1, width = width, height = 19 }
  if pen.target(field, param, "number") or typed then
    paint.box(pen.canvas, field, colors.raised, 4)
  end
  if typed then paint.box(pen.canvas, field, colors.accent, 4, 1) end
  heading(pen, param, text)
  track(pen, y, param:fraction(value), colors.accent, hovered, knob)
  pen.y = pen.y + 50
end

function widgets.orbit(pen, param, camera)
  pen.target({ x = pen.x, y = pen.y, width = pen.width, height = 18 }, param)
  local angles = ("%s° %s° "):format(
    paint.coordinate(camera.yaw, 1),
    paint.coordinate(camera.pitch, 1)
  )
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

---@param pen clune.view.Pen
---@param samples number[]
local function strip_chart(pen, samples)
  local canvas, rect = pen.canvas, { x = pen.x, y = pen.y, width = pen.width, height = 58 }
  local low, high, points = math.huge, -math.huge, {}
  for _, sample in ipairs(samples) do
    if sample - sample == 0 then
      low, high = math.min(low, sample), math.max(high, sample)
    end
  end
  for at, sample in ipairs(samples) do
    local share = high > low and (sample / 2 - low / 2) / (high / 2 - low / 2) or 0.5 + sample * 0
    points[2 * at - 1] = rect.x + 3 + (rect.width - 6) * (at - 1) / math.max(#samples - 1, 59)
    points[2 * at] = rect.y + rect.height - 15 - share * (rect.height - 30)
  end
  paint.box(canvas, rect, colors.stage, 4)
  canvas:line(points, 1.4, colors.accent)
  if high > low then
    local digits = paint.digits_between(low, high)
    paint.text(canvas, paint.number(high, digits), rect.x + 5, rect.y + 8, styles.tiny, colors.dim)
    paint.text(
      canvas,
      paint.number(low, digits),
      rect.x + 5,
      rect.y + rect.height - 7,
      styles.tiny,
      colors.dim
    )
  end
  pen.y = pen.y + rect.height + 12
end

---@param pen clune.view.Pen
---@param readout clune.view.Readout
function widgets.readout(pen, readout)
  heading(pen, readout, readout.text)
  pen.y = pen.y + 24
  if readout.samples then strip_chart(pen, readout.samples) end
end

return widgets
