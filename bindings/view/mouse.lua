-- frame.mouse: what a demo is told of the pointer.
local Cell = require "clune.view.cell"

---@param index number
---@param count integer
---@return integer
local function inside(index, count) return math.floor(math.max(1, math.min(count, index))) end

---@param session clune.view.Session
---@param x number
---@param y number
---@return integer column
---@return integer row
local function element_at(session, x, y)
  local shown = session.shown
  local covers, columns, rows = session.camera:extent(), session:frame_size()
  if shown then covers, columns, rows = shown.covers, shown.columns, shown.rows end
  local column, row = Cell.element_at(covers, rows, columns, x, y)
  if shown and shown.chart and shown.values then
    local along = shown.chart.layers[1].x
    column = (x - along.start) / along.step + 1.5
  end
  return inside(column, columns), inside(row, rows)
end

---Takes the session's wheel steps, and notes the place for the next frame's motion.
---@param session clune.view.Session
---@return clune.Mouse
return function(session)
  local mouse, camera, before = session.mouse, session.camera, session.pointer
  local x, y = camera:middle()
  x, y = mouse.x or x, mouse.y or y
  local column, row = element_at(session, x, y)
  local last_x, last_y = x, y
  local pointer = mouse.x and { camera:to_screen(x, y) }
  if pointer and before then
    -- Through the screen, so that a view that moves under a still mouse is no motion.
    last_x, last_y = camera:to_world(table.unpack(before))
    if math.abs(pointer[1] - before[1]) < 1e-3 then last_x = x end
    if math.abs(pointer[2] - before[2]) < 1e-3 then last_y = y end
  end
  local wheel = mouse.wheel or 0
  session.pointer, mouse.wheel = pointer, nil
  return {
    x = x,
    y = y,
    dx = x - last_x,
    dy = y - last_y,
    down = mouse.down == true,
    right = mouse.right == true,
    wheel = wheel,
    column = column,
    row = row,
  }
end
