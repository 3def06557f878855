-- clune.view: parameters, plots, and the ways to run a demo.
local Session = require "clune.view.session"
local Source = require "clune.view.source"
local axes = require "clune.view.axes"
local check = require "clune.view.check"
local figure = require "clune.view.figure"
local layers = require "clune.view.layers"
local params = require "clune.view.params"

local view = {
  point = params.point,
  slider = params.slider,
  toggle = params.toggle,
  choice = params.choice,
  button = params.button,
  color = params.color,
  orbit = params.orbit,
  plot = figure.plot,
  grid = figure.grid,
  line = layers.line,
  scatter = layers.scatter,
  bars = layers.bars,
  image = layers.image,
  contour = layers.contour,
  arrows = layers.arrows,
}

local session_options = { set = "table", size = "table", view = "table", theme = "string" }

local run_options = { out = "string", frames = "number", stats = "boolean" }
for key, types in pairs(session_options) do
  run_options[key] = types
end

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
  local look = options.view
  check.that(
    caller,
    not look or check.is_numbers(look, 3) and look[3] > 0,
    "the view",
    "{x, y, zoom}",
    look
  )
  check.theme(caller, options.theme)
  return {
    view = look,
    theme = options.theme,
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
  options = read_options("view.session", options, session_options)
  return Session.new(Source.new(demo):load(), options)
end

---@param source clune.view.Source
---@param options table
---@return table? # the parameters' last values
local function run(source, options)
  if Source.loading and source.description and not options.out then
    Source.loading.description = source.description
    return nil
  end
  local session, frames, seconds
  if options.out then
    session = Session.new(source:load(), options)
    seconds, frames = require "clune.view.export"(session, options)
  else
    local app <close> = require("clune.view.app").open(source, options)
    app:run()
    session, frames, seconds = app.session, app.frames, app.pace.seconds
  end
  if options.stats then
    print_stats(session and session.demo.context or require "clune", frames, seconds)
  end
  return session and session.params
end

---@param demo table|string
---@param options table?
---@return table? # the parameters' last values
function view.run(demo, options)
  options = read_options("view.run", options, run_options)
  return run(Source.new(demo), options)
end

local show_options = {
  title = "string",
  size = "table",
  extent = "table",
  colormap = "string, table or userdata",
  theme = "string",
  range = "table",
  relief = "boolean or number",
  axes = "boolean",
  smooth = "boolean",
  out = "string",
}

---A picture of square cells that fits a small screen, unless it would be a sliver.
---@param rows integer
---@param columns integer
---@param margins table?
---@return integer[]
local function size_for(rows, columns, margins)
  local zoom = math.min(1000 / columns, 700 / rows)
  if zoom > 1 then zoom = math.floor(zoom) end
  return {
    math.max(60, math.floor(columns * zoom + 0.5))
      + (margins and margins.left + margins.right or 0),
    math.max(60, math.floor(rows * zoom + 0.5)) + (margins and margins.top + margins.bottom or 0),
  }
end

---@param content any
---@param options table?
function view.show(content, options)
  local caller = "view.show"
  options = check.options(caller, options, show_options)
  local is_figure = figure.is_figure(content)
  if type(content) == "table" and not is_figure then
    local converted, array = pcall(require("clune").array, content)
    content = converted and array or content
  end
  local forms = "a plot, a grid or " .. figure.drawable
  check.that(caller, is_figure or figure.kind_of(content), "the input", forms, content)
  local demo = { draw = function() return content end }
  for key, value in pairs(options) do
    demo[key] = value
  end
  demo.out, demo.axes = nil, options.axes ~= false
  demo.size = is_figure and figure.natural_size(content) or { 900, 520 }
  demo.panel = not is_figure and content.ndim == 2 -- for its colour bar
  if not is_figure and content.ndim > 1 then
    local rows, columns = content.shape[1], content.shape[2]
    demo.size = size_for(rows, columns, demo.axes and axes.margins(options) or nil)
    demo.extent = options.extent or { 0.5, columns + 0.5, rows + 0.5, 0.5 }
  end
  local source = Source.new(demo, caller)
  source.description.still, source.description.caption =
    true, not is_figure and options.title or nil
  local size = options.size and check.size(caller, options.size)
  run(source, { out = options.out, size = size, caller = caller })
end

---The `clune view` command.
---@param arguments string[]
---@param owns_process boolean? closing the window may end the process, rather than wait for a build
---@return integer # the exit status
function view.main(arguments, owns_process)
  return require "clune.view.command"(function(demo, options)
    options = read_options("view", options, run_options)
    options.owns_process = owns_process
    run(Source.new(demo), options)
  end, arguments)
end

return view
