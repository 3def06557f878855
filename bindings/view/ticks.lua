-- Where the ticks of an axis go, and what they say.
local paint = require "clune.view.paint"

---@class clune.view.Ticks
---@field [integer] { value: number, label: string?, place: number? } a minor one has no label
---@field note string? the factor and the offset that the labels leave out

local ticks = {}

-- What fits beside a y axis.
local longest_label = 7

---Round numbers between two ends, about `wanted` of them.
---@param first number
---@param last number
---@param wanted number
---@param least_step number?
---@return number[]
---@return number step
function ticks.round(first, last, wanted, least_step)
  local low, high = math.min(first, last), math.max(first, last)
  local rough = math.max((high - low) / math.max(wanted, 1), least_step or 0)
  if not (rough > 1e-305 and rough < math.huge) then return {}, 1 end
  local power = 10 ^ math.floor(math.log(rough, 10))
  local ratio = rough / power
  local step = power * (ratio < 1.5 and 1 or ratio < 3.5 and 2 or ratio < 7.5 and 5 or 10)
  local values, start = {}, -((-low / step + 1e-9) // 1)
  for count = 0, 1000 do
    local value = (start + count) * step
    if value > high + step * 1e-9 or value ~= value then break end
    values[#values + 1] = value
  end
  return values, step
end

local raised = { "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹", [0] = "⁰" }

---@param exponent integer
---@return string
local function power_text(exponent)
  local digits = ("%d")
    :format(exponent)
    :gsub(".", function(digit) return raised[tonumber(digit)] or "⁻" end)
  return "10" .. digits
end

---@param values number[]
---@param step number
---@param offset number
---@param factor number
---@return clune.view.Ticks
---@return boolean # whether the labels are short and plain
local function label_all(values, step, offset, factor)
  local found, short = {}, true
  for at, value in ipairs(values) do
    local label = paint.coordinate((value - offset) / factor, step / factor)
    found[at] = { value = value, label = label }
    short = short and utf8.len(label) <= longest_label and not label:find("e")
  end
  return found, short
end

---@param first number
---@param last number
---@param wanted number
---@param least_step number?
---@return clune.view.Ticks
function ticks.linear(first, last, wanted, least_step)
  local values, step = ticks.round(first, last, wanted, least_step)
  local found, short = label_all(values, step, 0, 1)
  if short then return found end
  local unit, offset, notes = 10 ^ (math.floor(math.log(step, 10) + 1e-9) + 1), 0, {}
  if math.abs(values[1]) > 1000 * step then offset = values[1] // unit * unit end
  found, short = label_all(values, step, offset, 1)
  if not short then
    local largest = math.max(math.abs(values[1] - offset), math.abs(values[#values] - offset), step)
    local exponent = math.floor(math.log(largest, 10) + 1e-9)
    found, notes[1] = label_all(values, step, offset, 10 ^ exponent), "×" .. power_text(exponent)
  end
  if offset ~= 0 then
    notes[#notes + 1] = (offset > 0 and "+" or "") .. paint.coordinate(offset, math.min(unit, 1e5))
  end
  found.note = table.concat(notes, " ")
  return found
end

---The ends are powers of ten, and so are the ticks' values.
---@param first number
---@param last number
---@param wanted number
---@return clune.view.Ticks
function ticks.logarithmic(first, last, wanted)
  local low, high = math.max(math.min(first, last), -323), math.min(math.max(first, last), 308)
  if high - low < 0.8 then
    local found = ticks.linear(10 ^ low, 10 ^ high, wanted)
    for _, tick in ipairs(found) do
      tick.value = math.log(tick.value, 10)
    end
    return found
  end
  local stride = math.tointeger(select(2, ticks.round(low, high, wanted * 1.3, 1))) or 1
  local found, few = {}, high - low < 2 and wanted > 3
  for exponent = math.floor(low), math.floor(high + 1e-9) do
    for multiple = 1, stride == 1 and 9 or 1 do
      local value, label = exponent + math.log(multiple, 10), nil
      if few and math.abs(exponent) < 4 and (multiple <= 2 or multiple == 5) then
        label = paint.coordinate(multiple * 10.0 ^ exponent, 10.0 ^ exponent)
      elseif few and (multiple == 2 or multiple == 5) then
        label = multiple .. "×" .. power_text(exponent)
      elseif multiple == 1 and exponent % stride == 0 then
        label = power_text(exponent)
      end
      if value >= low - 1e-9 and value <= high + 1e-9 and (label or stride <= 10) then
        found[#found + 1] = { value = value, label = label }
      end
    end
  end
  return found
end

---@param first number
---@param last number
---@param wanted number
---@param names string[] for 1, 2 and so on
---@return clune.view.Ticks
function ticks.named(first, last, wanted, names)
  local found = {}
  for _, value in ipairs((ticks.round(first, last, wanted, 1))) do
    found[#found + 1] = names[value] and { value = value, label = names[value] } or nil
  end
  return found
end

return ticks
