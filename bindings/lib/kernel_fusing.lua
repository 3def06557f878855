-- A Lua map that reads no array and cannot fail becomes part of the expressions round it.

local internal = require "clune.internal"
local source = require "lib.kernel_source"
local values = require "lib.kernel_values"

local fusing = {}

local MOST_INPUTS = 16

---@class clune.kernel.Fusing
---@field names string[] of a C function for each result
---@field text string
---@field inputs clune.Dtype[] its own, then the captured numbers
---@field results clune.Dtype[]
---@field loops boolean

---FNV-1a. Several functions may meet in one kernel, so each marks its names with this.
---@param text string
---@return string
local function mark_of(text)
  local hash = 0xcbf29ce484222325
  for k = 1, #text do hash = (hash ~ text:byte(k)) * 0x100000001b3 end
  return ("%016x"):format(hash)
end

---@param program clune.kernel.Program
---@return boolean
local function can_fuse(program)
  local body, unit = program.bodies.lua_map, program.unit
  for _, parameter in ipairs(program.parameters) do
    if parameter.pointer then return false end
  end
  -- Each result would run the loops again. A host bounds what its scripts have built, but not this.
  return not (program.messages or unit.is_bounded or unit.loops and #body.results > 1)
    and #body.inputs + #program.parameters <= MOST_INPUTS
end

---@param program clune.kernel.Program of a map
---@return clune.kernel.Fusing?
function fusing.describe(program)
  if not can_fuse(program) then return nil end
  local body, parts = program.bodies.lua_map, { program.text }
  local dtypes = {
    bool = "bool", int = "int64", real = program.real == "float" and "float32" or "float64",
  }
  local made = { names = {}, inputs = {}, results = {}, loops = program.unit.loops or false }
  local own, given, declared = {}, "", ""
  for k, type in ipairs(body.inputs) do
    own[k], given = ("%s in%d"):format(values.c_types[type], k), given .. ", in" .. k
    made.inputs[k] = dtypes[type]
  end
  for _, parameter in ipairs(program.parameters) do
    table.insert(made.inputs, parameter.type == "real" and dtypes.real or "int64")
  end
  for k, type in ipairs(body.results) do
    declared, given = ("%s%s out%d = 0; "):format(declared, values.c_types[type], k),
      given .. ", &out" .. k
  end
  for k, type in ipairs(body.results) do
    made.results[k] = dtypes[type]
    parts[k + 1] = ("static inline %s lua_result%d(%s%s) {\n  %s\n  lua_map(0, 0, 0, 0%s%s);\n"
      .. "  return out%d;\n}\n"):format(type == "bool" and "uchar" or values.c_types[type], k,
      table.concat(own, ", "), source.declarations(program), declared, given,
      source.names(program), k)
  end
  local text = table.concat(parts)
  local mark = "lua" .. mark_of(text) .. "_"
  for k = 1, #made.results do made.names[k] = mark .. "result" .. k end
  text = text:gsub("%f[%w_]lua_", mark):gsub("%f[%w_]LUA_", mark:upper())
    :gsub("%f[%w_]real%d?%f[^%w_]", mark .. "type_%0")
  -- Each result is a function of its own to the engine, and they share one text.
  made.text = ("#ifndef %sDEFINED\n#define %sDEFINED\n%s#endif\n"):format(mark, mark, text)
  return made
end

---@param fused clune.kernel.Fusing
---@param operands any[] as its `inputs`
---@return clune.Array ...
function fusing.apply(fused, operands)
  local results = {}
  for k, name in ipairs(fused.names) do
    results[k] = internal.apply_function(name, fused.text, fused.loops, fused.results[k],
      fused.inputs, table.unpack(operands))
  end
  return table.unpack(results)
end

return fusing
