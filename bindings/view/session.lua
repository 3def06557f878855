-- A running demo without a window: its parameters, state, buffers and camera, and its last picture.
local cl = require "clune"
local Camera = require "clune.view.camera"
local check = require "clune.view.check"
local new_frame = require "clune.view.frame"
local system = require "clune.view.system"

---What the last good draw returned.
---@class clune.view.Shown
---@field kind "field"|"image"|"plot"
---@field values any
---@field rows integer
---@field columns integer
---@field covers number[] the extent that it is a picture of
---@field follows boolean? it shows what the camera saw, rather than one fixed extent
---@field fills boolean? it has the frame's size
---@field range any of a field, once coloured: two numbers, or an array of them

---@class clune.view.Session
---@field demo table
---@field params table<string, any>
---@field state table
---@field buffers table<string, table>
---@field fresh table<string, true>
---@field camera clune.view.Camera
---@field inputs table the frame's extent, mouse and keys
---@field reads table<string, true> the inputs that the demo has read
---@field mouse { x: number?, y: number?, down: boolean?, right: boolean?, wheel: number? }
---@field private pointer number[]? where the last frame had the mouse, on the screen
---@field keys table<string, true>
---@field size number[] of the picture with its axes, in points
---@field scale number pixels a point
---@field index integer of the last frame
---@field time number
---@field shown clune.view.Shown?
---@field drawn_points any
---@field private settings table<string, any> from --set: what reset goes back to
---@field private resized boolean
---@field private collected { bytes: integer, again: number }
local Session = { usual_dt = 1 / 60 }
Session.__index = Session

local axes_margins = { left = 66, right = 22, top = 18, bottom = 38 }
Session.axes_margins = axes_margins

---@param demo table
---@param settings table<string, any>
---@return table<string, any>
local function read_settings(demo, settings)
  local names, by_name, values = {}, {}, {}
  for at, param in ipairs(demo.params) do
    names[at], by_name[param.name] = param.name, param
  end
  for name, value in pairs(settings) do
    if not by_name[name] then
      name = tostring(name)
      check.fail("set", "no parameter is named '%s'; %s", name, check.suggestion(name, names))
    end
    values[name] = by_name[name]:read("set", value)
  end
  return values
end

---@param demo table from the description module
---@param options { set: table?, size: integer[]? }
---@return clune.view.Session
function Session.new(demo, options)
  local self = setmetatable({
    demo = demo,
    params = {},
    camera = Camera.new(),
    reads = {},
    mouse = {},
    keys = {},
    size = options.size or demo.size,
    resized = options.size ~= nil,
    scale = 1,
    settings = read_settings(demo, options.set or {}),
    collected = { bytes = 0, again = 0 },
  }, Session)
  self:reset()
  return self
end

---The value that a parameter starts with.
---@param param clune.view.Param
---@return any
function Session:first_value(param)
  local value = param:accept(self.settings[param.name])
  if value == nil then value = param:accept(param.default) end
  return value
end

---Goes back to the start: parameters, state, buffers, clock and view.
function Session:reset()
  for _, param in ipairs(self.demo.params) do
    self.params[param.name] = self:first_value(param)
  end
  self.state, self.buffers, self.fresh, self.index, self.time = {}, {}, {}, 0, 0.0
  self.camera:reset()
  self:aim()
end

---A value that was left at its default follows an edit of that default. Others are kept.
---@param old clune.view.Param?
---@param new clune.view.Param
---@param value any
---@return any
local function carry_over(old, new, value)
  if not old or old.kind ~= new.kind or old:accept(value) == nil then return nil end
  if old:text(old:accept(value)) == old:text(old.default) then return nil end
  if new.kind == "slider" and new:accept(value) == nil then
    return new:value_at(new:fraction(math.max(value, new.min)))
  end
  return new:accept(value)
end

---Takes up an edited description, keeping all else.
---@param demo table from the description module
function Session:replace(demo)
  local old, values = {}, {}
  for _, param in ipairs(self.demo.params) do
    old[param.name] = param
  end
  for _, param in ipairs(demo.params) do
    local value = carry_over(old[param.name], param, self.params[param.name])
    if value == nil then value = param:accept(param.default) end
    values[param.name] = value
  end
  for name in pairs(self.params) do
    self.params[name] = nil
  end
  for name, value in pairs(values) do
    self.params[name] = value
  end
  self.demo, self.reads = demo, {}
  self.collected.again = 0 -- the old file's arrays go before the next frame, however soon that is
  self:aim()
end

---@param size number[] in points
---@param scale number
function Session:resize(size, scale)
  self.size, self.scale, self.resized = size, scale, true
  self:aim()
end

---@return boolean
function Session:has_axes()
  if self.demo.axes ~= nil then return self.demo.axes end
  return self.shown ~= nil and self.shown.kind == "plot"
