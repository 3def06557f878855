-- A plot with all that it left open settled: ranges, extents, colours and the places of bars.
local ticks = require "clune.view.ticks"

---@class clune.view.Placed: clune.view.Layer
---@field turn integer? its place in the theme's cycle of colours
---@field mapped boolean? it takes its colours from a map, over `range`
---@field shift number of a bar from its x
---@field extent number[]
---@field range number[]
---@field levels number[]

---@class clune.view.Chart: clune.view.Plot
---@field layers clune.view.Placed[]
---@field home number[] the extent in full view; powers of ten along a log axis
---@field field clune.view.Placed? the first layer that has rows and columns
---@field bar clune.view.Placed? the one that the colour bar is for
---@field aspect number? the width over the height, if that is fixed
---@field steps { x: number?, y: number? } 1 along an axis that counts
---@field categories string[]?
---@field has_image boolean?

local chart = {}

-- Beyond these, a zoomed or panned view would overflow or have no digits left.
local largest, least_span, least_share = 1e300, 1e-290, 1e-12

---@param layer clune.view.Placed
---@return number[]
local function color_range(layer)
  local found = layer.found
  if not (layer.range or found.range) then
    found.range = layer.shades and layer.shades:range() or layer.values:finite_range():totable()
  end
  local range = layer.range or found.range
  local low, high = range[1] or 0, range[2] or 0
  if low ~= high then return { low, high } end
  local margin = math.max(math.abs(low) / 20, 0.5)
  return { low - margin, high + margin }
end

---@param layer clune.view.Placed
local function settle_colors(layer)
  local is_field = layer.values and layer.values.ndim == 2 and layer.kind ~= "arrows"
  if not (is_field or layer.shades) then return end
  layer.range = color_range(layer)
  local levels = layer.levels
  if type(levels) == "number" then
    layer.levels = ticks.round(layer.range[1], layer.range[2], levels)
  end
end

---The least gap between neighbours, or for a long series the mean one.
---@param x clune.view.Series
---@return number
local function spacing(x)
  local gap = math.huge
  if x.count > x.longest_on_host then
    local range = x:range()
    gap = range[1] and (range[2] - range[1]) / (x.count - 1) or 1
  else
    local values = x:values()
    for at = 2, #values do
      local next_gap = math.abs(values[at] - values[at - 1])
      if next_gap > 0 and next_gap < gap then gap = next_gap end
    end
  end
  return gap > 0 and gap < math.huge and gap or 1
end

