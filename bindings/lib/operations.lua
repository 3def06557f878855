-- cl.map, cl.reduce and cl.scan of Lua functions. Each becomes an operation with C snippets.

---@class clune.Context
local cl = require "clune"
local Called = require "clune.Called"
local Extended = require "clune.Extended"
local access = require "lib.kernel_access"
local cache = require "lib.kernel_cache"
local check = require "lib.check"
local fusing = require "lib.kernel_fusing"
local internal = require "clune.internal"
local source = require "lib.kernel_source"
local values = require "lib.kernel_values"

---@class clune.kernel.Recipe
---@field kind "map"|"reduce"|"scan"
---@field roots function[]
---@field places table<string, integer> of "map", "combine" and "segment" among the roots
---@field is_checked boolean
---@field is_bounded boolean
---@field neutral? number|boolean
---@field may_store? boolean
---@field last? clune.kernel.Built kept from the collector

---@alias Neutral number|boolean
---@alias LuaScan {map?: function, combine: function, neutral: Neutral, segment?: function}

local MOST_INPUTS = 15

---@type table<function, clune.kernel.Recipe>
local recipes = setmetatable({}, { __mode = "k" })

---@param value any
---@return string
local function type_of(value)
  if type(value) == "boolean" then return "bool" end
  if type(value) == "number" then return math.type(value) == "integer" and "int" or "real" end
  return access.type_of(value.dtype) or check.fail "an input is complex: give its parts" or ""
end

---@param program clune.kernel.Program
---@param type string
---@return string
local function c_type(program, type)
  return type == "real" and program.real or type == "int" and "long" or type
end