end

---@param with_axes boolean?
---@return clune.view.Rect
function Session:area(with_axes)
  local width, height = self.size[1], self.size[2]
  if not with_axes then return { x = 0, y = 0, width = width, height = height } end
  local margins = axes_margins
  return {
    x = margins.left,
    y = margins.top,
    width = math.max(1, width - margins.left - margins.right),
    height = math.max(1, height - margins.top - margins.bottom),
  }
end

---@return integer width
---@return integer height
function Session:frame_size()
  local area, scale = self:area(self.demo.axes), self.scale
  local function pixels(start, length)
    return math.max(1, math.floor((start + length) * scale + 0.5) - math.floor(start * scale + 0.5))
  end
  return pixels(area.x, area.width), pixels(area.y, area.height)
end

---@param shown clune.view.Shown
---@param demo table
---@return number[]
local function plot_extent(shown, demo)
  local extent, range = demo.extent, demo.range
  if extent then return range and { extent[1], extent[2], range[1], range[2] } or extent end
  if not range then
    shown.range = shown.range or shown.values:finite_range():totable()
    local low, high = shown.range[1], shown.range[2]
    local margin = high > low and (high / 20 - low / 20) or math.max(math.abs(low) / 20, 0.5)
    range = { low - margin, high + margin }
  end
  local single = shown.columns == 1 and 1 or 0
  return { 1 - single, shown.columns + single, range[1], range[2] }
end

---Fits the camera to the description, the size, and what was last drawn.
function Session:aim()
  local camera, demo, shown = self.camera, self.demo, self.shown
  camera.area = self:area(self:has_axes())
  camera.home = demo.extent or { 0, 1, 0, 1 }
  camera.aspect = demo.size[1] / demo.size[2]
  if demo.axes then
    camera.aspect = math.max(1, demo.size[1] - axes_margins.left - axes_margins.right)
      / math.max(1, demo.size[2] - axes_margins.top - axes_margins.bottom)
  end
  if not shown then return end
  if shown.kind == "plot" then
    camera.home, camera.aspect = plot_extent(shown, demo), nil
  elseif not shown.follows then
    if shown.fills then
      camera.aspect = nil
    elseif not demo.sized then
      camera.aspect = shown.columns / shown.rows
    end
  end
end

---The 1-based element of the shown array at x, y, which may lie outside it.
---@param x number
---@param y number
---@return number column
---@return number row
function Session:cell_at(x, y)
  local shown = self.shown
  local covers = shown and shown.covers or self.camera:extent()
  local columns, rows = self:frame_size()
  if shown then
    columns, rows = shown.columns, shown.rows
  end
  local across = (x - covers[1]) / (covers[2] - covers[1])
  if shown and shown.kind == "plot" then return math.floor(across * (columns - 1) + 0.5) + 1, 1 end
  return math.floor(across * columns) + 1,
    math.floor((covers[4] - y) / (covers[4] - covers[3]) * rows) + 1
end

---@private
---@param extent number[]
---@return table
function Session:frame_mouse(extent)
  local x = self.mouse.x or (extent[1] + extent[2]) / 2
  local y = self.mouse.y or (extent[3] + extent[4]) / 2
  local column, row = self:cell_at(x, y)
  local columns, rows = self:frame_size()
  if self.shown then
    columns, rows = self.shown.columns, self.shown.rows
  end
  local last_x, last_y = x, y
  local pointer = self.mouse.x and { self.camera:to_screen(x, y) }
  if pointer and self.pointer then
    -- Through the screen, so that a view that moves under a still mouse is no motion.
    last_x, last_y = self.camera:to_world(table.unpack(self.pointer))
    if math.abs(pointer[1] - self.pointer[1]) < 1e-3 then last_x = x end
    if math.abs(pointer[2] - self.pointer[2]) < 1e-3 then last_y = y end
  end
  local wheel = self.mouse.wheel or 0
  self.pointer, self.mouse.wheel = pointer, nil
  return {
    x = x,
    y = y,
    dx = x - last_x,
    dy = y - last_y,
    down = self.mouse.down == true,
    right = self.mouse.right == true,
    wheel = wheel,
    column = math.max(1, math.min(columns, column)),
    row = math.max(1, math.min(rows, row)),
  }
end

Session.drawable = "a real array of shape {n}, {h, w} or {h, w, 3 or 4} that is not empty"

---@param array any
---@return "field"|"image"|"plot"|nil
function Session.kind_of(array)
  if array.size == 0 or array.dtype:find("^complex") then return nil end
  local shape = array.shape
  return #shape == 1 and "plot"
    or #shape == 2 and "field"
    or #shape == 3 and shape[3] <= 4 and "image"
    or nil