---Layers of bars that name no width stand side by side.
---@param layers clune.view.Placed[]
local function arrange_bars(layers)
  local sharing = {}
  for _, layer in ipairs(layers) do
    sharing[#sharing + 1] = layer.kind == "bars" and not layer.width and layer or nil
  end
  for at, layer in ipairs(sharing) do
    layer.width = 0.8 * spacing(layer.x) / #sharing
    layer.shift = (at - (#sharing + 1) / 2) * layer.width
  end
end

---@class clune.view.Span
---@field low number
---@field high number
---@field firm table<number, true> ends that get no margin
---@field reversed boolean?

---@param span clune.view.Span
---@param value number?
---@param log boolean?
---@param firm boolean?
local function include(span, value, log, firm)
  if not value or log and value <= 0 then return end
  value = log and math.log(value, 10) or math.max(-largest, math.min(largest, value))
  span.low, span.high = math.min(span.low, value), math.max(span.high, value)
  if firm then span.firm[value] = true end
end

---@param layers clune.view.Placed[]
---@param axis "x"|"y"
---@param log boolean?
---@return clune.view.Span
local function span_of(layers, axis, log)
  local span, at = { low = math.huge, high = -math.huge, firm = {} }, axis == "x" and 1 or 3
  for _, layer in ipairs(layers) do
    if layer.values then
      local first, last = layer.extent[at], layer.extent[at + 1]
      local half_cell = math.abs(last - first) / layer.values.shape[axis == "x" and 2 or 1] / 2
      if span.reversed == nil then span.reversed = first > last end
      include(span, log and first <= 0 and half_cell or first, log, true)
      include(span, log and last <= 0 and half_cell or last, log, true)
    else
      local range = layer[axis]:range(log)
      local reach = layer.kind == "bars" and axis == "x" and layer.width / 2 or 0
      local shift = axis == "x" and layer.shift or 0
      include(span, range[1] and range[1] + shift - reach, log)
      include(span, range[2] and range[2] + shift + reach, log)
      if layer.kind == "bars" and axis == "y" then include(span, 0, log, true) end
    end
  end
  return span
end

---@param layers clune.view.Placed[]
---@param axis "x"|"y"
---@param log boolean?
---@param range number[]?
---@return number
---@return number
local function ends_of(layers, axis, log, range)
  if range and not log then return range[1], range[2] end
  if range and range[1] > 0 and range[2] > 0 then
    return math.log(range[1], 10), math.log(range[2], 10)
  end
  local span = span_of(layers, axis, log)
  local low, high = span.low, span.high
  if low > high then return 0, 1 end
  if high - low < math.max(least_span, math.abs(low) * least_share) then
    local margin = math.abs(low) > least_span and not log and math.abs(low) / 20 or 0.5
    return low - margin, high + margin
  end
  local margin = (high - low) / 20
  low, high = low - (span.firm[low] and 0 or margin), high + (span.firm[high] and 0 or margin)
  if span.reversed then return high, low end
  return low, high
end

---A field keeps its proportions, unless that would make it a sliver.
---@param self clune.view.Chart
---@return number?
local function aspect_of(self)
  if not self.field or self.xlog or self.ylog then return nil end
  local home = self.home
  local aspect = math.abs((home[2] - home[1]) / (home[4] - home[3]))
  return aspect >= 0.2 and aspect <= 5 and aspect or nil
end

---@param plot clune.view.Plot
---@param extent number[]? for fields that have none
---@return clune.view.Placed[]
local function place_layers(plot, extent)
  local placed, turn = {}, 0
  for _, layer in ipairs(plot) do
    extent = extent or layer.extent
  end
  for at, layer in ipairs(plot) do
    placed[at] = setmetatable({ shift = 0 }, { __index = layer })
    if layer.values then
      local shape = layer.values.shape
      placed[at].extent = layer.extent or extent or { 0.5, shape[2] + 0.5, shape[1] + 0.5, 0.5 }
    elseif not (layer.color or layer.shades) then
      turn = turn + 1
      placed[at].turn = turn
    end
  end
  arrange_bars(placed)
  return placed
end

---Waits for the ranges of the layers' values.
---@param plot clune.view.Plot
---@param defaults { extent: number[]?, xrange: number[]?, yrange: number[]? }
---@return clune.view.Chart
function chart.of(plot, defaults)
  local self = setmetatable({ layers = place_layers(plot, defaults.extent) }, { __index = plot })
  ---@cast self clune.view.Chart
  local counts = #plot > 0
  for _, layer in ipairs(self.layers) do
    self.has_image = self.has_image or layer.kind == "image"
  end
  for _, layer in ipairs(self.layers) do
    settle_colors(layer)
    local plain = layer.kind == "contour" and (layer.color or self.has_image and not layer.colormap)
    layer.mapped = layer.range ~= nil
      and (layer.shades ~= nil or layer.values ~= nil)
      and not plain
      and (layer.shades ~= nil or layer.values.ndim == 2)
    self.bar = self.bar or layer.mapped and layer or nil
    self.field = self.field or layer.values and layer
    self.categories = self.categories or layer.categories
    counts = counts and (layer.values and layer.extent[1] == 0.5 or layer.x and layer.x.step == 1)
  end
  local left, right = ends_of(self.layers, "x", plot.xlog, plot.xrange or defaults.xrange)
  self.home = { left, right, ends_of(self.layers, "y", plot.ylog, plot.yrange or defaults.yrange) }
  self.aspect = aspect_of(self)
  self.steps = {
    x = counts and 1 or nil,
    y = counts and self.field and self.field.extent[4] == 0.5 and 1 or nil,
  }
  return self
end

return chart
