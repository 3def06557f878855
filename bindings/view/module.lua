-- clune.view: parameters, and the ways to run a demo.
local Session = require "clune.view.session"
local Source = require "clune.view.source"
local check = require "clune.view.check"
local params = require "clune.view.params"
local system = require "clune.view.system"

local view = {
  point = params.point,
  slider = params.slider,
  toggle = params.toggle,
  choice = params.choice,
  button = params.button,
  color = params.color,
  orbit = params.orbit,
}

local run_options =
  { set = "table", size = "table", out = "string", frames = "number", stats = "boolean" }

---@param caller string
---@param options any
---@param types table<string, string>
---@return table
local function read_options(caller, options, types)
  options = check.options(caller, options, types)
  local frames = check.to_count(options.frames, math.maxinteger)
  check.that(
    caller,
    frames or not options.frames,
    "frames",
    "a whole number from 1 up",
    options.frames
  )
  return {
    set = options.set,
    out = options.out,
    stats = options.stats,
    frames = frames,
    size = options.size and check.size(caller, options.size),
  }
end

local counters = {
  "launches",
  "compiles",
  "cache_hits",
  "allocations",
  "bytes_live",
  "bytes_pooled",
  "bytes_peak",
  "uploads",
  "downloads",
}

---The first frame, which builds the kernels, counts towards the rate only if it is the only one.
---@param context table
---@param frames integer
---@param seconds number[] taken by the first frame, and by the rest
local function print_stats(context, frames, seconds)
  local rate = frames > 1 and (frames - 1) / seconds[2] or frames > 0 and 1 / seconds[1] or 0
  io.write(("frames=%d\nfps=%s\n"):format(frames, (("%.1f"):format(rate):gsub(",", "."))))
  local stats = context.stats()
  for _, name in ipairs(counters) do
    io.write(("%s=%d\n"):format(name, stats[name]))
  end
  io.flush()
end

---@param demo table|string
---@param options table?
---@return clune.view.Session
function view.session(demo, options)
  options = read_options("view.session", options, { set = "table", size = "table" })
  return Session.new(Source.new(demo):load(), options)
end

---@param demo table|string
---@param options table?
---@return table? # the parameters' last values
function view.run(demo, options)
  options = read_options("view.run", options, run_options)
  if Source.loading and type(demo) == "table" and not options.out then
    Source.loading.description = demo
    return nil
  end
  local source = Source.new(demo)
  local session, frames, seconds
  if options.out then
    session = Session.new(source:load(), options)
    frames, seconds = options.frames or 1, require "clune.view.export"(session, options)
  else
    local app <close> = require("clune.view.app").open(source, options)
    app:run()
    session, frames, seconds = app.session, app.frames, app.seconds
  end
  if options.stats then
    print_stats(session and session.demo.context or require "clune", frames, seconds)
  end
  return session and session.params
end

local show_options = {
  title = "string",
  size = "table",
  extent = "table",
  colormap = "string",
  range = "table",
  relief = "boolean or number",
  axes = "boolean",
  smooth = "boolean",
  out = "string",
}

---A picture of square cells that fits a small screen, unless it would be a sliver.
---@param rows integer
---@param columns integer
---@param axes boolean
---@return integer[]
local function size_for(rows, columns, axes)
  local zoom = math.min(1000 / columns, 700 / rows)
  if zoom > 1 then zoom = math.floor(zoom) end
  local margins = Session.axes_margins
  return {
    math.max(60, math.floor(columns * zoom + 0.5)) + (axes and margins.left + margins.right or 0),
    math.max(60, math.floor(rows * zoom + 0.5)) + (axes and margins.top + margins.bottom or 0),
  }
end

---@param array any
---@param options table?
function view.show(array, options)
  options = check.options("view.show", options, show_options)
  if type(array) == "table" then array = require("clune").array(array) end
  check.that(
    "view.show",
    system.is_array(array) and Session.kind_of(array),
    "the input",
    Session.drawable,
    array
  )
  local demo = { draw = function() return array end }
  for key, value in pairs(options) do
    demo[key] = value
  end
  demo.out, demo.size, demo.axes = nil, { 900, 520 }, options.axes ~= false
  demo.panel = array.ndim == 2 -- for its colour bar
  if array.ndim > 1 then
    local rows, columns = array.shape[1], array.shape[2]
    demo.size = size_for(rows, columns, demo.axes)
    demo.extent = options.extent or { 0.5, columns + 0.5, rows + 0.5, 0.5 }
  end
  view.run(demo, { out = options.out, size = options.size })
end

---The `clune view` command.
---@param arguments string[]
---@return integer # the exit status
function view.main(arguments) return require "clune.view.command"(view, arguments) end

return view
