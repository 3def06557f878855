-- Makes OpenCL C functions of Lua ones, and passes them what they capture.

local cl = require "clune"
local access = require "lib.kernel_access"
local captures = require "lib.kernel_captures"
local check = require "lib.check"
local flow = require "lib.kernel_flow"
local instructions = require "lib.kernel_instructions"
local internal = require "clune.internal"
local values = require "lib.kernel_values"

local source = {}

local PRELUDE = [[
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#define LUA_FAULT(message, first, second) do { \
  if (atomic_cmpxchg((volatile global int *)lua_faults, 0, message) == 0) { \
    lua_faults[1] = at1; lua_faults[2] = at2; lua_faults[3] = at3; \
    lua_faults[4] = first; lua_faults[5] = second; \
  } \
  return; \
} while (0)
#define LUA_UPDATE(result, T, Bits, exchange, place, value, update) { \
  volatile global Bits *word = (volatile global Bits *)(place); \
  const T given = value; \
  for (Bits seen = exchange(word, 0, 0);;) { \
    const T old = as_##T(seen); \
    const Bits found = exchange(word, seen, as_##Bits((T)(update))); \
    result = old; \
    if (found == seen) break; \
    seen = found; \
  } \
}
static inline bool lua_is_whole(real x) {
  return floor(x) == x && x >= LUA_REAL(-0x1p63) && x < LUA_REAL(0x1p63);
}
/* Dividing 32 bits is several times quicker. */
static inline long lua_divide(long a, long b) {
  if (b == 0 || b == -1) return 0 - (ulong)a;
  if ((ulong)(a | b) <= UINT_MAX) return (uint)a / (uint)b;
  return a / b - (a % b != 0 && (a ^ b) < 0);
}
static inline long lua_modulo(long a, long b) { return a - (ulong)lua_divide(a, b) * b; }
static inline real lua_real_modulo(real a, real b) {
  const real rest = fmod(a, b);
  return (rest > 0 ? b < 0 : rest < 0 && b > 0) ? rest + b : rest;
}
static inline long lua_shift(long a, long by) {
  return by <= -64 || by >= 64 ? 0 : by < 0 ? (ulong)a >> -by : (ulong)a << by;
}
/* The finaliser of SplitMix64. */
static inline ulong lua_mix(ulong x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9UL;
  x = (x ^ x >> 27) * 0x94d049bb133111ebUL;
  return x ^ x >> 31;
}
static inline real lua_uniform(global const uint *seed, long item, ulong draw) {
  const ulong step = 0x9e3779b97f4a7c15UL;
  const ulong bits = lua_mix(lua_mix(upsample(seed[0], seed[1]) + item * step) + draw * step);
  return sizeof(real) == 4 ? (bits >> 40) * LUA_REAL(0x1p-24) : (bits >> 11) * LUA_REAL(0x1p-53);
}
]]

-- A compiler may contract a product and a sum only in one expression. Doubles round as Lua's do.
local FLOAT = "#define LUA_REAL(x) (x##f)\n#define LUA_PRODUCT(whole, a, b) a * b\n"
local DOUBLE = "#define LUA_REAL(x) (x)\n#define LUA_PRODUCT(whole, a, b) whole\n"

---@class clune.kernel.Parameter
---@field name string
---@field type string in C; of its elements for a pointer
---@field capture clune.kernel.Capture
---@field pointer? string its qualifier, which may be empty
---@field axis? integer whose length it is

---Lua functions as OpenCL C.
---@class clune.kernel.Program
---@field unit clune.kernel.Unit
---@field bodies table<string, { statements: string, inputs: string[], results: string[] }>
---@field real "float"|"double"
---@field parameters clune.kernel.Parameter[]
---@field messages? string a line for each fault, if any can happen
---@field text string
---@field fused? clune.kernel.Fusing
---@field tests? clune.kernel.Tests of its claims

---@param roots function[]
---@param unit table the fields of a clune.kernel.Unit that say what is allowed
---@return clune.kernel.Program
function source.start(roots, unit)
  unit.captures, unit.messages, unit.prototypes = captures.start(roots), {}, {}
  return { unit = unit, bodies = {}, real = "float", parameters = {}, text = "" }
end

