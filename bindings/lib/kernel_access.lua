-- Indexing in a Lua kernel: arrays, vecs, captured tables and private ones.

local captures = require "lib.kernel_captures"
local check = require "lib.check"
local ranges = require "lib.kernel_ranges"
local values = require "lib.kernel_values"
local vec = require "lib.vec"

local access = {}

access.element_types = {
  bool = "uchar", int8 = "char", int16 = "short", int32 = "int", int64 = "long", uint8 = "uchar",
  uint16 = "ushort", uint32 = "uint", uint64 = "ulong", float32 = "float", float64 = "double",
  float16 = "ushort", bfloat16 = "ushort",
}

-- How the names of the functions that convert a float of 16 bits start.
access.codings = { float16 = "lua_half", bfloat16 = "lua_bfloat16" }

---@param dtype clune.Dtype
---@return string? # nothing for a complex one
function access.type_of(dtype)
  if not access.element_types[dtype] then return nil end
  local kind = check.kind(dtype)
  return kind == "bool" and "bool" or kind == "float" and "real" or "int"
end

---@param t clune.kernel.Translation
---@param parent clune.kernel.Capture?
---@param way clune.kernel.Way
---@param key? any
---@param name? string
---@return clune.kernel.Value
function access.capture(t, parent, way, key, name)
  local capture = captures.reach(t.unit.captures, parent, way, key)
  if capture.kind == "again" then capture = t.unit.captures.list[capture.detail] end
  local kind = capture.kind
  if kind == "vec" then
    local parts = {}
    for k = 1, capture.detail do parts[k] = access.capture(t, capture, "field", k) end
    return values.vec(t, parts)
  elseif kind == "array" then
    if not access.type_of(capture.dtype) then t:refuse("'%s' is complex: take its parts", name) end
    return { type = kind, ref = capture, depth = 0, code = "0", name = name }
  elseif values.c_types[kind] then
    local code, value = "c" .. capture.place, t.unit.captures.found[capture.place]
    local range = kind == "int" and ranges.of_argument(t.unit.claims, code, value, false) or nil
    return { type = kind, code = code, range = range, name = name }
  end
  local is_constant = kind == "string" or kind == "builtin" or kind == "nil"
  return { type = kind, ref = not is_constant and capture or capture.detail, name = name }
end

---@param array clune.kernel.Value
---@param axis integer among those that are left
---@return string
local function length_of(array, axis)
  return ("c%d_n%d"):format(array.ref.place, array.depth + axis)
end

---@param t clune.kernel.Translation
---@param array clune.kernel.Value
---@param axis integer among those that are left
---@return clune.kernel.Value
local function measure(t, array, axis)
  local code, shape = length_of(array, axis), t.unit.captures.found[array.ref.place].shape
  local range = ranges.of_argument(t.unit.claims, code, shape[array.depth + axis], true)
  return { type = "int", code = code, range = range }
end

---@param array clune.kernel.Value
---@return integer
local function axes_of(array) return array.ref.ndim - array.depth end

---@param t clune.kernel.Translation
---@param array clune.kernel.Value
---@return clune.kernel.Value
local function size_of(t, array)
  if axes_of(array) == 1 then return measure(t, array, 1) end
  local factors = { "1L" }
  for axis = 1, axes_of(array) do factors[axis + 1] = length_of(array, axis) end
  return { type = "int", code = "(" .. table.concat(factors, " * ") .. ")" }
end

---@param t clune.kernel.Translation
---@param key clune.kernel.Value
---@param size clune.kernel.Value
---@param owner clune.kernel.Value
---@param wraps boolean whether -1 is the last
---@return string # from 0
local function position(t, key, size, owner, wraps)
  local index, length = values.integer(t, key, "an index"), size.code
  local one = values.literal(1)
  if key.type == "int" and ranges.prove(t.unit.claims, one.range, 0, key.range) then
    if ranges.prove(t.unit.claims, key.range, 0, size.range) then
      return values.arithmetic(t, "SUB", key, one).code --[[@as string]]
    end
    wraps = false
  end
  local format = wraps and "%s + (%s < 0 ? %s : -1L)" or "%s - 1"
  local place = t:compute("int", format, "(ulong)" .. index, index, length).code
  local name = owner.name and ("'%s'"):format(owner.name:gsub("%%", "%%%%")) or "an array"
  t:check(("(ulong)%s < (ulong)%s"):format(place, length),
    "index %3d is out of range for " .. name .. ", with %4d on that axis", index, length)
  return place --[[@as string]]
end

---@param private clune.kernel.Value
---@param key any
---@return string
local function slot_of(private, key)
  local site = private.ref
  if not site.places[key] then site.count, site.places[key] = site.count + 1, site.count end
  return site.prefix .. site.places[key]
end

