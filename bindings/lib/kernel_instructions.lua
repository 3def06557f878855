-- What each instruction of Lua's bytecode does in a kernel. One that ends its block returns true.

local access = require "lib.kernel_access"
local builtins = require "lib.kernel_builtins"
local bytecode = require "lib.kernel_bytecode"
local ranges = require "lib.kernel_ranges"
local values = require "lib.kernel_values"

---@type table<string, fun(t: clune.kernel.Translation, i: clune.kernel.Instruction): boolean?>
local run = {}

local literal, none = values.literal, values.none
local BYTE_BIAS, WIDE_BIAS = 127, 65535

---@param t clune.kernel.Translation
---@param index integer
---@return clune.kernel.Value
local function constant(t, index) return literal(t.frame.proto.constants[index]) end

---@param t clune.kernel.Translation
---@param i clune.kernel.Instruction
---@return clune.kernel.Value
local function stored(t, i) return i.k and constant(t, i.c) or t:get(i.c) end

for op, what in
  next,
  {
    LOADKX = "so many constants",
    CONCAT = "joining strings",
    TBC = "'<close>'",
    VARARG = "'...'",
    TFORPREP = "'for ... in' (use a numeric 'for')",
  }
do
  run[op] = function(t) t:refuse("%s is not possible in a kernel", what) end
end
for _, op in ipairs { "MMBIN", "MMBINI", "MMBINK", "EXTRAARG", "VARARGPREP" } do
  run[op] = function() end
end

run.MOVE = function(t, i) t:set(i.a, t:get(i.b)) end
run.LOADI = function(t, i) t:set(i.a, literal(i.bx - WIDE_BIAS)) end
run.LOADF = function(t, i) t:set(i.a, literal(i.bx - WIDE_BIAS + 0.0)) end
run.LOADK = function(t, i) t:set(i.a, constant(t, i.bx)) end
run.LOADFALSE = function(t, i) t:set(i.a, literal(false)) end
run.LOADTRUE = function(t, i) t:set(i.a, literal(true)) end
run.LOADNIL = function(t, i)
  for register = i.a, i.a + i.b do
    t:set(register, none)
  end
end

---Where an upvalue is: in a slot if the kernel made it, else in a captured function.
---@param frame clune.kernel.Frame
---@param index integer
---@return { slot?: string, owner?: clune.kernel.Capture, index?: integer }
local function home_of(frame, index)
  local callee = frame.callee
  return callee.type == "closure" and callee.ref.upvalues[index]
    or { owner = callee.ref, index = index + 1 }
end

---@param t clune.kernel.Translation
---@param index integer
---@return clune.kernel.Value
local function upvalue(t, index)
  local home, name = home_of(t.frame, index), t.frame.proto.upvalue_names[index]
  if home.slot then return t:load(home.slot, name) end
  return access.capture(t, home.owner, "upvalue", home.index, name)
end

run.GETUPVAL = function(t, i) t:set(i.a, upvalue(t, i.b)) end
run.SETUPVAL = function(t, i)
  local slot, name = home_of(t.frame, i.b).slot, t.frame.proto.upvalue_names[i.b] or "?"
  if not slot then t:refuse("'%s' is outside the kernel, which cannot assign to it", name) end
  t:store(slot --[[@as string]], t:get(i.a))
end
run.CLOSURE = function(t, i)
  local frame = t.frame
  if not frame.made[t.pc] then
    local proto, upvalues = frame.proto.children[i.bx], {}
    for k, link in next, proto.upvalues do
      upvalues[k] = link.in_stack and { slot = frame.prefix .. link.index, register = link.index }
        or home_of(frame, link.index)
    end
    frame.made[t.pc] = { proto = proto, upvalues = upvalues }
  end
  t:set(i.a, { type = "closure", ref = frame.made[t.pc] })
end