end

---@param values any
---@param extent number[] what it covers until the camera has been aimed at it, which may fail
---@return clune.view.Shown
local function classify(values, extent)
  local kind = system.is_array(values) and Session.kind_of(values)
  check.that("draw", kind, "the result", Session.drawable, values)
  local shape = values.shape
  if kind ~= "plot" then
    return { kind = kind, values = values, rows = shape[1], columns = shape[2], covers = extent }
  end
  -- A plot is read again on every zoom, by when the demo may have changed its array.
  values = values:astype(values.dtype == "bool" and "uint8" or values.dtype)
  return { kind = "plot", values = values, rows = 1, columns = shape[1], covers = extent }
end

---Keeps what the demo wrote to its parameters within what they can hold.
---@private
function Session:settle_params()
  local wronged, wrong_value = nil, nil
  for _, param in ipairs(self.demo.params) do
    local written = self.params[param.name]
    local value = param.kind ~= "button" and param:accept(written)
    if value == nil then
      wronged, wrong_value, value = param, written, param:accept(param.default)
    end
    self.params[param.name] = value
  end
  if wronged then wronged:check("frame.params", wrong_value) end
end

---Dropped arrays hold device memory until Lua collects them. Collecting whenever a frame has left
---some behind keeps memory level, and is given at most a twentieth of the time.
---@private
function Session:collect()
  local collected, stats = self.collected, self.demo.context.stats
  if stats().bytes_live <= collected.bytes or not collectgarbage("isrunning") then return end
  local start = cl.now()
  if start < collected.again then return end
  collectgarbage()
  collected.bytes, collected.again = stats().bytes_live, start + 20 * (cl.now() - start)
end

---Draws one frame.
---@param dt number? seconds since the last one; 1/60 by default
---@return any # what the demo returned
function Session:step(dt)
  dt = dt or Session.usual_dt
  check.that("step", check.is_finite(dt) and dt >= 0, "dt", "a number from 0 up", dt)
  self:collect()
  self:settle_inputs()
  local index, time = self.index + 1, self.index > 0 and self.time + dt or 0.0
  local width, height = self:frame_size()
  local values = self.demo.draw(new_frame(self, {
    params = self.params,
    state = self.state,
    width = width,
    height = height,
    index = index,
    time = time,
    dt = dt,
  }))
  self.index, self.time, self.fresh, self.drawn_points = index, time, {}, nil
  self:settle_params()

  local shown = classify(values, self.camera:extent())
  shown.follows = self.reads.extent and (shown.kind ~= "plot" or self.demo.extent ~= nil)
  shown.fills = shown.columns == width and shown.rows == height
  self.shown = shown
  self:aim()
  if not shown.follows then shown.covers = self.camera.home end
  return values
end

---@private
function Session:settle_inputs()
  for _, param in ipairs(self.demo.params) do
    self.params[param.name] = param:check("params", self.params[param.name])
  end
  local extent, keys = self.camera:extent(), {}
  for key in pairs(self.keys) do
    keys[key] = true
  end
  self.inputs = { extent = extent, mouse = self:frame_mouse(extent), keys = keys }
  self.drawn_points = nil
end

---The last frame's array as RGBA, on the device, at its own size. A plot has none.
---@return any
function Session:colors()
  local shown, demo = self.shown, self.demo
  if not shown or shown.kind == "plot" then
    check.fail("colors", shown and "a line plot has no colours: use picture" or "call step first")
  end
  ---@cast shown -nil
  local values = shown.values
  if shown.kind == "image" then
    return values.dtype == "uint8" and values.shape[3] == 4 and values[{}] or values:rgba()
  end
  shown.range = demo.range or shown.range or values:finite_range()
  return values:colorize { colormap = demo.colormap, range = shown.range, relief = demo.relief }
end

---The last frame as it would be saved: an {h, w, 4} uint8 array of the session's size.
---@return any
function Session:picture()
  local shown = self.shown
  if not shown then check.fail("picture", "call step first") end
  ---@cast shown -nil
  if shown.kind ~= "plot" and not self:has_axes() then
    local fits = shown.fills and (shown.follows or self.camera.zoom == 1)
    if fits or not (self.resized or self.demo.sized) then return self:colors() end
  end
  return require("clune.view.stage").render(self)
end

---@return string # the parameters, as options for `clune view`
function Session:set_options()
  local words = {}
  for _, param in ipairs(self.demo.params) do
    if param.kind ~= "button" then
      local word = param.name .. "=" .. param:text(self.params[param.name])
      if word:find("[^%w_=.,+-]") then word = "'" .. word:gsub("'", [['\'']]) .. "'" end
      words[#words + 1] = "--set " .. word
    end
  end
  return table.concat(words, " ")
end

return Session