---Captured numbers travel in one array, since `combine` sees only pointers.
---@param program clune.kernel.Program
---@param types string[]
---@return string inputs
---@return string arguments after a function's own
local function write_inputs(program, types)
  local inputs, arguments, words = {}, {}, 0
  for k, type in ipairs(types) do
    inputs[k] = ("%s x%d"):format(c_type(program, type), k)
  end
  if program.messages then
    inputs[#inputs + 1], arguments[1] = "long *lua_faults", ", lua_faults"
  end
  for _, p in ipairs(program.parameters) do
    local code = ("words[%d]"):format(words)
    if p.pointer then
      table.insert(
        inputs,
        ("const %s *%s"):format(p.capture.dtype == "bool" and "bool" or p.type, p.name)
      )
      code = ("(global const %s *)%s"):format(p.type, p.name)
    else
      words = words + 1
      if p.type == "real" then
        code = (program.real == "float" and "as_float((int)%s)" or "as_double(%s)"):format(code)
      end
    end
    arguments[#arguments + 1] = ", " .. code
  end
  if words > 0 then inputs[#inputs + 1] = "const long *words" end
  if #inputs > MOST_INPUTS then
    check.fail(
      "the inputs and the captured arrays are too many: at most %d; cl.each takes more",
      MOST_INPUTS - 2
    )
  end
  return table.concat(inputs, ", "), table.concat(arguments)
end

---The types of all that the functions give: a map's results, or the one that is combined.
---@param recipe clune.kernel.Recipe
---@param program clune.kernel.Program
---@param types string[]
---@return string[]
local function translate_functions(recipe, program, types)
  local places = recipe.places
  local results = places.map and source.translate(program, places.map, "lua_map", types, true)
    or { types[1] }
  if recipe.kind == "map" then return results end
  if
    places.segment
    and source.translate(program, places.segment, "lua_segment", types, true)[1] ~= "bool"
  then
    check.fail "'segment' must give a boolean"
  end
  local type, met = results[1], type_of(recipe.neutral)
  repeat
    if (type == "bool") ~= (met == "bool") then
      check.fail "the elements, 'neutral' and the result of 'combine' mix numbers and booleans"
    end
    type = type == met and type or "real"
    met = source.translate(program, places.combine, "lua_combine", { type, type }, true)[1]
  until met == type or met == "int" and type == "real"
  return { type }
end

---@param neutral number|boolean
---@return string|integer|boolean
local function write_neutral(neutral)
  if math.type(tonumber(neutral) or 0) ~= "float" then
    return neutral --[[@as integer|boolean]]
  end
  return values.literal(neutral).code
end

---@param recipe clune.kernel.Recipe
---@param types string[]
---@param meets_double boolean
---@return clune.kernel.Program
---@return table description
local function describe(recipe, types, meets_double)
  local program = source.start(recipe.roots, {
    is_checked = recipe.is_checked,
    is_bounded = recipe.is_bounded,
    may_store = recipe.may_store,
    item_text = recipe.kind == "map" and ", in element %0d" or "",
  })
  local results = translate_functions(recipe, program, types)
  source.finish(program, meets_double)
  if recipe.kind == "map" and not recipe.may_store then program.fused = fusing.describe(program) end
  if program.fused then return program, {} end
  local inputs, captured = write_inputs(program, types)
  local description, own = { name = recipe.kind, inputs = inputs, preamble = program.text }, ""
  for k = 1, #types do
    own = own .. ", x" .. k
  end
  if recipe.kind == "map" then
    local outputs = {}
    for k, type in ipairs(results) do
      outputs[k], own = ("%s y%d"):format(c_type(program, type), k), own .. ", &y" .. k
    end
    description.outputs = table.concat(outputs, ", ")
    description.body = ("lua_map(i, i + 1, 0, 0%s%s);"):format(own, captured)
    return program, description
  end
  for name in next, recipe.places do
    local given = name == "combine" and "0, a, b" or "i" .. own
    description[name] = ("lua_%s_value(%s%s)"):format(name, given, captured)
  end
  description.preamble = program.text .. source.write_value_functions(program)
  description.type, description.neutral = c_type(program, results[1]), write_neutral(recipe.neutral)
  return program, description
end

---@param recipe clune.kernel.Recipe
---@param operands any[]
---@return string[] types
---@return boolean meets_double
local function types_of(recipe, operands)
  local types, meets_double = {}, false
  if #operands == 0 and not recipe.may_store then check.fail "needs an input" end
  for k, operand in ipairs(operands) do
    types[k] = type_of(operand)
    meets_double = meets_double or check.is_array(operand) and operand.dtype == "float64"
  end
  return types, meets_double
end

---@param ... any
---@return any[]
local function operands_of(...)
  local operands = table.pack(...)
  for k = 1, operands.n do
    local kind = type(operands[k])
    if kind ~= "number" and kind ~= "boolean" then
      operands[k] = check.array(operands[k], "input " .. k)
    end
  end
  return operands
end

---@param kind "map"|"reduce"|"scan"
---@param description table
---@return fun(): any
local function builder(kind, description)
  return function() return cl[kind](description) end
end

---@param recipe clune.kernel.Recipe
---@param operands any[]
---@param options? table
---@return any ...
local function run(recipe, operands, options)
  local types, meets_double = types_of(recipe, operands)
  local places = recipe.places
  local use = ("%s %s %s %s %q %s %s"):format(
    recipe.kind,
    table.concat(types, ","),
    meets_double,
    recipe.is_checked,
    recipe.neutral,
    places.map,
    places.segment
  )
  local entry, found = cache.find(recipe.roots, use, function()
    local program, description = describe(recipe, types, meets_double)
    return program, builder(recipe.kind, description)
  end)
  local program, words = entry.program, {}
  if program.fused then
    for _, p in ipairs(program.parameters) do
      operands[#operands + 1] = source.argument(p, found)
    end
    return fusing.apply(program.fused, operands)
  end
  local built, record = cache.built(entry)
  recipe.last, operands[#operands + 1] = built, record
  for _, p in ipairs(program.parameters) do
    local value = source.argument(p, found)
    local format = p.type ~= "real" and "i8" or program.real == "float" and "fxxxx" or "d"
    table.insert(p.pointer and operands or words, p.pointer and value or format:pack(value))
  end
  if #words > 0 then operands[#operands + 1] = cl.frombytes(table.concat(words), "int64") end
  operands[#operands + 1] = options
  local results = table.pack(built.run(table.unpack(operands)))
  if record then
    internal.report(record, program.messages)
    if not check.is_array(results[1]) then cl.sync() end
  end
  return table.unpack(results, 1, results.n)
end

---@param recipe clune.kernel.Recipe
---@param ... any
---@return any ...
local function run_fold(recipe, ...)
  local given = table.pack(...)
  local last = given[given.n]
  local has_options = given.n > 1 and type(last) == "table" and rawlen(last) == 0
  local operands = operands_of(table.unpack(given, 1, given.n - (has_options and 1 or 0)))
  return run(recipe, operands, has_options and last or nil)
end

-- These run in the context of their second argument, and under their own names.

---@param ... any
---@return any ...
function Called.map(...) return run(..., operands_of(select(3, ...))) end

---@param ... any
---@return any ...
function Called.reduce(...) return run_fold(..., select(3, ...)) end

---@param ... any
---@return any ...
function Called.scan(...) return run_fold(..., select(3, ...)) end

---@param kind "map"|"reduce"|"scan"
---@param given table
---@return function
local function define(kind, given)
  local is_checked, holder = given.check ~= false, internal.hold_context()
  local recipe = { kind = kind, roots = {}, places = {}, neutral = given.neutral }
  recipe.is_checked, recipe.is_bounded = is_checked, internal.bounds_loops(is_checked)
  for _, name in ipairs { "map", "combine", "segment" } do
    if given[name] or name == "combine" and kind ~= "map" then
      cache.check_function(given[name], "'" .. name .. "'")
      recipe.roots[#recipe.roots + 1], recipe.places[name] = given[name], #recipe.roots + 1
    end
  end
  check.that(kind == "map" or given.neutral ~= nil, "'neutral'", "a number or a boolean", nil)
  local function operation(...) return internal[kind](recipe, holder or false, ...) end
  recipes[operation] = recipe
  return operation
end

---@param f function
---@param options? { check?: boolean }
---@return function
function Extended.map(f, options)
  ---@cast options -nil
  return define("map", { map = f, check = options.check })
end

---@param description { map?: function, combine?: function, neutral?: number|boolean }
---@param options? { check?: boolean }
---@return function
function Extended.reduce(description, options)
  ---@cast options -nil
  description["check"] = options.check
  return define("reduce", description)
end

---@param description LuaScan
---@param options? { check?: boolean }
---@return function
function Extended.scan(description, options)
  ---@cast options -nil
  description["check"] = options.check
  return define("scan", description)
end

---The OpenCL C of a Lua function, or of an operation made of them, for arguments like these.
---@param f function
---@param ... any
---@return string
function Extended.explain(f, ...)
  cache.check_function(f, "argument 'f'")
  local recipe = recipes[f]
    or {
      kind = "map",
      roots = { f },
      places = { map = 1 },
      is_checked = true,
      may_store = true,
      is_bounded = internal.bounds_loops(true),
    }
  return (describe(recipe, types_of(recipe, operands_of(...)))).text
end
