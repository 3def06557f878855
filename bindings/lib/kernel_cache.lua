-- Keeps translations by their functions' bytecode, and what each has built in each context.

local captures = require "lib.kernel_captures"
local check = require "lib.check"
local internal = require "clune.internal"
local source = require "lib.kernel_source"

---@class clune.kernel.Built
---@field run any a kernel or an operation
---@field record? clune.Array
---@field plan? table for kernel/repeat.c

---@class clune.kernel.Entry
---@field program clune.kernel.Program
---@field build fun(): any
---@field built table<userdata, clune.kernel.Built> weak, so that it keeps no context open

local cache = {}

-- Each key and each translation counts one, until the recent ones become the older.
local GENERATION, MOST_VARIANTS = 512, 32
local recent, older, count = {}, {}, 0

---@param key string
---@return clune.kernel.Entry[]
local function variants_of(key)
  if recent[key] then return recent[key] end
  local variants = older[key] or {}
  if count >= GENERATION then recent, older, count = {}, recent, 0 end
  recent[key], count = variants, count + 1 + #variants
  return variants
end

---@param f any
---@param what string
function cache.check_function(f, what)
  check.that(type(f) == "function" and captures.dump(f), what, "a function written in Lua", f)
end

---@param roots function[]
---@param use string all else that the translation depends on
---@param translate fun(): clune.kernel.Program, function gives also what builds it
---@return clune.kernel.Entry entry
---@return any[] found the captured values
function cache.find(roots, use, translate)
  local key = use .. check.default_float()
  for _, f in ipairs(roots) do key = key .. captures.dump(f) end
  local variants = variants_of(key)
  for _, entry in ipairs(variants) do
    local found = captures.follow(entry.program.unit.captures.list, roots)
    if found then return entry, found end
  end
  local program, build = translate()
  local entry = { program = program, build = build, built = setmetatable({}, { __mode = "v" }) }
  table.insert(variants, 1, entry)
  variants[MOST_VARIANTS + 1], count = nil, count + 1
  local found = captures.follow(program.unit.captures.list, roots)
  if not found then check.fail "a captured value changes its type each time that it is read" end
  return entry, found --[[@as any[] ]]
end

---@param entry clune.kernel.Entry
---@return clune.kernel.Built built
---@return clune.Array? record for its faults
function cache.built(entry)
  local key = internal.context_key()
  local built = entry.built[key] or { run = entry.build() }
  entry.built[key] = built
  if not entry.program.messages then return built end
  if internal.is_capturing() then return built, source.fault_record() end
  built.record = built.record or source.fault_record()
  return built, built.record
end

return cache
