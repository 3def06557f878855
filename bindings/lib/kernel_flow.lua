-- Control flow and types. Calls are inlined, so a kernel is one graph of blocks. A block is written
-- for the types that reach it, and again whenever those widen, until nothing changes.

local bytecode = require "lib.kernel_bytecode"
local check = require "lib.check"
local ranges = require "lib.kernel_ranges"
local values = require "lib.kernel_values"

---Registers and the fields of private tables, by their names in C.
---@alias clune.kernel.Slots table<string, clune.kernel.Value>

---One place from which a function is inlined.
---@class clune.kernel.Frame
---@field prefix string of its registers' slots
---@field proto clune.kernel.Prototype
---@field callee clune.kernel.Value
---@field caller? clune.kernel.Frame
---@field call_pc? integer
---@field blocks table<integer, clune.kernel.Block>
---@field made table<any, any> its tables, closures and frames, by where they are made

---@class clune.kernel.Block
---@field label string
---@field frame? clune.kernel.Frame none for the exit
---@field pc? integer
---@field slots? clune.kernel.Slots on entry
---@field lines (string|clune.kernel.Jump)[]
---@field is_queued? boolean

---@class clune.kernel.Jump
---@field block clune.kernel.Block
---@field slots clune.kernel.Slots
---@field condition? string

---What all the functions of one kernel share.
---@class clune.kernel.Unit
---@field captures clune.kernel.Captures
---@field is_checked boolean
---@field is_bounded boolean whether loops end in a fault after MOST_TURNS
---@field may_store boolean
---@field messages table<any, any> a list, and each one's place in it
---@field prototypes table<string, clune.kernel.Prototype> by their dumps
---@field claims? clune.kernel.Claims if it may make any
---@field loops? boolean
---@field item_text string how a message names the item

---@class clune.kernel.Translation
---@field unit clune.kernel.Unit
---@field frame clune.kernel.Frame
---@field pc integer
---@field slots clune.kernel.Slots
---@field lines (string|clune.kernel.Jump)[]
---@field blocks clune.kernel.Block[]
---@field queue clune.kernel.Block[]
---@field exit clune.kernel.Block
---@field variables table<string, string> their types in C
---@field names integer how many it has made up
---@field size integer instructions inlined
local Translation = {}
Translation.__index = Translation

local MOST_INSTRUCTIONS, MOST_TURNS = 20000, 1 << 24

---@return string
function Translation:where()
  local proto = self.frame.proto
  return ("%s:%d"):format(proto.file, proto.code[self.pc].line)
end

---@param format string
---@param ... any
function Translation:refuse(format, ...) check.fail("%s: %s", self:where(), format:format(...)) end

---@param letter string
---@return string
function Translation:new_name(letter)
  self.names = self.names + 1
  return letter .. self.names
end

