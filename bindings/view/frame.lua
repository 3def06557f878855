-- The object that a demo's draw function receives.
local check = require "clune.view.check"
local system = require "clune.view.system"

---@type table<table, clune.view.Session>
local sessions = setmetatable({}, { __mode = "k" })

local methods = {}

---@param frame any
---@param name string
---@return clune.view.Session
local function session_of(frame, name)
  if not sessions[frame] then check.fail(name, "call it with a colon, as in %s(...)", name) end
  return sessions[frame]
end

---@param shape any
---@param dims integer[]
---@return boolean
local function same_shape(shape, dims)
  if type(shape) ~= "table" then shape = { shape } end
  for axis = 1, math.max(#shape, #dims) do
    if shape[axis] ~= dims[axis] then return false end
  end
  return true
end

---@param array any
---@return boolean
local function is_freed(array)
  local usable, cause = pcall(system.is_array, array)
  if not usable and not tostring(cause):find("freed") then error(cause, 0) end
  return not usable
end

function methods:buffer(name, shape, dtype)
  local session = session_of(self, "frame:buffer")
  check.that("frame:buffer", type(name) == "string", "the name", "a string", name)
  local context, kept = session.demo.context, session.buffers[name]
  local usable = kept and kept.context == context and not is_freed(kept.array)
  if usable and same_shape(shape, kept.dims) then
    if dtype == kept.dtype or (dtype or context.empty(0).dtype) == kept.array.dtype then
      kept.dtype = dtype
      return kept.array
    end
  end
  local array = context.zeros(shape, dtype)
  session.fresh[name] = true -- first: were memory to run out in between, the demo would never know
  session.buffers[name] = { array = array, dims = array.shape, dtype = dtype, context = context }
  return array
end

function methods:fresh(name)
  local session = session_of(self, "frame:fresh")
  if not session.buffers[name] then
    check.fail("frame:fresh", "no buffer is named '%s': call frame:buffer first", tostring(name))
  end
  return session.fresh[name] == true
end

local point_options =
  {
    size = "number", color = "string, table or userdata", background = "userdata", camera = "table",
  }

function methods:points(xy, options)
  local session = session_of(self, "frame:points")
  options = check.options("frame:points", options, point_options)
  local background = options.background or session.drawn_points
  session.drawn_points = session.demo.context.draw_points(xy, {
    camera = options.camera,
    extent = not options.camera and self.extent or nil,
    size = (options.size or 2) * session.scale,
    color = options.color,
    background = background,
    shape = not background and { self.height, self.width } or nil,
  })
  return session.drawn_points
end

function methods:track(name, value)
  session_of(self, "frame:track").readouts:add("frame:track", name, value, true)
end

function methods:text(name, value)
  session_of(self, "frame:text").readouts:add("frame:text", name, value, false)
end

function methods:look_at(x, y, zoom)
  local session = session_of(self, "frame:look_at")
  check.that("frame:look_at", check.is_finite(x), "x", "a finite number", x)
  check.that("frame:look_at", check.is_finite(y), "y", "a finite number", y)
  zoom = zoom or session.camera.zoom
  check.that("frame:look_at", check.is_finite(zoom) and zoom > 0, "the zoom", "above 0", zoom)
  if session.index == 0 and session.options.view then return end -- the user's start comes first
  session.camera:look_at(x, y, zoom)
  session.inputs.extent = session.camera:data_extent()
end

-- The viewer notes which inputs a demo reads: only those make it draw again, and a demo that never
-- reads the extent has its picture magnified for it.
local Frame = {}

function Frame:__index(key)
  local session = sessions[self]
  local input = session.inputs[key]
  if input == nil then return methods[key] end
  session.reads[key] = true
  return input
end

---@param session clune.view.Session
---@param fields table
---@return table
return function(session, fields)
  sessions[fields] = session
  return setmetatable(fields, Frame)
end
