-- Plots and grids as scripts declare them, and the cells that they come to.
local check = require "clune.view.check"
local layers = require "clune.view.layers"
local system = require "clune.view.system"

---@class clune.view.Plot
---@field [integer] clune.view.Layer
---@field title string?
---@field xlabel string?
---@field ylabel string?
---@field xlog boolean?
---@field ylog boolean?
---@field xrange number[]?
---@field yrange number[]?
local Plot = {}

local Grid = {}

local figure =
  { drawable = "a real array of shape {n}, {h, w} or {h, w, 3 or 4} that is not empty" }

local most_cells = 144

local plot_options = {
  title = "string",
  xlabel = "string",
  ylabel = "string",
  xlog = "boolean",
  ylog = "boolean",
  xrange = "table",
  yrange = "table",
}

---@param value any
---@return "field"|"image"|"line"|nil # how a bare array is shown
function figure.kind_of(value)
  if not system.is_array(value) or value.size == 0 or value.dtype:find("^complex") then
    return nil
  end
  local shape = value.shape
  return #shape == 1 and "line"
    or #shape == 2 and "field"
    or #shape == 3 and shape[3] <= 4 and "image"
    or nil
end

---@param value any
---@return boolean
function figure.is_figure(value)
  return getmetatable(value) == Plot or getmetatable(value) == Grid or layers.is_layer(value)
end

---A checked copy of a table of entries and options. An entry of `false` or nil is left out.
---@param caller string
---@param given any
---@param types table<string, string>
---@return table
local function entries_and_options(caller, given, types)
  if figure.is_figure(given) then given = { given } end
  check.that(caller, type(given) == "table", "the argument", "a table", given)
  local copy, places = {}, {}
  for key, value in pairs(given) do
    if math.type(key) ~= "integer" then
      copy[key] = value
    elseif value then
      places[#places + 1] = key
    end
  end
  check.options(caller, copy, types)
  table.sort(places)
  for at, place in ipairs(places) do
    copy[at] = given[place]
  end
  return copy
end

---@param given table
---@return clune.view.Plot
function figure.plot(given)
  local caller = "view.plot"
  local plot = entries_and_options(caller, given, plot_options)
  for at, layer in ipairs(plot) do
    local makers = "made by view.line, scatter, bars, image, contour or arrows"
    check.that(caller, layers.is_layer(layer), "layer " .. at, makers, layer)
  end
  for _, axis in ipairs { "x", "y" } do
    local key = axis .. "range"
    local range = check.range(caller, "the " .. key, plot[key])
    local fits = not (range and plot[axis .. "log"]) or range[1] > 0 and range[2] > 0
    check.that(caller, fits, ("the %s of a log axis"):format(key), "above 0", range)
    plot[key] = range
  end
  return setmetatable(plot, Plot)
end

---@param given table
---@return table
function figure.grid(given)
  local caller = "view.grid"
  local grid = entries_and_options(caller, given, { columns = "number" })
  if #grid == 0 then check.fail(caller, "a grid needs at least one cell") end
  grid.count = 0
  for at, cell in ipairs(grid) do
    local forms = "a plot, a grid or " .. figure.drawable
    check.that(caller, figure.is_figure(cell) or figure.kind_of(cell), "cell " .. at, forms, cell)
    grid.count = grid.count + (getmetatable(cell) == Grid and cell.count or 1)
  end
  if grid.count > most_cells then
    check.fail(caller, "a grid has at most %d cells, got %d", most_cells, grid.count)
  end
  local usual = #grid <= 3 and #grid or math.ceil(math.sqrt(#grid))
  local columns = check.to_count(grid.columns or usual, most_cells)
  check.that(caller, columns, "columns", "a whole number from 1 to " .. most_cells, grid.columns)
  grid.columns, grid.rows = columns, (#grid - 1) // columns + 1
  return setmetatable(grid, Grid)
end

---@class clune.view.Place
---@field content any a plot or an array
---@field share clune.view.Rect of the whole, from 0 to 1

---@param content any
---@param share clune.view.Rect?
---@param places clune.view.Place[]?
---@return clune.view.Place[]
function figure.places(content, share, places)
  share, places = share or { x = 0, y = 0, width = 1, height = 1 }, places or {}
  if getmetatable(content) ~= Grid then
    if layers.is_layer(content) then content = figure.plot(content) end
    places[#places + 1] = { content = content, share = share }
    return places
  end
  local width, height = share.width / content.columns, share.height / content.rows
  for at, cell in ipairs(content) do
    local x, y =
      share.x + (at - 1) % content.columns * width, share.y + (at - 1) // content.columns * height
    figure.places(cell, { x = x, y = y, width = width, height = height }, places)
  end
  return places
end

---A size that gives each cell room, and fits a common screen.
---@param content any
---@return integer[]
function figure.natural_size(content)
  local columns, rows = 1, 1
  for _, place in ipairs(figure.places(content)) do
    columns, rows = math.max(columns, 1 / place.share.width), math.max(rows, 1 / place.share.height)
  end
  if columns * rows == 1 then return { 760, 520 } end
  local width = math.max(math.min(600 * columns, 1500), 260 * columns)
  local height = math.max(math.min(460 * rows, 1000), 200 * rows)
  return { math.floor(math.min(width, 8192) + 0.5), math.floor(math.min(height, 8192) + 0.5) }
end

return figure
