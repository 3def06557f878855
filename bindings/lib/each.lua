-- Parallel loops written in Lua.

---@class clune.Context
local cl = require "clune"
local Extended = require "clune.Extended"
local cache = require "lib.kernel_cache"
local check = require "lib.check"
local internal = require "clune.internal"
local plan_of = require "lib.kernel_repeat"
local ranges = require "lib.kernel_ranges"
local source = require "lib.kernel_source"

local MOST_RESTRICTED_ITEMS = 1 << 31

---The last three axes are the launch's, and any others share its third.
---@param program clune.kernel.Program
---@param ndim integer
---@param counts clune.kernel.Range[] of each index, as far as it is known
---@return string
local function write_kernel(program, ndim, counts)
  local sizes, lines, beyond, item, indices = {}, {}, {}, "0", {}
  for axis = ndim, 1, -1 do
    local id = ("get_global_id(%d)"):format(math.min(ndim - axis, 2))
    local type = ndim <= 3 and ranges.is_narrow(counts[axis]) and "int" or "long"
    for inner = ndim - 2, axis + 1, -1 do id = ("%s / n%d"):format(id, inner) end
    if axis > 1 and axis <= ndim - 2 then id = ("%s %% n%d"):format(id, axis) end
    lines[axis] = ("  const %s i%d = %s;\n"):format(type, axis, id)
    beyond[axis] = ("(i%d >= (%s)n%d)"):format(axis, type, axis)
    sizes[axis], indices[axis] = "long n" .. axis, ("i%d + 1"):format(axis)
  end
  for axis = 1, ndim do item = ("(%s) * n%d + i%d"):format(item, axis, axis) end
  local at = ndim > 3 and { item .. " + 1" } or indices
  local parameters = table.concat(sizes, ", ") .. source.declarations(program)
  local call = ("lua_item(%s, %s, %s, %s, %s%s);"):format(
    item, at[1], at[2] or 0, at[3] or 0, table.concat(indices, ", "), source.names(program))
  return ("%skernel void each(%s) {\n%s  if (%s) return;\n  %s\n}\n"):format(
    program.text, parameters, table.concat(lines), table.concat(beyond, " | "), call)
end

local item_texts = { ", in item %0d", ", in item {%0d, %1d}", ", in item {%0d, %1d, %2d}" }

---@param f function
---@param shape integer[]
---@param unit table what is allowed
---@return clune.kernel.Program, function
local function translate(f, shape, unit)
  unit.may_store, unit.item_text = true, item_texts[#shape] or item_texts[1]
  local program, inputs, counts, names = source.start({ f }, unit), {}, {}, {}
  for axis, size in ipairs(shape) do
    inputs[axis], names[axis] = "int", "n" .. axis
    counts[axis] = ranges.between(ranges.of_constant(1),
      ranges.of_argument(unit.claims, names[axis], size, true))
  end
  source.translate(program, 1, "lua_item", inputs, false, counts)
  source.finish(program, false)
  names[#names + 1] = program.messages and "lua_faults"
  for _, parameter in ipairs(program.parameters) do names[#names + 1] = parameter.name end
  program.tests = unit.claims and ranges.tests_of(unit.claims, names)
  return program, source.kernel_builder(write_kernel(program, #shape, counts))
end

---The first translation claims what holds for its arguments. Calls that break a claim share a
---second, which makes none.
---@param f function
---@param shape integer[]
---@param launch table
---@param is_checked boolean
---@param is_bounded boolean
---@param claims boolean
local function run(f, shape, launch, is_checked, is_bounded, claims)
  local use = (is_checked and "each" or "unchecked") .. (claims and #shape or -#shape)
  local entry, found = cache.find({ f }, use, function()
    return translate(f, shape, {
      is_checked = is_checked, is_bounded = is_bounded,
      claims = claims and ranges.start_claims() or nil,
    })
  end)
  local program, arguments = entry.program, table.move(shape, 1, #shape, 1, {})
  local count = #shape + (program.messages and 1 or 0)
  for k, parameter in ipairs(program.parameters) do
    local is_seed = parameter.capture.way == "seed" -- which is drawn once, below
    arguments[count + k] = not is_seed and source.argument(parameter, found)
  end
  if claims and not ranges.hold(program.tests, arguments) then
    return run(f, shape, launch, is_checked, is_bounded, false)
  end
  local built, record = cache.built(entry)
  if record then arguments[count] = record end
  for k, parameter in ipairs(program.parameters) do
    arguments[count + k] = arguments[count + k] or source.argument(parameter, found)
  end
  built.run(launch, table.unpack(arguments, 1, count + #program.parameters))
  if record then internal.report(record, program.messages) end
  if claims and not is_bounded and (built.record or not record) then
    built.plan = built.plan or plan_of(program, built, found, #shape)
    internal.keep_plan(f, #shape, is_checked, built.plan)
  end
end

---@param shape clune.Shape
---@param f function
---@param options? { check?: boolean }
function Extended.each(shape, f, options)
  ---@cast options -nil
  ---@cast shape integer[]
  local is_checked = options.check ~= false
  local is_bounded, ndim, items = internal.bounds_loops(is_checked), #shape, 1.0
  cache.check_function(f, "argument 'f'")
  if ndim == 0 then check.fail "the shape needs an axis" end
  local launch = { round = true }
  for axis = ndim, 1, -1 do
    local size, dimension = shape[axis], math.min(ndim - axis + 1, 3)
    launch[dimension], items = (launch[dimension] or 1) * size, items * size
  end
  if items > (is_bounded and MOST_RESTRICTED_ITEMS or 2 ^ 53) then
    check.fail("shape %s has too many items", check.shape_text(shape))
  end
  run(f, shape, launch, is_checked, is_bounded, true)
end

---@param a clune.Array
---@param index any
---@param update fun(old: number): number
---@return number
local function replace(a, index, update)
  local old = a[index]
  if type(old) ~= "number" then check.fail "the index must pick one real number" end
  a[index] = update(old --[[@as number]])
  return old --[[@as number]]
end

---Adds to an element, as one step among a kernel's items, and gives its old value.
---@param a clune.Array
---@param index integer|integer[]
---@param value number
---@return number
function cl.atomic_add(a, index, value)
  return replace(a, index, function(old) return old + value end)
end

---Lowers an element to `value`, like `atomic_add`.
---@param a clune.Array
---@param index integer|integer[]
---@param value number
---@return number
function cl.atomic_min(a, index, value)
  return replace(a, index, function(old) return math.min(old, value) end)
end

---Raises an element to `value`, like `atomic_add`.
---@param a clune.Array
---@param index integer|integer[]
---@param value number
---@return number
function cl.atomic_max(a, index, value)
  return replace(a, index, function(old) return math.max(old, value) end)
end
