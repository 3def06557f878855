-- What is drawn over and under the picture: the status line, the list of keys, errors and notes.
local paint = require "clune.view.paint"

local colors, styles = paint.colors, paint.styles

local overlays = { status_height = 26 }

---@param bytes integer
---@return string
local function memory_text(bytes)
  if bytes >= 2 ^ 30 then return ("%.2f GiB"):format(bytes / 2 ^ 30) end
  if bytes >= 2 ^ 20 then return ("%.1f MiB"):format(bytes / 2 ^ 20) end
  return ("%d KiB"):format(math.ceil(bytes / 1024))
end

---@class clune.view.Status
---@field probe string? what is under the mouse
---@field seconds number? that a frame takes
---@field rate number? frames a second
---@field bytes integer
---@field paused boolean
---@field recorded number? seconds

---@param canvas any
---@param rect clune.view.Rect
---@param status clune.view.Status
function overlays.status(canvas, rect, status)
  paint.box(canvas, rect, colors.panel)
  canvas:box(rect.x, rect.y, rect.width, 1, colors.rule)
  local left, right, y = rect.x + 12, rect.x + rect.width - 12, rect.y + rect.height / 2
  if status.recorded then
    local text = ("recording %d:%02d"):format(status.recorded // 60, status.recorded // 1 % 60)
    paint.disc(canvas, left + 5, y, 5, colors.error)
    left = left + 16 + paint.text(canvas, text, left + 16, y, styles.small, colors.error) + 18
  end
  if status.paused then
    left = left + paint.text(canvas, "paused", left, y, styles.small, colors.warning) + 18
  end
  if status.probe then
    left = left + paint.text(canvas, status.probe, left, y, styles.code, colors.text) + 18
  end

  local parts = {}
  if status.seconds then parts[1] = ("%.1f ms"):format(status.seconds * 1000) end
  if status.rate then parts[#parts + 1] = ("%.0f fps"):format(status.rate) end
  parts[#parts + 1] = memory_text(status.bytes) .. " on the device"
  parts[#parts + 1] = "H for keys"
  for count = #parts, 1, -1 do
    local text = table.concat(parts, "  ·  ", 1, count)
    if paint.width(canvas, text, styles.small) <= right - left then
      paint.text(canvas, text, right, y, styles.small, colors.dim, 1)
      return
    end
  end
end

---Dims `area`, and draws an empty card in its middle.
---@param canvas any
---@param area clune.view.Rect
---@param width number
---@param height number
---@return clune.view.Rect
local function card(canvas, area, width, height)
  local rect = {
    x = area.x + math.max(0, area.width - width) // 2,
    y = area.y + math.max(0, area.height - height) // 2,
    width = width,
    height = height,
  }
  paint.box(canvas, area, colors.veil)
  paint.box(canvas, rect, colors.card, 10)
  paint.box(canvas, rect, colors.hover, 10, 1)
  return rect
end

local gestures = {
  { "Wheel", "zoom about the cursor" },
  { "Right drag", "pan" },
  { "Right click", "reset a widget" },
  { "Click", "on a slider's number, to type one" },
}

---@param canvas any
---@param area clune.view.Rect
---@param commands { label: string, help: string }[]
function overlays.help(canvas, area, commands)
  local rows = {}
  for at, command in ipairs(commands) do
    rows[at] = { command.label, command.help }
  end
  table.move(gestures, 1, #gestures, #rows + 1, rows)
  local pitch = math.max(18, math.min(28, (area.height - 84) // #rows))
  local rect = card(canvas, area, 490, 72 + pitch * #rows)
  paint.text(canvas, "Keys and mouse", rect.x + 24, rect.y + 30, styles.title, colors.text)
  for at, row in ipairs(rows) do
    local y, width = rect.y + 40 + pitch * at, paint.width(canvas, row[1], styles.code)
    canvas:box(rect.x + 24, y - pitch / 2 + 3, width + 16, pitch - 6, colors.hover, 5)
    paint.text(canvas, row[1], rect.x + 32, y, styles.code, colors.text)
    paint.text(canvas, row[2], rect.x + 140, y, styles.body, colors.dim)
  end
end

---@param canvas any
---@param rect clune.view.Rect
---@param excerpt { number: integer, text: string }[]
---@param line integer?
local function listing(canvas, rect, excerpt, line)
  paint.box(canvas, rect, colors.stage, 6)
  for at, entry in ipairs(excerpt) do
    local y, guilty = rect.y + 18 * at - 1, entry.number == line
    if guilty then canvas:box(rect.x, y - 9, rect.width, 18, colors.error_line) end
    paint.text(
      canvas,
      tostring(entry.number),
      rect.x + 40,
      y,
      styles.code,
      guilty and colors.error or colors.dim,
      1
    )
    paint.text(
      canvas,
      paint.fit(canvas, entry.text, styles.code, rect.width - 64),
      rect.x + 54,
      y,
      styles.code,
      guilty and colors.text or colors.dim
    )
  end
end

---@param canvas any
---@param area clune.view.Rect
---@param report { heading: string, text: string, excerpt: table, line: integer?, advice: string }
function overlays.error(canvas, area, report)
  local width = math.max(200, math.min(820, area.width - 40))
  local inner = width - 48
  local code_height = #report.excerpt > 0 and area.height > 300 and 18 * #report.excerpt + 16 or 0
  local most = math.max(1, math.floor((area.height - code_height - 140) / 18))
  local lines = paint.wrap(canvas, report.text, styles.code, inner, most)
  local rect =
    card(canvas, area, width, 100 + 18 * #lines + (code_height > 0 and code_height + 12 or 0))
  local x, y = rect.x + 24, rect.y + 30
  paint.disc(canvas, x + 5, y, 5, colors.error)
  paint.text(
    canvas,
    paint.fit(canvas, report.heading, styles.title, inner - 20),
    x + 20,
    y,
    styles.title,
    colors.error
  )
  y = y + 14
  for _, line in ipairs(lines) do
    y = y + 18
    paint.text(canvas, line, x, y, styles.code, colors.text)
  end
  if code_height > 0 then
    listing(
      canvas,
      { x = x, y = y + 20, width = inner, height = code_height },
      report.excerpt,
      report.line
    )
  end
  paint.text(
    canvas,
    paint.fit(canvas, report.advice, styles.small, inner),
    x,
    rect.y + rect.height - 24,
    styles.small,
    colors.dim
  )
end

---A passing remark at the foot of the picture.
---@param canvas any
---@param area clune.view.Rect
---@param text string
function overlays.note(canvas, area, text)
  text = paint.fit(canvas, text, styles.body, area.width - 56)
  local width, middle = paint.width(canvas, text, styles.body) + 32, area.x + area.width / 2
  local rect = { x = middle - width / 2, y = area.y + area.height - 52, width = width, height = 32 }
  paint.box(canvas, rect, colors.card, 16)
  paint.box(canvas, rect, colors.hover, 16, 1)
  paint.text(canvas, text, middle, rect.y + 16, styles.body, colors.text, 0.5)
end

return overlays
