-- Colours, text styles, and the small helpers that everything on the screen is drawn with.
local check = require "clune.view.check"

local paint = {}

paint.colors = {
  stage = 0x0e1014ff,
  panel = 0x171a21ff,
  raised = 0x262b36ff,
  hover = 0x333a49ff,
  rule = 0x2a303cff,
  text = 0xe8ebf0ff,
  dim = 0x939cadff,
  accent = 0x5aa9ffff,
  on_accent = 0x0b1526ff,
  error = 0xff7b72ff,
  error_line = 0xff7b7226,
  warning = 0xffc857ff,
  veil = 0x0e1014a0,
  card = 0x171a21f4,
  white = 0xffffffff,
  shadow = 0x00000090,
  halo = 0x5aa9ff48,
}

---@alias clune.view.Style { size: number, mono: boolean }

---@type table<string, clune.view.Style>
paint.styles = {
  title = { size = 16, mono = false },
  body = { size = 13, mono = false },
  small = { size = 11.5, mono = false },
  tiny = { size = 10, mono = false },
  code = { size = 12, mono = true },
}

---The module that has canvases and windows, which a build without SDL lacks.
---@return table
function paint.native()
  local ok, native = pcall(require, "clune.window")
  if not ok then
    local message = "a window, axes or a resized picture (but not a plain --out) needs the viewer "
      .. "library, which is built when libsdl2-dev and fonts-dejavu-core are installed (%s)"
    check.fail("view", message, tostring(native):match("[^\n]*[^\n:]"))
  end
  return native
end

---@param canvas any
---@param text string
---@param style clune.view.Style
---@return number
function paint.width(canvas, text, style) return canvas:measure(text, style.size, style.mono) end

---Draws a line of text whose middle is at height y.
---@param canvas any
---@param text string
---@param x number
---@param y number
---@param style clune.view.Style
---@param color integer
---@param align number? the share of the text that lies left of x: 0, 0.5 or 1
---@return number # its width
function paint.text(canvas, text, x, y, style, color, align)
  local width = paint.width(canvas, text, style)
  canvas:text(text, style.size, style.mono, x - width * (align or 0), y + style.size * 0.36, color)
  return width
end

---Draws a line of text that reads upward, centred on x and on the height of `rect`.
---@param canvas any
---@param text string
---@param x number
---@param rect clune.view.Rect
---@param style clune.view.Style
---@param color integer
function paint.upright_text(canvas, text, x, rect, style, color)
  text = paint.fit(canvas, text, style, rect.height + 24)
  local y = rect.y + (rect.height + paint.width(canvas, text, style)) / 2
  canvas:text(text, style.size, style.mono, x + style.size * 0.36, y, color, true)
end

---The longest start of the text, in whole characters, that is no wider than `room`.
---@param canvas any
---@param text string
---@param style clune.view.Style
---@param room number
---@return string
local function head(canvas, text, style, room)
  local low, high = 0, math.min(#text, 2000)
  while low < high do
    local middle = (low + high + 1) // 2
    local cut = text:find("[^\128-\191]", middle + 1) or #text + 1
    if paint.width(canvas, text:sub(1, cut - 1), style) <= room then
      low = middle
    else
      high = middle - 1
    end
  end
  return low == 0 and "" or text:sub(1, (text:find("[^\128-\191]", low + 1) or #text + 1) - 1)
end

---@param canvas any
---@param text string
---@param style clune.view.Style
---@param room number
---@return string # the text, cut short with an ellipsis if it is too wide
function paint.fit(canvas, text, style, room)
  if paint.width(canvas, text, style) <= room then return text end
  return head(canvas, text, style, room - paint.width(canvas, "…", style)) .. "…"
end

---Breaks text into at most `most` lines, at spaces where it can.
---@param canvas any
---@param text string
---@param style clune.view.Style
---@param room number
---@param most integer
---@return string[]
function paint.wrap(canvas, text, style, room, most)
  local lines = {}
  for rest in text:gsub("\t", "    "):gmatch("[^\n]+") do
    while rest ~= "" do
      local line = head(canvas, rest, style, room)
      if #lines >= most or line == "" then
        if lines[1] then lines[#lines] = paint.fit(canvas, lines[#lines] .. " …", style, room) end
        return lines
      end
      if #line < #rest then line = line:match("^(.*%S.* )") or line end
      lines[#lines + 1], rest = line, rest:sub(#line + 1)
    end
  end
  return lines
end

---@param canvas any
---@param rect clune.view.Rect
---@param color integer
---@param radius number?
---@param line number? draws only an outline of this width
function paint.box(canvas, rect, color, radius, line)
  canvas:box(rect.x, rect.y, rect.width, rect.height, color, radius, line)
end

---@param canvas any
---@param x number
---@param y number
---@param radius number
---@param color integer
function paint.disc(canvas, x, y, radius, color)
  canvas:box(x - radius, y - radius, 2 * radius, 2 * radius, color, radius)
end

---@param canvas any
---@param rect clune.view.Rect
function paint.clip(canvas, rect) canvas:clip(rect.x, rect.y, rect.width, rect.height) end

---@param rect clune.view.Rect
---@param scale number
---@return integer width
---@return integer height
function paint.pixels_of(rect, scale)
  local function pixels(start, length)
    return math.max(1, math.floor((start + length) * scale + 0.5) - math.floor(start * scale + 0.5))
  end
  return pixels(rect.x, rect.width), pixels(rect.y, rect.height)
end

---@param rect clune.view.Rect
---@param x number?
---@param y number?
---@return boolean
function paint.contains(rect, x, y)
  return x ~= nil
    and x >= rect.x
    and x < rect.x + rect.width
    and y >= rect.y
    and y < rect.y + rect.height
end

---@param value number|boolean
---@param digits integer?
---@return string
function paint.number(value, digits)
  if math.type(value) ~= "float" then return (tostring(value):gsub("^%-", "−")) end
  if value ~= value then return "NaN" end
  return (("%." .. (digits or 5) .. "g"):format(value + 0.0):gsub(",", "."):gsub("%-", "−"))
end

---How many digits tell the ends of a range apart well.
---@param first number
---@param last number
---@return integer
function paint.digits_between(first, last)
  local span = math.abs(last - first)
  local shared = span > 0
      and span < math.huge
      and math.log(math.max(math.abs(first), span) / span, 10)
    or 0
  return math.min(4 + math.ceil(shared), 12)
end

---A coordinate with just the digits that tell it from one `resolution` away.
---@param value number
---@param resolution number
---@return string
function paint.coordinate(value, resolution)
  if not (resolution > 0 and resolution + math.abs(value) < math.huge) then
    return paint.number(value + 0.0)
  end
  local places = -math.floor(math.log(resolution, 10) + 1e-9)
  if math.abs(value) < resolution / 2 then value = 0.0 end
  if places < -5 or places > 20 or (places > 5 and math.abs(value) < 1e-3) then
    local digits = value == 0 and 1 or math.floor(math.log(math.abs(value), 10) + 1e-9) + places + 1
    return paint.number(value + 0.0, math.max(1, math.min(17, digits)))
  end
  return (
    ("%." .. math.max(0, math.min(20, places)) .. "f")
      :format(value)
      :gsub(",", ".")
      :gsub("^%-", "−")
  )
end

return paint
