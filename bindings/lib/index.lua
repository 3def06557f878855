-- Indexing by several arrays. Each form comes down to flat indices.

local cl = require "clune"
---@class clune.Methods
local methods = require "clune.methods"
---@class clune.Extended
local Extended = require "clune.Extended"
local check = require "lib.check"
local dtypes = require "lib.dtypes"
local internal = require "clune.internal"
local layout = require "lib.layout"

---What indices along an axis add to a flat position. Taking them from a table checks them.
---@param shape integer[]
---@param axis integer
---@param indices? clune.Array all, if not given
---@param mode? string
---@return clune.Array
local function steps(shape, axis, indices, mode)
  local all = cl.range(0, shape[axis] - 1) * layout.product(shape, axis + 1)
  return indices and all:take(indices, { mode = mode }) or all
end

---@param a clune.Array
---@param indices clune.Array
---@param axis integer
---@param mode? string
---@return clune.Array
local function flat_along(a, indices, axis, mode)
  local shape = a.shape
  if indices.ndim ~= a.ndim then
    check.fail("the indices need as many axes as the array, %d, got shape %s", a.ndim,
      check.shape_text(indices.shape))
  end
  axis = check.axis(axis, a.ndim)
  local flat = steps(shape, axis, indices, mode) + 1
  for _, other in ipairs(layout.others({ axis }, a.ndim)) do
    flat = flat + layout.along(steps(shape, other), other, a.ndim)
  end
  return flat
end

---@class clune.AlongOptions
---@field axis? integer the last, by default
---@field mode? "check"|"clip"|"wrap"

---From each line along an axis, the elements at that line's indices, such as `argsort` gives.
---@param a clune.ArrayLike
---@param indices clune.Array|table
---@param options? clune.AlongOptions
---@return clune.Array
function methods.take_along_axis(a, indices, options)
  ---@cast options -nil
  return a:take(flat_along(a, layout.array(indices, "int64"), options.axis or -1, options.mode))
end

---Writes where `take_along_axis` would read, and returns `a`.
---@param a clune.Array
---@param indices clune.Array|table
---@param values any
---@param options? clune.AlongOptions
---@return clune.Array
function methods.put_along_axis(a, indices, values, options)
  ---@cast options -nil
  return a:put(flat_along(a, layout.array(indices, "int64"), options.axis or -1, options.mode),
    values)
end

---@param a clune.Array
---@param key table
---@return clune.Array view without the entries that are no arrays
---@return integer[] axes of that view
---@return clune.Array[] indices for each of those
local function take_apart(a, key)
  local plain, axes, pickers, axis = {}, {}, {}, 0
  for k = 1, internal.as_list("an index", key) do
    local entry = rawget(key, k)
    axis = axis + (type(entry) == "number" and 0 or 1)
    plain[k] = check.is_array(entry) and {} or entry
    if check.is_array(entry) then
      if entry.dtype == "bool" then
        check.that(entry.ndim == 1 and #entry == a.shape[k], "a mask", "as long as its axis", entry)
        entry = entry:nonzero()
      end
      dtypes.check_integers(entry, "the indices")
      axes[#axes + 1], pickers[#pickers + 1] = axis, entry
    end
  end
  return a[plain], axes, pickers
end

---As in NumPy, the indices' shape takes the place of their axes if those are neighbours, and
---otherwise goes first.
---@param a clune.Array
---@param key table
---@return clune.Array view
---@return clune.Array flat
local function select_flat(a, key)
  local view, axes, pickers = take_apart(a, key)
  local shape, flat = view.shape, 1 ---@type integer[], any
  for k, axis in ipairs(axes) do flat = steps(shape, axis, pickers[k]) + flat end
  local others = layout.others(axes, #shape)
  local before = axes[#axes] - axes[1] < #axes and axes[1] - 1 or 0
  local picked = flat.ndim
  for _ = before + 1, #others do flat = flat:expand_dims(-1) end
  for k, axis in ipairs(others) do
    flat = flat + layout.along(steps(shape, axis), k <= before and k or k + picked, #others
      + picked)
  end
  return view, flat
end

---@param a clune.Array
---@param key table
---@return clune.Array
function Extended.index(a, key) return cl.take(select_flat(a, key)) end

---@param a clune.Array
---@param key table
---@param values any
function Extended.assignment(a, key, values)
  local view, flat = select_flat(a, key)
  view:put(flat, values)
end