---Registers from `first` end their lives, so closures over them cannot be called any more.
---@param t clune.kernel.Translation
---@param first integer
local function close(t, first)
  for slot, value in next, t.slots do
    for _, home in next, value.type == "closure" and value.ref.upvalues or {} do
      if home.slot and home.register >= first and home.slot == t.frame.prefix .. home.register then
        t.slots[slot] =
          { type = "mixed", ref = "is a function whose upvalues have gone out of scope" }
      end
    end
  end
end
run.CLOSE = function(t, i) close(t, i.a) end

run.GETTABUP = function(t, i) t:set(i.a, access.get(t, upvalue(t, i.b), constant(t, i.c))) end
run.GETTABLE = function(t, i) t:set(i.a, access.get(t, t:get(i.b), t:get(i.c))) end
run.GETI = function(t, i) t:set(i.a, access.get(t, t:get(i.b), literal(i.c))) end
run.GETFIELD = function(t, i) t:set(i.a, access.get(t, t:get(i.b), constant(t, i.c))) end
run.SETTABUP = function(t, i)
  local owner, key = upvalue(t, i.a), constant(t, i.b)
  if owner.type == "table" then
    t:refuse("'%s' is outside the kernel, which cannot assign to it", key.ref)
  end
  access.set(t, owner, key, stored(t, i))
end
run.SETTABLE = function(t, i) access.set(t, t:get(i.a), t:get(i.b), stored(t, i)) end
run.SETI = function(t, i) access.set(t, t:get(i.a), literal(i.b), stored(t, i)) end
run.SETFIELD = function(t, i) access.set(t, t:get(i.a), constant(t, i.b), stored(t, i)) end
run.LEN = function(t, i) t:set(i.a, access.length(t, t:get(i.b))) end
run.NEWTABLE = function(t, i)
  local site = t.frame.made[t.pc] or { prefix = t:new_name "t" .. "_", places = {}, count = 0 }
  t.frame.made[t.pc] = site
  t:forget(site.prefix)
  t:set(i.a, { type = "private", ref = site })
end
run.SELF = function(t, i)
  local owner, key = t:get(i.b), stored(t, i)
  local class = values.widths[owner.type] and "vec" or owner.type == "generator" and "generator"
  local method = class and { type = "builtin", ref = class .. "." .. key.ref, name = key.ref }
  method = method or access.get(t, owner, key)
  t:set(i.a + 1, owner)
  t:set(i.a, method)
end

---@param t clune.kernel.Translation
---@param first integer
---@param count integer -1 for all that the call before has left
---@return clune.kernel.Value[]
local function registers(t, first, count)
  local list = {}
  if count < 0 then count = t:load(t.frame.prefix .. "top", "the number of results").ref - first end
  for k = 1, count do
    list[k] = t:get(first + k - 1)
  end
  return list
end

run.SETLIST = function(t, i)
  if i.k then t:refuse "so long a table is not possible in a kernel" end
  for k, value in ipairs(registers(t, i.a + 1, i.b == 0 and -1 or i.b)) do
    access.set(t, t:get(i.a), literal(i.c + k), value)
  end
end

for op in ("ADD SUB MUL MOD POW DIV IDIV BAND BOR BXOR SHL SHR"):gmatch "%S+" do
  run[op] = function(t, i) t:set(i.a, values.arithmetic(t, op, t:get(i.b), t:get(i.c))) end
  run[op .. "K"] = function(t, i)
    t:set(i.a, values.arithmetic(t, op, t:get(i.b), constant(t, i.c)))
  end
  run[op .. "I"] = function(t, i)
    local a, b = t:get(i.b), literal(i.c - BYTE_BIAS)
    if op == "SHL" then
      a, b = b, a
    end
    t:set(i.a, values.arithmetic(t, op, a, b))
  end
end
run.UNM = function(t, i) t:set(i.a, values.arithmetic(t, "MUL", t:get(i.b), literal(-1))) end
run.BNOT = function(t, i) t:set(i.a, values.arithmetic(t, "BXOR", t:get(i.b), literal(-1))) end
run.NOT = function(t, i)
  local truth = values.truth(t:get(i.b))
  t:set(i.a, type(truth) == "boolean" and literal(not truth) or t:compute("bool", "!%s", truth))