---@param program clune.kernel.Program
---@param root integer
---@param name string of the C function
---@param inputs string[] types
---@param has_results boolean
---@param input_ranges? clune.kernel.Range[]
---@return string[] # the results' types
function source.translate(program, root, name, inputs, has_results, input_ranges)
  local statements, slots = flow.translate(program.unit, function(t)
    local callee, arguments = access.capture(t, nil, "root", root), {}
    for k, type in ipairs(inputs) do
      arguments[k] = { type = type, code = "in" .. k, range = input_ranges and input_ranges[k] }
    end
    instructions.inline(t, callee, arguments)
  end, instructions.run)
  local results = {}
  while has_results and (#results == 0 and not program.unit.may_store
    or slots["result" .. #results + 1]) do
    local k = #results + 1
    local result = slots["result" .. k] or values.none
    if result.type ~= "bool" and not values.is_number(result) then
      check.fail("result %d of the function must be a number or a boolean, but %s", k,
        result.type == "mixed" and result.ref or "is " .. values.describe(result))
    end
    results[k] = result.type
    statements = ("%s*out%d = result%d_%s;\n"):format(statements, k, k,
      result.is_short and "short" or result.type)
  end
  program.bodies[name] = { statements = statements, inputs = inputs, results = results }
  return results
end

---@param list clune.kernel.Capture[]
---@return clune.kernel.Parameter[]
local function parameters_of(list)
  local parameters = {}
  for place, capture in ipairs(list) do
    local parameter = { name = "c" .. place, capture = capture }
    if capture.way == "seed" then
      parameter.type, parameter.pointer = "uint", "const "
    elseif capture.kind == "array" then
      parameter.type = access.element_types[capture.dtype]
      parameter.pointer = capture.is_written and "" or "const "
    elseif values.c_types[capture.kind] then
      parameter.type = capture.kind == "real" and "real" or "long"
    end
    parameters[#parameters + 1] = parameter.type and parameter or nil
    for axis = 1, capture.ndim or 0 do
      table.insert(parameters, { name = parameter.name .. "_n" .. axis, type = "long",
        capture = capture, axis = axis })
    end
  end
  return parameters
end

---The declarations of what is captured, each after a comma.
---@param program clune.kernel.Program
---@return string
function source.declarations(program)
  local parts = { program.messages and ", global long *lua_faults" or "" }
  for _, p in ipairs(program.parameters) do
    local format = p.pointer and ", global " .. p.pointer .. "%s *%s" or ", %s %s"
    -- A typedef among a kernel's parameters would take a second build to resolve.
    parts[#parts + 1] = format:format(p.type == "real" and program.real or p.type, p.name)
  end
  return table.concat(parts)
end

---The names that `declarations` declares, to pass them on.
---@param program clune.kernel.Program
---@return string
function source.names(program)
  local parts = { program.messages and ", lua_faults" or "" }
  for _, p in ipairs(program.parameters) do parts[#parts + 1] = ", " .. p.name end
  return table.concat(parts)
end

---The engine's own conversions, under other names: an operation's template may hold them too.
---@return string
local function write_narrow_functions()
  local text = internal.narrow_source():gsub("_FUNCTIONS", "_IN_LUA")
  for _, start in ipairs { "half_", "bfloat16_", "odd_", "narrow_" } do
    text = text:gsub(start, "lua_%0")
  end
  return text
end

---Each function takes the item's flat position and three numbers that name it, its inputs, pointers
---to its results, and then `declarations`.
---@param program clune.kernel.Program
---@param meets_double boolean
function source.finish(program, meets_double)
  local unit, names, meets_narrow = program.unit, {}, false
  for _, capture in ipairs(unit.captures.list) do
    meets_double = meets_double or capture.dtype == "float64"
    meets_narrow = meets_narrow or access.codings[capture.dtype] ~= nil
  end
  local real = (meets_double or check.default_float() == "float64") and "double" or "float"
  program.real, program.parameters = real, parameters_of(unit.captures.list)
  for name, body in next, program.bodies do
    names[#names + 1] = name
    if body.statements:find "LUA_FAULT" then
      program.messages = table.concat(unit.messages, "\n")
    end
  end
  table.sort(names)
  local parts = {
    (("typedef $ real; typedef $2 real2; typedef $3 real3; typedef $4 real4;\n"):gsub("%$", real)),
    real == "double" and DOUBLE or FLOAT, PRELUDE,
    meets_narrow and write_narrow_functions() or "",
    real == "double" and "#define LUA_SINGLE lua_odd_float_of_double\n" or "#define LUA_SINGLE\n",
  }
  for _, name in ipairs(names) do
    local body, own = program.bodies[name], {}
    for k, type in ipairs(body.inputs) do own[k] = (", %s in%d"):format(values.c_types[type], k) end
    for k, type in ipairs(body.results) do
      own[#own + 1] = (", %s *out%d"):format(values.c_types[type], k)
    end
    table.insert(parts, ([[
static inline void %s(long item, long at1, long at2, long at3%s%s) {
ulong draws = 0, turns = 0;
%s}
]]):format(name, table.concat(own), source.declarations(program), body.statements))
  end
  program.text, unit.captures.found = table.concat(parts), {}
end

---@param parameter clune.kernel.Parameter
---@param found any[]
---@return any
function source.argument(parameter, found)
  local value = found[parameter.capture.place]
  if parameter.axis then return value.shape[parameter.axis] end
  if parameter.capture.way == "seed" then
    return value:integers(2, { low = 0, high = 0xffffffff, dtype = "uint32" })
  end
  return value == true and 1 or value or 0
end

---For each function of one result, another that returns it, with "_value" after its name.
---@param program clune.kernel.Program
---@return string
function source.write_value_functions(program)
  local parts, captured = {}, source.names(program)
  for name, body in next, program.bodies do
    if #body.results > 1 then check.fail("'%s' must give one result", name:sub(#"lua_" + 1)) end
    local type, own, given = values.c_types[body.results[1]], "", ""
    for k, input in ipairs(body.inputs) do
      own, given = ("%s, %s in%d"):format(own, values.c_types[input], k), given .. ", in" .. k
    end
    parts[#parts + 1] = ([[
static inline %s %s_value(long item%s%s) {
  %s value = 0;
  %s(item, 0, 0, 0%s, &value%s);
  return value;
}
]]):format(type, name, own, source.declarations(program), type, name, given, captured)
  end
  table.sort(parts)
  return table.concat(parts)
end

---@param text string
---@return fun(): clune.Kernel # which holds nothing but the text
function source.kernel_builder(text)
  return function() return cl.kernel { source = text, dialect = "opencl" } end
end

---What a kernel tells of its first fault, for `internal.report`.
---@return clune.Array
function source.fault_record() return cl.zeros(6, "int64") end

return source
