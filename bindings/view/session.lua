-- A running demo without a window: its parameters, state and buffers, and the cells that it drew.
local cl = require "clune"
local Cell = require "clune.view.cell"
local Readouts = require "clune.view.readouts"
local check = require "clune.view.check"
local figure = require "clune.view.figure"
local frame_mouse = require "clune.view.mouse"
local new_frame = require "clune.view.frame"
local params = require "clune.view.params"
local settings = require "clune.view.settings"
local themes = require "clune.view.themes"

---@class clune.view.Session
---@field demo table
---@field params table<string, any>
---@field state table
---@field buffers table<string, table>
---@field fresh table<string, true>
---@field cells clune.view.Cell[]
---@field camera clune.view.Camera the first cell's
---@field shown clune.view.Shown? the first cell's
---@field readouts clune.view.Readouts
---@field inputs table the frame's extent, mouse and keys
---@field reads table<string, true> the inputs that the demo has read
---@field mouse { x: number?, y: number?, down: boolean?, right: boolean?, wheel: number? }
---@field pointer number[]? where the last frame had the mouse, on the screen
---@field keys table<string, true>
---@field keys_asked table<string, true> those that the demo has looked for
---@field size number[] of the stage, in points
---@field scale number pixels a point
---@field index integer of the last frame
---@field time number
---@field drawn_points any
---@field options { view: number[]?, theme: string? }
---@field private settings table<string, any> from --set: what reset goes back to
---@field private resized boolean
---@field private collected { bytes: integer, again: number }
---@field private stage clune.view.Stage? for `picture`
local Session = { usual_dt = 1 / 60 }
Session.__index = Session

---@param demo table from the description module
---@param options { set: table?, size: integer[]?, view: number[]?, theme: string? }
---@return clune.view.Session
function Session.new(demo, options)
  local first = Cell.new()
  local self = setmetatable({
    demo = demo,
    options = options,
    params = {},
    cells = { first },
    camera = first.camera,
    reads = {},
    mouse = {},
    keys = {},
    keys_asked = {},
    size = options.size or demo.size,
    resized = options.size ~= nil,
    scale = 1,
    settings = settings.read(demo, options.set or {}),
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
  self.readouts = Readouts.new()
  self:reset_view()
  if self.options.view then self.camera:look_at(table.unpack(self.options.view)) end
end

function Session:reset_view()
  for _, cell in ipairs(self.cells) do
    cell.camera:reset()
  end
  self:aim()
end

---Takes up an edited description, keeping all else.
---@param demo table from the description module
function Session:replace(demo)
  settings.carry_over(self.params, self.demo.params, demo.params)
  self.demo, self.reads = demo, {}
  self.collected.again = 0 -- the old file's arrays go before the next frame, however soon that is
  self.readouts:outdate()
  self:aim()
end

---@param size number[] in points
---@param scale number
function Session:resize(size, scale)
  self.size, self.scale, self.resized = size, scale, true
  self:aim()
end

function Session:aim()
  for _, cell in ipairs(self.cells) do
    cell:aim(self.demo, self.size)
  end
end

---@return clune.view.Theme
function Session:theme() return themes[self.options.theme or self.demo.theme or "dark"] end

---@return integer width
---@return integer height
function Session:frame_size() return self.cells[1]:frame_size(self.demo, self.scale) end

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

---@private
function Session:settle_inputs()
  for _, param in ipairs(self.demo.params) do
    self.params[param.name] = param:check("params", self.params[param.name])
  end
  local asked = self.keys_asked
  local keys = setmetatable({}, {
    __index = function(_, key)
      if type(key) == "string" then asked[key] = true end
    end,
  })
  for key in pairs(self.keys) do
    keys[key] = true
  end
  self.inputs = { extent = self.camera:data_extent(), mouse = frame_mouse(self), keys = keys }
  self.drawn_points = nil
end

---Nothing changes unless all of the result can be shown.
---@private
---@param result any
function Session:show(result)
  local drawable = figure.is_figure(result) or figure.kind_of(result)
  check.that("draw", drawable, "the result", "a plot, a grid or " .. figure.drawable, result)
  local places, contents = figure.places(result), {}
  for at, place in ipairs(places) do
    local seen = at == 1 and self.reads.extent and self.camera:data_extent() or nil
    contents[at] = Cell.contents {
      content = place.content,
      share = place.share,
      demo = self.demo,
      first = at == 1,
      alone = #places == 1,
      seen = seen,
    }
  end
  local first, width, height = contents[1], self:frame_size()
  first.fills = first.columns == width and first.rows == height
  for at = 1, math.max(#contents, #self.cells) do
    self.cells[at] = contents[at] and (self.cells[at] or Cell.new())
    if contents[at] then self.cells[at].shown = contents[at] end
  end
  self.shown = first
  self:aim()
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
  local result = self.demo.draw(new_frame(self, {
    params = self.params,
    state = self.state,
    width = width,
    height = height,
    index = index,
    time = time,
    dt = dt,
  }))
  self.index, self.time, self.fresh, self.drawn_points = index, time, {}, nil
  self.readouts:end_frame()
  settings.settle(self.params, self.demo.params)
  self:show(result)
  -- A plot's range is known only now.
  if index == 1 and self.options.view then self.camera:look_at(table.unpack(self.options.view)) end
  return result
end

---The last frame's array as RGBA, on the device, at its own size. A plot has none.
---@return any
function Session:colors()
  local shown, demo = self.shown, self.demo
  if not shown or shown.kind == "plot" then
    check.fail("colors", shown and "a plot has no colours: use picture" or "call step first")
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
  if not (shown.chart or shown.axes) and shown.share.width * shown.share.height == 1 then
    local as_drawn = shown.follows or self.camera.zoom == 1
    local own_size = not (self.resized or self.demo.sized)
      and (shown.follows or not self.options.view)
    if shown.fills and as_drawn or own_size then return self:colors() end
  end
  self.stage = self.stage or require("clune.view.stage").new()
  self.stage:fetch(self)
  return self.stage:snapshot(self)
end

---@return string # the parameters and the view, as options for `clune view`
function Session:set_options()
  local words, camera = settings.options(self.params, self.demo.params), self.camera
  if not camera:is_home() then
    local x, y = camera:middle()
    words[#words + 1] = "--view " .. params.list_text { x, y, camera.zoom }
  end
  return table.concat(words, " ")
end

return Session
