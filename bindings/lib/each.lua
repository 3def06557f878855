-- Parallel loops written in Lua.

---@class clune.Context
local cl = require "clune"
local cache = require "lib.kernel_cache"
local check = require "lib.check"
local internal = require "clune.internal"
local source = require "lib.kernel_source"

local MOST_RESTRICTED_ITEMS, MOST_NARROW_ITEMS = 1 << 31, 1 << 30

---The last three axes are the launch's, and any others share its third.
---@param program clune.kernel.Program
---@param ndim integer
---@param is_narrow boolean whether indices fit 30 bits, which lets the compiler work in 32
---@return string
local function write_kernel(program, ndim, is_narrow)
  local sizes, lines, item, indices = {}, {}, "0", {}
  for axis = ndim, 1, -1 do
    local id = ("get_global_id(%d)"):format(math.min(ndim - axis, 2))
    if is_narrow then id = ("(%s & %d)"):format(id, MOST_NARROW_ITEMS - 1) end
    for inner = ndim - 2, axis + 1, -1 do id = ("%s / n%d"):format(id, inner) end
    if axis > 1 and axis <= ndim - 2 then id = ("%s %% n%d"):format(id, axis) end
    lines[axis] = ("  const long i%d = %s;\n  if (i%d >= n%d) return;\n"):format(axis, id, axis,
      axis)
    sizes[axis], indices[axis] = "long n" .. axis, ("i%d + 1"):format(axis)
  end
  for axis = 1, ndim do item = ("(%s) * n%d + i%d"):format(item, axis, axis) end
  local at = ndim > 3 and { item .. " + 1" } or indices
  local parameters = table.concat(sizes, ", ") .. source.declarations(program)
  local call = ("lua_item(%s, %s, %s, %s, %s%s);"):format(
    item, at[1], at[2] or 0, at[3] or 0, table.concat(indices, ", "), source.names(program))
  return ("%skernel void each(%s) {\n%s  %s\n}\n"):format(
    program.text, parameters, table.concat(lines), call)
end

local item_texts = { ", in item %0d", ", in item {%0d, %1d}", ", in item {%0d, %1d, %2d}" }

---Runs `f` on the device for each index of a shape, in parallel. It may store into the arrays that
---it captures.
---@param shape clune.Shape
---@param f function
---@param options? { check?: boolean }
function cl.each(shape, f, options)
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
  local is_narrow = items < MOST_NARROW_ITEMS // 2 -- with room for the last group
  local use = (is_checked and "each" or "unchecked") .. (is_narrow and ndim or -ndim)
  local entry, found = cache.find({ f }, use, function()
    local program, inputs = source.start({ f }, {
      is_checked = is_checked, is_bounded = is_bounded, may_store = true,
      item_text = item_texts[ndim] or item_texts[1],
    }), {}
    for axis = 1, ndim do inputs[axis] = "int" end
    source.translate(program, 1, "lua_item", inputs, false)
    source.finish(program, false)
    return program, source.kernel_builder(write_kernel(program, ndim, is_narrow))
  end)
  local built, record = cache.built(entry)
  local arguments = table.move(shape, 1, ndim, 1, {})
  arguments[ndim + 1] = record
  for _, parameter in ipairs(entry.program.parameters) do
    arguments[#arguments + 1] = source.argument(parameter, found)
  end
  built.run(launch, table.unpack(arguments))
  if record then internal.report(record, entry.program.messages) end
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
