-- Checks the table that a demo returns, and fills in its defaults.
local cl = require "clune"
local check = require "clune.view.check"
local palette = require "clune.view.palette"
local params = require "clune.view.params"

local types = {
  title = "string",
  size = "table",
  extent = "table",
  params = "table",
  draw = "function",
  animate = "boolean",
  colormap = "string, table or userdata",
  range = "table",
  relief = "boolean or number",
  axes = "boolean",
  panel = "boolean",
  smooth = "boolean",
  keys = "table",
  mouse = "boolean",
  context = "table",
  theme = "string",
}

---@param caller string
---@param list any
local function check_params(caller, list)
  check.that(caller, check.is_list(list), "params", "a list", list)
  local seen = {}
  for at, param in ipairs(list) do
    check.that(
      caller,
      params.is_param(param),
      ("params[%d]"):format(at),
      "made by view.point, slider, toggle, choice, button, color or orbit",
      param
    )
    if seen[param.name] then check.fail(caller, "two parameters are named '%s'", param.name) end
    seen[param.name] = true
  end
end

---@param caller string
---@param names any
---@return table<string, true>
local function key_set(caller, names)
  check.that(caller, check.is_list(names), "keys", "a list of key names", names)
  local set = {}
  for _, name in ipairs(names) do
    check.that(caller, type(name) == "string", "a key's name", "a string", name)
    set[name:lower()] = true
  end
  return set
end

---Without a size, the picture takes the extent's proportions if they are those of a picture.
---@param extent number[]?
---@return integer[]
local function default_size(extent)
  local aspect = extent and math.abs((extent[2] - extent[1]) / (extent[4] - extent[3])) or 0
  if aspect < 0.4 or aspect > 2.5 then return { 800, 600 } end
  local height = math.floor(math.min(720, 960 / aspect))
  return { math.floor(height * aspect + 0.5), height }
end

---@param given any
---@param caller string? for errors
---@return table # a checked copy, with `sized` set if it declared a size
return function(given, caller)
  caller = caller or "demo"
  check.that(
    caller,
    type(given) == "table",
    "the description",
    "a table with a draw function",
    given
  )
  check.options(caller, given, types)
  check.that(caller, given.draw, "draw", "a function", nil)
  check_params(caller, given.params or {})
  check.extent(caller, given.extent)
  check.range(caller, "the range", given.range)
  check.theme(caller, given.theme)
  local context = given.context or cl
  check.that(caller, context.zeros and context.stats, "the context", "one from cl.open", context)

  local demo = {}
  for key in pairs(types) do
    demo[key] = given[key]
  end
  demo.params = given.params or {}
  demo.context = context
  demo.colormap = palette.colormap(caller, given.colormap)
  demo.keys = key_set(caller, given.keys or {})
  demo.sized = given.size ~= nil
  demo.size = given.size and check.size(caller, given.size) or default_size(given.extent)
  return demo
end
