-- Colours and colour maps as scripts give them.
local check = require "clune.view.check"
local system = require "clune.view.system"

local palette = { color_forms = 'a name, "#rrggbb[aa]" or {r, g, b [, a]} from 0 to 1' }

local named = {
  blue = "#1f77b4",
  orange = "#ff7f0e",
  green = "#2ca02c",
  red = "#d62728",
  purple = "#9467bd",
  brown = "#8c564b",
  pink = "#e377c2",
  gray = "#7f7f7f",
  olive = "#bcbd22",
  cyan = "#17becf",
  yellow = "#ffd92f",
  black = "#000000",
  white = "#ffffff",
}

---@param color any
---@return number[]? # red, green, blue and perhaps opacity, from 0 to 1; nil if it is no colour
function palette.parts(color)
  local parts = {}
  if type(color) == "string" then
    for digits in ((named[color] or color):match("^#(%x+)$") or ""):gmatch("%x%x?") do
      if #digits == 1 then return nil end
      parts[#parts + 1] = tonumber(digits, 16) / 255
    end
  elseif check.is_list(color) then
    for at, part in ipairs(color) do
      if not (check.is_finite(part) and part >= 0 and part <= 1) then return nil end
      parts[at] = part + 0.0
    end
  end
  return (#parts == 3 or #parts == 4) and parts or nil
end

---@param parts number[]
---@return integer # 0xRRGGBBAA
function palette.pack(parts)
  local packed = 0
  for at = 1, 4 do
    packed = packed << 8 | math.floor((parts[at] or 1) * 255 + 0.5)
  end
  return packed
end

local colormaps = { "viridis", "magma", "gray", "coolwarm", "rainbow" }

---@param caller string
---@param name string
---@return string
local function named_map(caller, name)
  for _, known in ipairs(colormaps) do
    if known == name then return name end
  end
  check.fail(caller, "no colour map is named '%s'; %s", name, check.suggestion(name, colormaps))
  return ""
end

---@param caller string
---@param map any
---@return any # the map as `colorize` takes it, or nil for nil
function palette.colormap(caller, map)
  if map == nil then return nil end
  if type(map) == "string" then return named_map(caller, map) end
  local is_array = system.is_array(map)
  local fits = is_array and map.ndim == 2 and map.shape[2] == 3 or check.is_list(map)
  local forms = "a name, a list of colours or an {n, 3} array"
  check.that(caller, fits and #map > 0, "the colormap", forms, map)
  if is_array then return map end
  local colors = {}
  for at, color in ipairs(map) do
    colors[at] = palette.parts(color)
    check.that(caller, colors[at], "a colour of the map", palette.color_forms, color)
  end
  return colors
end

local levels = {}
for at = 1, 256 do
  levels[at] = at
end

---@type table<any, string>
local ramps = setmetatable({}, { __mode = "k" })

---The 256 colours of a map, as RGBA bytes. The first call for each map waits.
---@param colormap any
---@param beside any an array of the context to use, or nil
---@return string
function palette.ramp(colormap, beside)
  colormap = colormap or "viridis"
  if ramps[colormap] then return ramps[colormap] end
  local values <close> =
    system.array_beside(system.is_array(colormap) and colormap or beside, { levels }, "float32")
  local colors <close> = values:colorize { colormap = colormap, range = { 1, 256 } }
  ramps[colormap] = colors:tobytes()
  return ramps[colormap]
end

---@param layer clune.view.Layer
---@return string
function palette.ramp_of(layer)
  return palette.ramp(layer.colormap, layer.values or layer.shades.array)
end

---@param ramp string
---@param share number from 0 to 1
---@return integer # transparent for NaN
function palette.shade(ramp, share)
  if share ~= share then return 0 end
  return (string.unpack(">I4", ramp, 4 * math.floor(math.max(0, math.min(255, share * 256))) + 1))
end

return palette