---@param format string
---@param ... any
function Translation:emit(format, ...) self.lines[#self.lines + 1] = format:format(...) end

---@param type string
---@param format string
---@param ... any
---@return clune.kernel.Value
function Translation:compute(type, format, ...)
  local name = self:new_name "v"
  self:emit("const %s %s = %s;", values.c_types[type], name, format:format(...))
  return { type = type, code = name }
end

---Ends the item unless the condition holds. In `message`, %3d and %4d stand for the two integers.
---@param condition string
---@param message string
---@param first? string
---@param second? string
function Translation:check(condition, message, first, second)
  if not self.unit.is_checked then return end
  local messages, where = self.unit.messages, self:where():gsub("%%", "%%%%")
  message = ("%s: %s%s"):format(where, message, self.unit.item_text):gsub("\n", "%%n")
  if not messages[message] then
    messages[#messages + 1], messages[message] = message, #messages + 1
  end
  self:emit(
    "if (!(%s)) LUA_FAULT(%d, %s, %s);",
    condition,
    messages[message],
    first or 0,
    second or 0
  )
end

---@param slot string
---@param held clune.kernel.Value
---@return string
local function variable_of(slot, held)
  return slot .. "_" .. (held.is_short and "short" or held.type)
end

---@param slot string
---@param name? string
---@return clune.kernel.Value
function Translation:load(slot, name)
  local held = self.slots[slot] or values.none
  name = name or held.name
  if held.type == "mixed" then
    self:refuse("%s %s; give it one type", name and "'" .. name .. "'" or "a value here", held.ref)
  end
  local code = values.c_types[held.type]
    and (held.is_short and "(long)" or "") .. variable_of(slot, held)
  return {
    type = held.type,
    code = code,
    const = held.const,
    ref = held.ref,
    depth = held.depth,
    range = held.range,
    product = held.product,
    name = name,
  }
end

---@param slot string
---@param value clune.kernel.Value
function Translation:store(slot, value)
  self.slots[slot] = value
  if not value.code then return end
  if ranges.is_narrow(value.range) then
    self.slots[slot] =
      { type = "int", const = value.const, range = value.range, is_short = true, name = value.name }
  end
  local variable = variable_of(slot, self.slots[slot])
  self.variables[variable] = self.slots[slot].is_short and "int" or values.c_types[value.type]
  self:emit("%s = %s;", variable, value.code)
end

---@param register integer
---@return clune.kernel.Value
function Translation:get(register)
  local frame = self.frame
  return self:load(frame.prefix .. register, bytecode.local_name(frame.proto, register, self.pc))
end

---@param register integer
---@param value clune.kernel.Value
function Translation:set(register, value) self:store(self.frame.prefix .. register, value) end

---Notes what a test has shown of the integer in a register.
---@param register integer
---@param range clune.kernel.Range
function Translation:narrow(register, range)
  local slot = self.frame.prefix .. register
  local held = self.slots[slot]
  self.slots[slot] = { type = "int", const = held.const, range = range, is_short = held.is_short }
end

---@param prefix string
function Translation:forget(prefix)
  for slot in next, self.slots do
    if slot:sub(1, #prefix) == prefix then self.slots[slot] = nil end
  end
end

---@param block clune.kernel.Block
---@param condition? string
---@param goes_back? boolean
function Translation:enter(block, condition, goes_back)
  local slots, entry, changed = {}, block.slots or {}, not block.slots
  for slot, value in next, self.slots do
    slots[slot] = value
    local joined = block.slots and values.join(entry[slot] or values.none, value, goes_back)
      or value
    changed, entry[slot] = changed or joined ~= (entry[slot] or values.none), joined
  end
  for slot, old in next, entry do
    entry[slot] = slots[slot] and old or values.join(old, values.none)
    changed = changed or entry[slot] ~= old
  end
  block.slots = entry
  self.lines[#self.lines + 1] = { block = block, slots = slots, condition = condition }
  if changed and not block.is_queued then
    block.is_queued, self.queue[#self.queue + 1] = true, block
  end
end

---@param pc integer
---@param condition? string
---@param frame? clune.kernel.Frame
function Translation:jump(pc, condition, frame)
  local goes_back = not frame and pc <= self.pc
  self.unit.loops = self.unit.loops or goes_back
  if self.unit.is_bounded and goes_back then
    self:check("++turns < " .. MOST_TURNS, "the loops have run for longer than the host allows")
    self:emit "if (turns %% 256 == 0 && *(volatile global int *)lua_faults) return;"
  end
  frame = frame or self.frame
  if not frame.blocks[pc] then
    frame.blocks[pc] = { label = self:new_name "block", frame = frame, pc = pc, lines = {} }
    self.blocks[#self.blocks + 1] = frame.blocks[pc]
  end
  self:enter(frame.blocks[pc], condition, goes_back)
end

---Goes on at the start of a function.
---@param callee clune.kernel.Value
---@param proto clune.kernel.Prototype
---@param arguments clune.kernel.Value[]
function Translation:inline(callee, proto, arguments)
  local caller = self.frame
  local frame = caller and caller.made[-self.pc]
  if not frame then
    local outer = caller ---@type clune.kernel.Frame?
    while outer do
      if outer.proto == proto then self:refuse "recursion is not possible in a kernel" end
      outer = outer.caller
    end
    self.size = self.size + #proto.code
    if self.size > MOST_INSTRUCTIONS then
      check.fail(
        "the function is too long with its calls inlined: over %d instructions",
        MOST_INSTRUCTIONS
      )
    end
    frame = {
      prefix = self:new_name "r" .. "_",
      proto = proto,
      callee = callee,
      caller = caller,
      call_pc = self.pc,
      blocks = {},
      made = {},
    }
    if caller then caller.made[-self.pc] = frame end
  end
  for k = 1, proto.parameters do
    self:store(frame.prefix .. k - 1, arguments[k] or values.none)
  end
  self:jump(1, nil, frame)
end

---@param jump clune.kernel.Jump
---@return string
function Translation:write_jump(jump)
  local steps = {}
  for slot, value in next, jump.slots do
    local joined = jump.block.slots[slot]
    local from, to = variable_of(slot, value), variable_of(slot, joined)
    if value.type == "int" and values.is_number(joined) and from ~= to then
      self.variables[to] = values.c_types[joined.type]
      steps[#steps + 1] = ("%s = %s; "):format(to, from)
    end
  end
  table.sort(steps)
  local text = ("%sgoto %s;"):format(table.concat(steps), jump.block.label)
  return jump.condition and ("if (%s) { %s }"):format(jump.condition, text) or text
end

---The statements of the function, which end at the label "done".
---@param start clune.kernel.Block
---@return string
function Translation:write(start)
  local text, declarations = {}, {}
  for k = 0, #self.blocks do
    local block = self.blocks[k] or start
    text[#text + 1] = k == 0 and "{" or block.label .. ": {"
    for _, line in ipairs(block.lines) do
      if type(line) ~= "string" then line = self:write_jump(line) end
      text[#text + 1] = "  " .. line
    end
    text[#text + 1] = "}"
  end
  for name, c_type in next, self.variables do
    declarations[#declarations + 1] = ("%s %s = 0;\n"):format(c_type, name)
  end
  table.sort(declarations)
  return table.concat(declarations) .. table.concat(text, "\n") .. "\ndone:;\n"
end

local flow = {}

---@param unit clune.kernel.Unit
---@param begin fun(t: clune.kernel.Translation) inlines the function
---@param instructions table<string, fun(t: any, i: any): boolean?> true where the block ends
---@return string statements
---@return clune.kernel.Slots results
function flow.translate(unit, begin, instructions)
  local start = { label = "start", lines = {} }
  local t = setmetatable({
    unit = unit,
    slots = {},
    lines = start.lines,
    blocks = {},
    queue = {},
    variables = {},
    names = 0,
    size = 0,
    exit = { label = "done", lines = {}, is_queued = true },
  }, Translation)
  begin(t)
  while #t.queue > 0 do
    local block = table.remove(t.queue, 1)
    block.is_queued, block.lines = false, {}
    t.frame, t.pc, t.lines, t.slots = block.frame, block.pc, block.lines, {}
    for slot, value in next, block.slots do
      t.slots[slot] = value
    end
    local proto = t.frame.proto
    while not instructions[proto.code[t.pc].op](t, proto.code[t.pc]) do
      t.pc = t.pc + 1
      if proto.is_target[t.pc] then
        t:jump(t.pc, nil, t.frame) -- which is no way back
        break
      end
    end
  end
  return t:write(start), t.exit.slots or {}
end

return flow
