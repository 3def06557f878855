-- The place under the mouse, and the value there.
local Cell = require "clune.view.cell"
local Series = require "clune.view.series"
local paint = require "clune.view.paint"

---@param arrays any[] of one shape
---@param covers number[]
---@param x number
---@param y number
---@return string?
local function field_text(arrays, covers, x, y)
  local shape, parts = arrays[1].shape, {}
  local column, row = Cell.element_at(covers, shape[1], shape[2], x, y)
  if not (column >= 1 and column <= shape[2] and row >= 1 and row <= shape[1]) then return nil end
  for at, array in ipairs(arrays) do
    parts[at] = array[{ row, column }]
  end
  if #shape == 3 then parts = parts[1]:totable() end
  for at, part in ipairs(parts) do
    parts[at] = paint.number(part, #parts > 1 and 3 or 6)
  end
  return ("[%d, %d] = %s"):format(row, column, table.concat(parts, " "))
end

---The point of a series that is nearest: along x alone, unless it is a scatter.
---@param layer clune.view.Placed
---@param camera clune.view.Camera
---@param x number
---@param y number
---@return integer?
local function nearest_point(layer, camera, x, y)
  local xs, ys = layer.x, layer.y
  if xs.start then
    local index = (x - xs.start) / xs.step + 1.5
    return index >= 1 and index < xs.count + 1 and math.floor(index) or nil
  end
  local x_step, y_step = camera:resolution(x, y)
  local y_weight = layer.kind == "scatter" and 1 / y_step or 0
  if xs.count > Series.longest_on_host then
    local real = Series.widest(xs.array)
    local distance = ((xs.array:astype(real) - x) / x_step):hypot(
      (ys.array:astype(real) - y) * y_weight
    )
    return distance:isfinite():where(distance, math.huge):argmin()
  end
  local found, least = nil, math.huge
  for at, value in ipairs(xs:values()) do
    local distance = ((value - x) / x_step) ^ 2 + ((ys:at(at) - y) * y_weight) ^ 2
    if distance < least then
      found, least = at, distance
    end
  end
  return found
end

---@param chart clune.view.Chart
---@param camera clune.view.Camera
---@param x number
---@param y number
---@return string?
local function chart_text(chart, camera, x, y)
  local field = chart.field
  local text = field and field_text({ field.values, field.others }, field.extent, x, y)
  -- Over a field, only a point that the mouse is on counts.
  local least, mouse_x, mouse_y = text and 8 ^ 2 or math.huge, camera:to_screen(x, y)
  for _, layer in ipairs(chart.layers) do
    local index = layer.y and nearest_point(layer, camera, x, y)
    local at_x, at_y = index and layer.x:at(index), index and layer.y:at(index)
    local screen_x, screen_y = camera:to_screen(at_x or (0 / 0), at_y or (0 / 0))
    local distance = (screen_x - mouse_x) ^ 2 + (screen_y - mouse_y) ^ 2
    if index and (distance < least or not text) then
      local value = paint.number(at_y, 6)
      if not layer.x.start then value = ("(%s, %s)"):format(paint.number(at_x, 6), value) end
      least, text =
        distance == distance and distance or least,
        ("%s[%d] = %s"):format(layer.label and layer.label .. " " or "", index, value)
    end
  end
  return text
end

---@param pane clune.view.Pane
---@param mouse { x: number, y: number }
---@param with_value boolean
---@return string
return function(pane, mouse, with_value)
  local camera, shown = pane.cell.camera, pane.shown
  local x, y = camera:to_world(mouse.x, mouse.y)
  local x_step, y_step = camera:resolution(x, y)
  local place = ("x %s  y %s"):format(paint.coordinate(x, x_step), paint.coordinate(y, y_step))
  if not with_value then return place end
  -- The demo may have freed its array since.
  local ok, value = pcall(
    function()
      return shown.chart and chart_text(shown.chart, camera, x, y)
        or not shown.chart and field_text({ shown.values }, shown.covers, x, y)
    end
  )
  return ok and value and place .. "  " .. value or place
end