---@param t clune.kernel.Translation
---@param private clune.kernel.Value
---@return clune.kernel.Value[]
local function entries_of(t, private)
  local entries = {}
  while (t.slots[slot_of(private, #entries + 1)] or values.none).type ~= "nil" do
    entries[#entries + 1] = t:load(slot_of(private, #entries + 1), private.name)
  end
  return entries
end

---The part of an array that a key picks.
---@param t clune.kernel.Translation
---@param array clune.kernel.Value
---@param key clune.kernel.Value
---@return clune.kernel.Value
function access.locate(t, array, key)
  if array.type == "flat" then
    local whole = { type = "array", ref = array.ref, depth = 0, name = array.name }
    local place = position(t, key, size_of(t, whole), whole, true)
    return { type = "array", ref = array.ref, depth = array.ref.ndim, code = place }
  end
  for _, index in ipairs(key.type == "private" and entries_of(t, key) or { key }) do
    if axes_of(array) == 0 then t:refuse("too many indices for %s", values.describe(array)) end
    local length, shape = measure(t, array, 1), t.unit.captures.found[array.ref.place].shape
    local place = position(t, index, length, array, true)
    local is_small = ranges.claim_small(t.unit.claims, "c" .. array.ref.place, shape)
    local offset = t:compute("int", is_small and "(int)%s * (int)%s + (int)%s" or "%s * %s + %s",
      array.code, length.code, place).code
    array = { type = "array", ref = array.ref, depth = array.depth + 1, code = offset,
      name = array.name }
  end
  return array
end

---@param t clune.kernel.Translation
---@param part clune.kernel.Value
---@return clune.kernel.Value
local function load_element(t, part)
  if axes_of(part) > 0 then return part end
  local coding = access.codings[part.ref.dtype]
  return t:compute(access.type_of(part.ref.dtype) --[[@as string]],
    coding and coding .. "_to_float(c%d[%s])" or "c%d[%s]", part.ref.place, part.code)
end

---@param t clune.kernel.Translation
---@param row clune.kernel.Value
---@return clune.kernel.Value[] # its elements' places
local function places_in(t, row)
  if axes_of(row) ~= 1 then t:refuse("%s is not a row", values.describe(row)) end
  local width, places = tonumber(access.capture(t, row.ref, "width").ref), {}
  if width < 2 or width > 4 then t:refuse("a vec has 2 to 4 components, not %d", width) end
  for k = 1, width do
    local code = ("%s * %d + %d"):format(row.code, width, k - 1)
    places[k] = { type = "array", ref = row.ref, depth = row.ref.ndim, code = code,
      name = row.name }
  end
  return places
end

---The numbers of a row, a vec or a private list.
---@param t clune.kernel.Translation
---@param row clune.kernel.Value
---@return clune.kernel.Value[]
function access.unpack(t, row)
  if row.type == "private" then return entries_of(t, row) end
  local parts = {}
  for k = 1, values.widths[row.type] or 0 do parts[k] = values.component(row, k) end
  for k, place in ipairs(row.type == "array" and places_in(t, row) or {}) do
    parts[k] = load_element(t, place)
  end
  return parts
end

---@param t clune.kernel.Translation
---@param owner clune.kernel.Value
---@return clune.kernel.Value
function access.length(t, owner)
  if owner.type == "table" then return access.capture(t, owner.ref, "length") end
  if owner.type == "shape" then return values.literal(axes_of(owner)) end
  if owner.type == "array" and axes_of(owner) > 0 then
    return measure(t, owner, 1)
  end
  if owner.type ~= "private" and not values.widths[owner.type] then
    t:refuse("%s has no length", values.describe(owner))
  end
  return values.literal(#access.unpack(t, owner))
end

---@param t clune.kernel.Translation
---@param owner clune.kernel.Value
---@param entries clune.kernel.Value[]
---@param extra? clune.kernel.Value
---@return string type that holds them all
local function common_type(t, owner, entries, extra)
  local common = extra or entries[1] or values.none
  for _, entry in ipairs(entries) do common = values.join(common, entry) end
  if not values.c_types[common.type] or common.type == "array" or #entries == 0 then
    t:refuse("%s is indexed by a variable, so it must be made with all its entries, of one type",
      values.describe(owner))
  end
  return common.type
end

---@param t clune.kernel.Translation
---@param owner clune.kernel.Value
---@param entries clune.kernel.Value[]
---@param key clune.kernel.Value
---@return clune.kernel.Value
local function choose(t, owner, entries, key)
  local type, chosen = common_type(t, owner, entries), entries[1]
  local place = position(t, key, values.literal(#entries), owner, false)
  for k = 2, #entries do
    chosen = t:compute(type, "%s == %d ? %s : %s", place, k - 1, entries[k].code, chosen.code)
  end
  return chosen
end

---@param t clune.kernel.Translation
---@param array clune.kernel.Value
---@param name string
---@return clune.kernel.Value
local function array_field(t, array, name)
  if name == "size" then return size_of(t, array) end
  if name == "ndim" then return values.literal(axes_of(array)) end
  if name ~= "shape" and (name ~= "flat" or array.depth > 0) then
    t:refuse("'%s' of %s cannot be used in a kernel", name, values.describe(array))
  end
  return { type = name, ref = array.ref, depth = array.depth, name = array.name }
end

---@param key clune.kernel.Value
---@return any
local function constant_of(key)
  return key.type == "string" and key.ref or key.type == "int" and key.const or nil
end

---@param t clune.kernel.Translation
---@param owner clune.kernel.Value
---@param key clune.kernel.Value
---@return clune.kernel.Value
function access.get(t, owner, key)
  local kind, constant, width = owner.type, constant_of(key), values.widths[owner.type]
  local name = key.type == "string" and key.ref or owner.name
  if kind == "array" and key.type == "string" then return array_field(t, owner, name) end
  if kind == "array" or kind == "flat" then return load_element(t, access.locate(t, owner, key)) end
  if kind == "table" and constant then
    return access.capture(t, owner.ref, "field", constant, name)
  end
  if kind == "private" and constant then return t:load(slot_of(owner, constant), name) end
  if kind == "table" then
    local list = access.capture(t, owner.ref, "list", nil, name)
    if list.type ~= "array" then
      t:refuse("%s is indexed by a variable, so it must be a list of numbers",
        values.describe(owner))
    end
    list.code, list.depth = position(t, key, measure(t, list, 1), list, false), 1
    return load_element(t, list)
  end
  if kind ~= "shape" and kind ~= "private" and not width then
    t:refuse("%s cannot be indexed", values.describe(owner))
  end
  local entries = access.unpack(t, owner)
  for axis = 1, kind == "shape" and axes_of(owner) or 0 do
    entries[axis] = measure(t, owner, axis)
  end
  if not constant then return choose(t, owner, entries, key) end
  return entries[width and vec.places[constant] or constant] or { type = "nil", name = name }
end

---The code of a value that is about to be stored in an element.
---@param t clune.kernel.Translation
---@param place clune.kernel.Value
---@param value clune.kernel.Value
---@return string
function access.prepare_store(t, place, value)
  local dtype = place.ref.dtype
  local kind, c_type = check.kind(dtype), access.element_types[dtype]
  if not t.unit.may_store then
    t:refuse("only cl.each may store into %s", values.describe(place))
  end
  if axes_of(place) > 0 then t:refuse("too few indices for %s", values.describe(place)) end
  place.ref.is_written = true
  if value.type == "bool" then return value.code end
  if kind == "bool" then t:refuse("a bool array cannot hold %s", values.describe(value)) end
  if kind == "float" then return value.type == "int" and value.code or values.real(t, value) end
  local code = values.integer(t, value, "a value for an array of " .. dtype)
  if c_type ~= "long" and c_type ~= "ulong" then
    t:check(("%s == (%s)%s"):format(code, c_type, code), "%3d does not fit " .. dtype, code)
  end
  return code
end

---@param t clune.kernel.Translation
---@param place clune.kernel.Value
---@param value clune.kernel.Value
local function store_element(t, place, value)
  if not values.widths[value.type] then
    local coding = access.codings[place.ref.dtype]
    return t:emit(coding and "c%d[%s] = " .. coding .. "_from_float(LUA_SINGLE(%s));"
      or "c%d[%s] = %s;", place.ref.place, place.code, access.prepare_store(t, place, value))
  end
  local places = places_in(t, place)
  if #places ~= values.widths[value.type] then
    t:refuse("a row of %d cannot hold %s", #places, values.describe(value))
  end
  for k, part in ipairs(places) do store_element(t, part, values.component(value, k)) end
end

---@param t clune.kernel.Translation
---@param owner clune.kernel.Value
---@param key clune.kernel.Value
---@param value clune.kernel.Value
function access.set(t, owner, key, value)
  if owner.type == "array" or owner.type == "flat" then
    return store_element(t, access.locate(t, owner, key), value)
  elseif values.widths[owner.type] then
    t:refuse("%s cannot be changed in a kernel: make a new one", values.describe(owner))
  elseif owner.type ~= "private" then
    t:refuse("%s cannot be changed in a kernel: store into an array", values.describe(owner))
  elseif constant_of(key) then
    return t:store(slot_of(owner, constant_of(key)), value)
  end
  local entries = entries_of(t, owner)
  local type = common_type(t, owner, entries, value)
  local place = position(t, key, values.literal(#entries), owner, false)
  for k, entry in ipairs(entries) do
    t:store(slot_of(owner, k), t:compute(type, "%s == %d ? %s : %s", place, k - 1, value.code,
      entry.code))
  end
end

return access
