-- Checks and converts a composite's arguments by its annotations.

local internal = ...

---@class clune.signature.Type
---@field name string as in "must be a whole number"
---@field takes fun(value: any): boolean whether the value is meant as one, however wrongly
---@field convert? fun(value: any, what: string, arguments: table): any may raise
---@field is_options? boolean

---@class clune.signature.Parameter
---@field name string
---@field optional boolean
---@field type_text string

local signature = {}

---@type table<string, string> for each class and alias, a type's text
local definitions = { ["clune.Axes"] = "integer|integer[]" }

---@param name string
---@return fun(value: any): boolean
local function has_type(name)
  return function(value) return type(value) == name end
end

local is_number, is_string, is_table = has_type "number", has_type "string", has_type "table"

---@param value any
---@return boolean
local function is_array_like(value) return is_table(value) or internal.is_array(value) end

local is_narrow = { float16 = true, bfloat16 = true }

---Where the function widens, `arguments.floats` becomes the one dtype of its floats, or false.
---@param value any
---@param what string
---@param arguments table
---@return clune.Array
local function to_array(value, what, arguments)
  if is_table(value) then
    return internal.as_array(what, value, table.unpack(arguments, 1, arguments.n))
  end
  local dtype = arguments.widens and internal.is_array(value) and value.dtype
  if not dtype or dtype == "bool" or dtype:find "int" then return value end
  arguments.floats = (arguments.floats == nil or arguments.floats == dtype) and dtype
  return is_narrow[dtype] and value:astype "float32" or value
end

---@param dtype clune.Dtype
---@param ... any results
---@return any ...
local function round_to(dtype, ...)
  local results = table.pack(...)
  for k = 1, results.n do
    local result = results[k]
    if internal.is_array(result) then
      results[k] = result.dtype == "float32" and result:astype(dtype) or result
    elseif math.type(result) == "float" then
      results[k] = internal.as_element(dtype, result)
    end
  end
  return table.unpack(results, 1, results.n)
end

---@type table<string, clune.signature.Type>
local types = {
  boolean = { name = "true or false", takes = has_type "boolean" },
  number = { name = "a number", takes = is_number },
  string = { name = "a string", takes = is_string },
  table = { name = "a table", takes = is_table },
  any = { name = "a value", takes = function() return true end },
  integer = {
    name = "a whole number",
    takes = function(value) return is_number(value) and math.tointeger(value) ~= nil end,
    convert = math.tointeger,
  },
  ["clune.Array"] = { name = "an array", takes = internal.is_array },
  ["clune.ArrayLike"] = { name = "an array", takes = is_array_like, convert = to_array },
  ["clune.Scalar"] = { name = "a number", takes = internal.is_scalar },
  ["clune.Operand"] = {
    name = "an array or a number",
    takes = function(value) return is_array_like(value) or internal.is_scalar(value) end,
    convert = function(value, ...)
      return internal.is_scalar(value) and value or to_array(value, ...)
    end,
  },
  ["clune.Shape"] = {
    name = "a whole number or a list of them",
    takes = function(value) return is_number(value) or is_table(value) end,
    convert = function(value, what) return internal.as_shape(what, value) end,
  },
  ["clune.Dtype"] = {
    name = "a dtype's name, such as 'float32'",
    takes = is_string,
    convert = function(value, _, arguments)
      arguments.floats = false
      return internal.as_dtype(value) and value
    end,
  },
  ["function"] = { name = "a function", takes = has_type "function" },
  ["clune.Generator"] = {
    name = "a generator (a method is called with ':')",
    takes = function(value) return getmetatable(value) == "clune.generator" end,
  },
}

---@param wanted clune.signature.Type
---@param value any
---@param what string
---@param arguments table
---@return any
local function convert(wanted, value, what, arguments)
  if not wanted.takes(value) then
    internal.fail(("%s must be %s, got %s"):format(what, wanted.name, internal.describe(value)))
  end
  if wanted.convert then return wanted.convert(value, what, arguments) end
  return value
end

