-- Reads what string.dump writes in Lua 5.4.

---@class clune.kernel.Instruction
---@field op string
---@field a integer
---@field b integer
---@field c integer
---@field k boolean
---@field bx integer
---@field target? integer where it jumps to
---@field line integer

---@class clune.kernel.Prototype
---@field file string
---@field line integer
---@field parameters integer
---@field is_vararg boolean
---@field code clune.kernel.Instruction[]
---@field constants any[] from 0
---@field upvalues { in_stack: boolean, index: integer }[] from 0
---@field upvalue_names string[] from 0
---@field children clune.kernel.Prototype[] from 0
---@field locals { name: string, first: integer, last: integer }[]
---@field is_target table<integer, boolean>

local bytecode = {}

local HEADER_BYTES = 32
local opcodes = {}
for name in ([[MOVE LOADI LOADF LOADK LOADKX LOADFALSE LFALSESKIP LOADTRUE LOADNIL GETUPVAL SETUPVAL
  GETTABUP GETTABLE GETI GETFIELD SETTABUP SETTABLE SETI SETFIELD NEWTABLE SELF ADDI ADDK SUBK MULK
  MODK POWK DIVK IDIVK BANDK BORK BXORK SHRI SHLI ADD SUB MUL MOD POW DIV IDIV BAND BOR BXOR SHL SHR
  MMBIN MMBINI MMBINK UNM BNOT NOT LEN CONCAT CLOSE TBC JMP EQ LT LE EQK EQI LTI LEI GTI GEI TEST
  TESTSET CALL TAILCALL RETURN RETURN0 RETURN1 FORLOOP FORPREP TFORPREP TFORCALL TFORLOOP SETLIST
  CLOSURE VARARG VARARGPREP EXTRAARG]]):gmatch "%S+" do
  opcodes[#opcodes + 1] = name
end

---@param word integer
---@param pc integer
---@return clune.kernel.Instruction
local function decode(word, pc)
  local op, bx = opcodes[(word & 127) + 1], word >> 15
  local target = op == "JMP" and pc + 1 + (word >> 7) - 0xffffff
    or op == "FORLOOP" and pc + 1 - bx
    or op == "FORPREP" and pc + 2 + bx
    or op == "LFALSESKIP" and pc + 2
    or nil
  return {
    op = op, a = word >> 7 & 255, k = word >> 15 & 1 == 1, b = word >> 16 & 255, c = word >> 24,
    bx = bx, target = target, line = 0,
  }
end

---@param source string
---@return string
local function file_of(source) return source:match "^[@=](.*)" or "[string]" end

---@param dump string
---@return clune.kernel.Prototype
function bytecode.read(dump)
  local at = HEADER_BYTES + 1
  local function take(format)
    local value
    value, at = string.unpack(format, dump, at)
    return value
  end
  local function count()
    local value = 0
    repeat
      local byte = take "B"
      value = value << 7 | byte & 127
    until byte >= 128
    return value
  end
  local function text()
    local size = count()
    return size > 0 and take("c" .. size - 1) or nil
  end
  local function list(first, read_one)
    local values = {}
    for k = first, first + count() - 1 do values[k] = read_one(k) end
    return values
  end
  local function constant()
    local tag = take "B"
    if tag == 1 or tag == 17 then return tag == 17 end
    return tag == 3 and take "j" or tag == 19 and take "n" or tag ~= 0 and text() or nil
  end
  local function read_lines(proto)
    local steps, absolute, line = list(1, function() return take "b" end), {}, proto.line
    list(1, function()
      local pc = count() + 1
      absolute[pc] = count()
    end)
    for pc, instruction in ipairs(proto.code) do
      line = absolute[pc] or line + (steps[pc] or 0)
      instruction.line = line
    end
  end
  local function prototype(outer_file)
    local source = text()
    local proto = { file = source and file_of(source) or outer_file, is_target = {} }
    proto.line = count()
    count()
    proto.parameters, proto.is_vararg = take "B", take "B" ~= 0
    take "B"
    proto.code = list(1, function(pc) return decode(take "I4", pc) end)
    proto.constants = list(0, constant)
    proto.upvalues = list(0, function() return { in_stack = take "B" ~= 0, index = take "Bx" } end)
    proto.children = list(0, function() return prototype(proto.file) end)
    read_lines(proto)
    proto.locals = list(1, function() return { name = text(), first = count(), last = count() } end)
    proto.upvalue_names = list(0, text)
    for _, instruction in ipairs(proto.code) do proto.is_target[instruction.target or 0] = true end
    return proto
  end
  return prototype "?"
end

---@param proto clune.kernel.Prototype
---@param register integer
---@param pc integer
---@return string? # nothing for a temporary, or in stripped code
function bytecode.local_name(proto, register, pc)
  for _, variable in ipairs(proto.locals) do
    if variable.first < pc and pc <= variable.last then
      if register == 0 then return variable.name end
      register = register - 1
    end
  end
end

return bytecode