end

run.JMP = function(t, i)
  t:jump(i.target)
  return true
end
run.LFALSESKIP = function(t, i)
  run.LOADFALSE(t, i)
  return run.JMP(t, i)
end

---Skips the jump that follows, unless the condition is as the instruction wants it.
---@param t clune.kernel.Translation
---@param i clune.kernel.Instruction
---@param condition string|boolean
---@param passed? clune.kernel.Value goes to register A with the jump
---@param learn? fun(holds: boolean) notes what follows from the condition
---@return true
local function branch(t, i, condition, passed, learn)
  if type(condition) == "string" then
    if learn then learn(not i.k) end
    t:jump(t.pc + 2, (i.k and "!(%s)" or "%s"):format(condition))
  elseif condition ~= i.k then
    t:jump(t.pc + 2)
    return true
  end
  if learn then learn(i.k) end
  if passed then t:set(i.a, passed) end
  t:jump(t.frame.proto.code[t.pc + 1].target)
  return true
end

---The ranges of two integers, given how a comparison of them came out.
---@param operator string
---@param holds boolean
---@param a clune.kernel.Range?
---@param b clune.kernel.Range?
---@return clune.kernel.Range, clune.kernel.Range
local function ranges_after(operator, holds, a, b)
  local gap = (#operator == 1) == holds and 1 or 0
  if (operator:sub(1, 1) == "<") == holds then return ranges.order(a, gap, b) end
  b, a = ranges.order(b, gap, a)
  return a, b
end

for op, operator in next, { EQ = "==", LT = "<", LE = "<=", GT = ">", GE = ">=" } do
  local function test(t, i, b, register)
    local a = t:get(i.a)
    local function learn(holds)
      local of_a, of_b = ranges_after(operator, holds, a.range, b.range)
      if register then t:narrow(register, of_b) end
      t:narrow(i.a, of_a)
    end
    local teaches = op ~= "EQ" and a.type == "int" and b.type == "int"
    return branch(t, i, values.compare(t, operator, a, b), nil, teaches and learn or nil)
  end
  run[op] = function(t, i) return test(t, i, t:get(i.b), i.b) end
  run[op .. "K"] = function(t, i) return test(t, i, constant(t, i.b)) end
  run[op .. "I"] = function(t, i) return test(t, i, literal(i.b - BYTE_BIAS)) end
end
run.TEST = function(t, i) return branch(t, i, values.truth(t:get(i.a))) end
run.TESTSET = function(t, i) return branch(t, i, values.truth(t:get(i.b)), t:get(i.b)) end

---Of a loop's counter while the body runs. `from` is any value that it has had.
---@param from clune.kernel.Value
---@param limit clune.kernel.Value
---@param step clune.kernel.Value
---@return clune.kernel.Range?
local function counter_range(from, limit, step)
  if from.type ~= "int" or (step.const or 0) == 0 then return nil end
  if step.const > 0 then return ranges.between(from.range, limit.range) end
  return ranges.between(limit.range, from.range)
end

-- Registers A to A + 3 hold the counter, the limit, the step and the visible variable.
run.FORPREP = function(t, i)
  local first, limit, step = t:get(i.a), t:get(i.a + 1), t:get(i.a + 2)
  local reals = { values.real(t, first), values.real(t, limit), values.real(t, step) }
  if (step.const or 0) == 0 then t:check(step.code .. " != 0", "'for' step is zero") end
  local runs = "%s > 0 ? %s <= %s : %s >= %s"
  if first.type ~= "int" or step.type ~= "int" then
    for k, code in ipairs(reals) do
      t:set(i.a + k - 1, t:compute("real", "%s", code))
    end
  elseif limit.type ~= "int" then
    t:jump(i.target, ("isnan(%s)"):format(limit.code))
    t:set(
      i.a + 1,
      t:compute(
        "int",
        "convert_long_sat(%s > 0 ? floor(%s) : ceil(%s))",
        step.code,
        limit.code,
        limit.code
      )
    )
  end
  first, limit = t:get(i.a), t:get(i.a + 1)
  t:jump(
    i.target,
    ("!(%s)"):format(runs:format(step.code, first.code, limit.code, first.code, limit.code))
  )
  local counter =
    { type = first.type, code = first.code, range = counter_range(first, limit, step) }
  t:set(i.a, counter)
  t:set(i.a + 3, counter)
  t:jump(t.pc + 1)
  return true
end
run.FORLOOP = function(t, i)
  local counter, limit, step = t:get(i.a), t:get(i.a + 1).code, t:get(i.a + 2)
  local following = values.arithmetic(t, "ADD", counter, step)
  local ends = ("!(%s > 0 ? %s <= %s : %s >= %s)"):format(
    step.code,
    following.code,
    limit,
    following.code,
    limit
  )
  if step.const == 1 and ranges.is_narrow(following.range) then
    ends = values.compare(t, ">", following, t:get(i.a + 1)) --[[@as string]]
  elseif step.const == 1 and counter.type == "int" then
    ends = values.compare(t, ">=", counter, t:get(i.a + 1)) --[[@as string]]
  elseif counter.type == "int" then
    ends = ("abs_diff(%s, %s) < abs(%s)"):format(counter.code, limit, step.code)
  end
  t:jump(t.pc + 1, ends)
  following.range = counter_range(counter, t:get(i.a + 1), step)
  t:set(i.a, following)
  t:set(i.a + 3, following)
  return run.JMP(t, i)
end

---Puts results where the call at `pc` of `frame` wants them.
---@param t clune.kernel.Translation
---@param frame clune.kernel.Frame
---@param pc integer
---@param results clune.kernel.Value[]
local function deliver(t, frame, pc, results)
  local call = frame.proto.code[pc]
  local wanted = (call.op == "TAILCALL" or call.c == 0) and #results or call.c - 1
  for k = 1, wanted do
    t:store(frame.prefix .. call.a + k - 1, results[k] or none)
  end
  t:store(frame.prefix .. "top", { type = "count", ref = call.a + wanted })
end

---@param t clune.kernel.Translation
---@param callee clune.kernel.Value
---@param arguments clune.kernel.Value[]
local function inline(t, callee, arguments)
  local known, dump = t.unit.prototypes, callee.ref.detail
  if dump then known[dump] = known[dump] or bytecode.read(dump) end
  t:inline(callee, known[dump] or callee.ref.proto, arguments)
end

run.CALL = function(t, i)
  local callee, arguments = t:get(i.a), registers(t, i.a + 1, i.b - 1)
  if callee.type == "function" or callee.type == "closure" then
    inline(t, callee, arguments)
    return true
  end
  local builtin = builtins[callee.type == "builtin" and callee.ref]
  if not builtin then t:refuse("%s cannot be called in a kernel", values.describe(callee)) end
  deliver(t, t.frame, t.pc, { builtin(t, table.unpack(arguments)) })
  return callee.ref == "error"
end
run.TAILCALL = run.CALL -- a RETURN follows it

---@param t clune.kernel.Translation
---@param first integer
---@param count integer
---@return true
local function leave(t, first, count)
  close(t, 0)
  local frame, results = t.frame, registers(t, first, count)
  if not frame.caller then
    t.slots = {}
    for k, result in ipairs(results) do
      t:store("result" .. k, result)
    end
    t:enter(t.exit)
    return true
  end
  deliver(t, frame.caller, frame.call_pc, results)
  t:forget(frame.prefix)
  t:jump(frame.call_pc + 1, nil, frame.caller)
  return true
end
run.RETURN = function(t, i) return leave(t, i.a, i.b - 1) end
run.RETURN0 = function(t) return leave(t, 0, 0) end
run.RETURN1 = function(t, i) return leave(t, i.a, 1) end

return { run = run, inline = inline }