---The parts of `text` between the separators that stand outside brackets.
---@param text string
---@param separator string
---@return string[]
local function split(text, separator)
  local function blank(group) return ("_"):rep(#group) end
  local parts = {}
  local outline = text:gsub("%b{}", blank):gsub("%b()", blank)
  for first, after in outline:gmatch("%s*()[^%s" .. separator .. "][^" .. separator .. "]*()") do
    parts[#parts + 1] = text:sub(first --[[@as integer]], after - 1):match "(.-)%s*$"
  end
  return parts
end

local parse ---@type fun(text: string): clune.signature.Type

---@param entry clune.signature.Type
---@return clune.signature.Type
local function list_of(entry)
  return {
    name = "a list, each entry " .. entry.name,
    takes = function(value)
      return is_table(value) and (rawget(value, 1) == nil or entry.takes(rawget(value, 1)))
    end,
    convert = function(value, what, arguments)
      local list = {}
      for i = 1, internal.as_list(what, value) do
        local entry_name = ("entry %d of %s"):format(i, what)
        list[i] = convert(entry, rawget(value, i), entry_name, arguments)
      end
      return list
    end,
  }
end

---@param names string[]
---@return clune.signature.Type
local function choice_of(names)
  return {
    name = "'" .. table.concat(names, "' or '") .. "'",
    takes = is_string,
    convert = function(value, what)
      internal.as_choice(what, value, names)
      return value
    end,
  }
end

---@param alternatives string[]
---@return clune.signature.Type
local function union_of(alternatives)
  local members, choices, names = {}, {}, {}
  for _, text in ipairs(alternatives) do
    local choice = text:match '^"(.*)"$'
    table.insert(choice and choices or members, choice or parse(text))
  end
  if #choices > 0 then members[#members + 1] = choice_of(choices) end
  for i, member in ipairs(members) do
    names[i] = member.name
  end
  local function member_for(value)
    for _, member in ipairs(members) do
      if member.takes(value) then return member end
    end
  end
  return {
    name = table.concat(names, " or "),
    takes = function(value) return member_for(value) ~= nil end,
    convert = function(value, ...) return convert(member_for(value), value, ...) end,
  }
end

---@param fields string[] such as "axis?: integer"
---@return clune.signature.Type
local function options_of(fields)
  local keys, field_types = {}, {}
  for i, field in ipairs(fields) do
    local key, text = field:match "^([%w_]+)%??:%s*(.*)"
    keys[i], field_types[key] = key, parse(text)
  end
  return {
    name = "a table of options",
    is_options = true,
    takes = types.any.takes,
    convert = function(value, _, arguments)
      local options = {}
      for key, given in next, value ~= nil and internal.as_options(value, keys) or {} do
        options[key] = convert(field_types[key], given, "option '" .. key .. "'", arguments)
      end
      return options
    end,
  }
end

function parse(text)
  if types[text] then return types[text] end
  local alternatives = split(text, "|")
  if #alternatives > 1 or text:find '^"' then
    types[text] = union_of(alternatives)
  elseif text:find "%[%]$" then
    types[text] = list_of(parse(text:sub(1, -3)))
  elseif text:find "^{" then
    types[text] = options_of(split(text:sub(2, -2), ","))
  else
    types[text] = parse(text:match "^%((.*)%)$" or assert(definitions[text], text))
  end
  return types[text]
end

---The annotated functions of a file by their full names. Its classes and aliases are kept, for the
---files that require it too.
---@param text string
---@return table<string, clune.signature.Parameter[]>
function signature.read(text)
  local functions, parameters, class = {}, {}, nil
  for line in text:gmatch "\n([-fl][^\n]*)" do
    local tag, name, optional, rest = line:match "^%-%-%-@(%a+) ([%w_.]+)(%??):?%s*(.*)"
    local type_text = tag and split(rest, " ")[1]
    if tag == "param" then
      table.insert(parameters, { name = name, optional = optional == "?", type_text = type_text })
    elseif tag == "alias" then
      definitions[name] = type_text
    elseif tag == "class" then
      class, definitions[name] = name, definitions[type_text] or "{}"
    elseif tag == "field" and class then
      definitions[class] = ("%s,%s:%s}"):format(definitions[class]:sub(1, -2), name, type_text)
    elseif not line:find "^%-" then
      functions[line:match "^function ([%w_]+%.[%w_]+)" or ""], parameters = parameters, {}
    end
  end
  functions[""] = nil
  return functions
end

---A parameter named `axis` or `axes` may also come as `{axis = }`.
---@param value any
---@return any
local function unwrap_axis(value)
  if not is_table(value) or rawlen(value) > 0 or next(value) == nil then return value end
  return rawget(internal.as_options(value, { "axis" }), "axis")
end

---@param body function
---@param parameters clune.signature.Parameter[]
---@param widens boolean whether floats of 16 bits come as float32, and its results are rounded
---@return function # one that calls `body` with checked arguments. Options are never nil.
function signature.guard(body, parameters, widens)
  local most = #parameters
  local has_rest = most > 0 and parameters[most].name == "..."
  return function(...)
    local arguments = table.pack(...)
    arguments.widens = widens or nil
    while arguments.n > most and arguments[arguments.n] == nil do
      arguments.n = arguments.n - 1
    end
    if arguments.n > most and not has_rest then
      local plural = most == 1 and "" or "s"
      internal.fail(("takes at most %d argument%s, got %d"):format(most, plural, arguments.n))
    end
    local count = has_rest and math.max(most - 1, arguments.n) or most
    for i = 1, count do
      local parameter = parameters[math.min(i, most)]
      local name, wanted, value = parameter.name, parse(parameter.type_text), arguments[i]
      if name == "axis" or name == "axes" then value = unwrap_axis(value) end
      if value ~= nil or wanted.is_options or not parameter.optional then
        local what = name == "..." and "argument " .. i or "argument '" .. name .. "'"
        value = convert(wanted, value, what, arguments)
      end
      arguments[i] = value
    end
    if not is_narrow[arguments.floats] then return body(table.unpack(arguments, 1, count)) end
    return round_to(arguments.floats, body(table.unpack(arguments, 1, count)))
  end
end

return signature
