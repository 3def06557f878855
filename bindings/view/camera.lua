-- Zoom and pan: the map between a demo's coordinates and points on the screen.

---@class clune.view.Rect
---@field x number
---@field y number
---@field width number
---@field height number

---@class clune.view.Camera
---@field area clune.view.Rect the part of the window that it fills
---@field home number[] the extent that is in full view before any zoom
---@field aspect number? the width of `home` on the screen over its height; nil stretches it to fill
---@field zoom number
---@field x number the middle of the view less that of `home`, in widths of `home`
---@field y number
---@field xlog boolean? the plane, and so `home` and `extent`, has the logarithm of x
---@field ylog boolean?
---@field on_plot boolean?
local Camera = {}
Camera.__index = Camera

-- At this zoom a pixel is still a few float64 steps wide.
local deepest, widest = 1e12, 1 / 64

---@return clune.view.Camera
function Camera.new()
  local area = { x = 0, y = 0, width = 1, height = 1 }
  return setmetatable({ area = area, home = { 0, 1, 0, 1 }, zoom = 1, x = 0, y = 0 }, Camera)
end

function Camera:reset()
  self.zoom, self.x, self.y = 1, 0, 0
end

---@return boolean
function Camera:is_home() return self.zoom == 1 and self.x == 0 and self.y == 0 end

---@param value number
---@param log boolean?
---@return number
local function flattened(value, log) return log and math.log(value, 10) or value end

---@param value number
---@param log boolean?
---@return number
local function unflattened(value, log) return log and 10 ^ value or value end

---The size of `home` on the screen.
---@return number width
---@return number height
function Camera:home_size()
  local width, height, aspect = self.area.width, self.area.height, self.aspect
  if aspect and width / height > aspect then
    width = height * aspect
  elseif aspect and width / height < aspect then
    height = width / aspect
  end
  return width * self.zoom, height * self.zoom
end

---@return number[] # xmin, xmax, ymin, ymax of the area
function Camera:extent()
  local width, height = self:home_size()
  local home = self.home
  local x_span, y_span = home[2] - home[1], home[4] - home[3]
  -- Zero before any zoom, so that the extent is then exactly the declared one.
  local x_margin, y_margin = (self.area.width / width - 1) / 2, (self.area.height / height - 1) / 2
  return {
    home[1] + (self.x - x_margin) * x_span,
    home[2] + (self.x + x_margin) * x_span,
    home[3] + (self.y - y_margin) * y_span,
    home[4] + (self.y + y_margin) * y_span,
  }
end

---@return number[] # the same in the demo's coordinates
function Camera:data_extent()
  local extent = self:extent()
  for at, edge in ipairs(extent) do
    extent[at] = unflattened(edge, at <= 2 and self.xlog or at > 2 and self.ylog)
  end
  return extent
end

---@return number x
---@return number y
function Camera:middle()
  local extent = self:extent()
  return unflattened((extent[1] + extent[2]) / 2, self.xlog),
    unflattened((extent[3] + extent[4]) / 2, self.ylog)
end

---From the screen to the plane.
---@param x number
---@param y number
---@return number x
---@return number y
function Camera:to_plane(x, y)
  local area, extent = self.area, self:extent()
  return extent[1] + (x - area.x) / area.width * (extent[2] - extent[1]),
    extent[4] - (y - area.y) / area.height * (extent[4] - extent[3])
end

---@param x number
---@param y number
---@param extent number[]?
---@return number x
---@return number y
function Camera:from_plane(x, y, extent)
  local area = self.area
  extent = extent or self:extent()
  return area.x + (x - extent[1]) / (extent[2] - extent[1]) * area.width,
    area.y + (extent[4] - y) / (extent[4] - extent[3]) * area.height
end

---@param x number
---@param y number
---@return number x
---@return number y
function Camera:to_world(x, y)
  x, y = self:to_plane(x, y)
  return unflattened(x, self.xlog), unflattened(y, self.ylog)
end

---`to_screen` for many points.
---@return fun(x: number, y: number): number, number
function Camera:placer()
  local extent, xlog, ylog = self:extent(), self.xlog, self.ylog
  return function(x, y) return self:from_plane(flattened(x, xlog), flattened(y, ylog), extent) end
end

---@param x number
---@param y number
---@return number x
---@return number y
function Camera:to_screen(x, y) return self:placer()(x, y) end

---The height on the screen where y is 0, which is infinite for a log axis.
---@return number
function Camera:base_line() return (select(2, self:to_screen(1, 0))) end

---Where an extent lies on the screen.
---@param extent number[]
---@return clune.view.Rect
function Camera:rect_of(extent)
  local left, top = self:to_screen(extent[1], extent[4])
  local right, bottom = self:to_screen(extent[2], extent[3])
  return { x = left, y = top, width = right - left, height = bottom - top }
end

---How much x and y change from one point of the screen to the next, near that place.
---@param x number
---@param y number
---@return number
---@return number
function Camera:resolution(x, y)
  local width, height = self:home_size()
  return math.abs((self.home[2] - self.home[1]) / width * (self.xlog and x * math.log(10) or 1)),
    math.abs((self.home[4] - self.home[3]) / height * (self.ylog and y * math.log(10) or 1))
end

---Moves the picture by so many points.
---@param right number
---@param down number
function Camera:pan(right, down)
  local width, height = self:home_size()
  self.x, self.y = self.x - right / width, self.y + down / height
end

---@param zoom number
function Camera:set_zoom(zoom)
  -- An extent that lies far from zero has fewer digits to spare.
  local home, offset = self.home, math.max(1, math.abs(self.x), math.abs(self.y))
  for at = 1, 3, 2 do
    offset = math.max(offset, math.abs(home[at] / (home[at + 1] - home[at])))
  end
  self.zoom = math.max(widest, math.min(math.max(1, deepest / offset), zoom))
end

---Magnifies by `factor`, keeping in place what is at x, y on the screen.
---@param x number
---@param y number
---@param factor number
function Camera:zoom_about(x, y, factor)
  local area = self.area
  local right, down = x - area.x - area.width / 2, y - area.y - area.height / 2
  self:pan(-right, -down)
  self:set_zoom(self.zoom * factor)
  self:pan(right, down)
end

---Puts x, y of the demo in the middle.
---@param x number
---@param y number
---@param zoom number
function Camera:look_at(x, y, zoom)
  local home = self.home
  x, y = flattened(x, self.xlog and x > 0), flattened(y, self.ylog and y > 0)
  self.x = (x - home[1]) / (home[2] - home[1]) - 0.5
  self.y = (y - home[3]) / (home[4] - home[3]) - 0.5
  self:set_zoom(zoom)
end

return Camera
