-- What a plot is made of: how each kind of layer is declared and checked.
local Series = require "clune.view.series"
local check = require "clune.view.check"
local cl = require "clune"
local palette = require "clune.view.palette"
local system = require "clune.view.system"

---@class clune.view.Layer
---@field kind "line"|"scatter"|"bars"|"image"|"contour"|"arrows"
---@field x clune.view.Series
---@field y clune.view.Series
---@field shades clune.view.Series? the values that colour a scatter's points
---@field categories string[]? the names of bars
---@field values any of a field, and for arrows their x parts
---@field others any the y parts of arrows
---@field label string?
---@field color integer?
---@field width number?
---@field size number?
---@field extent number[]?
---@field colormap any
---@field range number[]?
---@field relief boolean|number|nil
---@field smooth boolean?
---@field levels integer|number[]|nil
---@field found table what has been worked out of its values
local Layer = {}

local layers = {}

local most_levels = 256

local option_types = {
  label = "string",
  color = "string or table",
  width = "number",
  size = "number",
  extent = "table",
  colormap = "string, table or userdata",
  range = "table",
  relief = "boolean or number",
  smooth = "boolean",
  levels = "number or table",
}

local options_of = {
  line = "label color width size",
  scatter = "label color size colormap range",
  bars = "label color width",
  image = "label extent colormap range relief smooth",
  contour = "label color width extent colormap range levels",
  arrows = "label color width size extent",
}

---@param value any
---@return boolean
function layers.is_layer(value) return getmetatable(value) == Layer end

---@param kind string
---@param given any
---@return clune.view.Layer
local function declare(kind, given)
  local caller, types = "view." .. kind, {}
  for key in options_of[kind]:gmatch("%a+") do
    types[key] = option_types[key]
  end
  if kind == "scatter" then types.color = "string, table or userdata" end
  local layer = setmetatable({ kind = kind, found = {} }, Layer)
  for key, value in pairs(check.options(caller, given, types)) do
    layer[key] = value
  end
  for _, key in ipairs { "width", "size" } do
    local most = kind == "bars" and math.huge or 100
    local fits = not layer[key] or layer[key] > 0 and layer[key] < most
    local wanted = kind == "bars" and "above 0" or "above 0 and below 100"
    check.that(caller, fits, "the " .. key, wanted, layer[key])
  end
  layer.extent, layer.range =
    check.extent(caller, layer.extent), check.range(caller, "the range", layer.range)
  layer.colormap = palette.colormap(caller, layer.colormap)
  return layer
end

---@param layer clune.view.Layer
---@return clune.view.Layer
local function read_color(layer)
  if not layer.color then return layer end
  local parts = palette.parts(layer.color)
  check.that("view." .. layer.kind, parts, "the color", palette.color_forms, layer.color)
  layer.color = palette.pack(parts or {})
  return layer
end

---@param value any
---@return boolean
local function is_options(value)
  return type(value) == "table" and type((next(value))) == "string"
end

---@param layer clune.view.Layer
---@param x any
---@param y any
local function read_series(layer, x, y)
  local caller = "view." .. layer.kind
  layer.y = Series.new(caller, "y", y, x)
  layer.x = x == nil and Series.even(layer.y.count, 1, 1)
    or Series.new(caller, "x", x, layer.y.array)
  if layer.x.count ~= layer.y.count then
    check.fail(caller, "x and y must be equally long, got %d and %d", layer.x.count, layer.y.count)
  end
end

---Sorts out `([x,] y [, options])`.
---@return any x
---@return any y
---@return any options
local function with_optional_x(x, y, options)
  local no_options = type(y) == "table" and not next(y) and (type(x) ~= "table" or next(x))
  if options == nil and (y == nil or is_options(y) or no_options) then return nil, x, y end
  return x, y, options
end

---@param ... any
---@return clune.view.Layer
function layers.line(...)
  local x, y, options = with_optional_x(...)
  local layer = read_color(declare("line", options))
  read_series(layer, x, y)
  return layer
end

---@param ... any
---@return clune.view.Layer
function layers.bars(...)
  local x, y, options = with_optional_x(...)
  local layer = read_color(declare("bars", options))
  if type(x) == "table" and type(x[1]) == "string" then
    layer.categories = {}
    for at, name in ipairs(x) do
      check.that("view.bars", type(name) == "string", "a bar's name", "a string", name)
      layer.categories[at] = name
    end
    x = Series.even(#x, 1, 1):values()
  end
  read_series(layer, x, y)
  return layer
end

---@param x any
---@param y any
---@param options table?
---@return clune.view.Layer
function layers.scatter(x, y, options)
  local layer = declare("scatter", options)
  check.that("view.scatter", x ~= nil, "x", "a list of numbers or a real 1-D array", x)
  read_series(layer, x, y)
  local color = layer.color
  local by_value = color
    and type(color) ~= "string"
    and (layer.colormap or not palette.parts(color))
  if not by_value then return read_color(layer) end
  layer.shades, layer.color = Series.new("view.scatter", "the color", color, layer.y.array), nil
  if layer.shades.count ~= layer.y.count then
    local message = "the color must be %s, or a value for each of the %d points, got %d values"
    check.fail("view.scatter", message, palette.color_forms, layer.y.count, layer.shades.count)
  end
  return layer
end

---@param caller string
---@param what string
---@param values any
---@param beside any
---@param channels boolean? it may be an image
---@return any
local function read_field(caller, what, values, beside, channels)
  if type(values) == "table" and system.is_array(beside) then
    values = system.array_beside(beside, values, "float32")
  elseif type(values) == "table" then
    local converted, array = pcall(cl.array, values)
    values = converted and array or values
  end
  local shape = system.is_array(values) and not values.dtype:find("^complex") and values.shape
  local fits = shape
    and values.size > 0
    and (#shape == 2 or channels and #shape == 3 and shape[3] <= 4)
  local forms = channels and "{h, w} or {h, w, 3 or 4}" or "{h, w}"
  check.that(caller, fits, what, "a real array of shape " .. forms .. " that is not empty", values)
  return Series.snapshot(values)
end

---@param values any
---@param options table?
---@return clune.view.Layer
function layers.image(values, options)
  local layer = declare("image", options)
  layer.values = read_field("view.image", "the input", values, nil, true)
  return layer
end

---@param values any
---@param options table?
---@return clune.view.Layer
function layers.contour(values, options)
  local layer = read_color(declare("contour", options))
  layer.values = read_field("view.contour", "the input", values)
  local levels = layer.levels or 8
  local count = check.to_count(type(levels) == "table" and #levels or levels, most_levels)
  local fits = count and (type(levels) == "number" or check.is_numbers(levels, count))
  local forms = ("a count or a list of numbers, from 1 to %d"):format(most_levels)
  check.that("view.contour", fits, "the levels", forms, levels)
  if type(levels) == "table" then
    levels = table.move(levels, 1, #levels, 1, {})
    table.sort(levels)
  end
  layer.levels = levels
  return layer
end

---@param u any
---@param v any
---@param options table?
---@return clune.view.Layer
function layers.arrows(u, v, options)
  local layer = read_color(declare("arrows", options))
  layer.values = read_field("view.arrows", "u", u, v)
  layer.others = read_field("view.arrows", "v", v, layer.values)
  local first, second =
    table.concat(layer.values.shape, ", "), table.concat(layer.others.shape, ", ")
  if first ~= second then
    check.fail("view.arrows", "u and v must have one shape, got {%s} and {%s}", first, second)
  end
  return layer
end

return layers
