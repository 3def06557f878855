-- Writes the plan by which kernel/repeat.c launches a `cl.each` again. The numbers are that file's.

local captures = require "lib.kernel_captures"

local ways = { root = 0, upvalue = 1, field = 2, length = 3, width = 4 }
local kinds = {
  int = 1, real = 2, bool = 3, array = 4, again = 5, string = 6, builtin = 6, ["nil"] = 6,
  ["function"] = 7, table = 8, vec = 8,
}

---@param capture clune.kernel.Capture
---@param value any
---@return any
local function detail_of(capture, value)
  if capture.way == "width" then return tonumber(value) end
  return kinds[capture.kind] == kinds.string and value or capture.dtype or capture.detail
end

---@param program clune.kernel.Program
---@param built clune.kernel.Built
---@param found any[]
---@param ndim integer
---@return table? # nothing if a capture takes Lua to follow
return function(program, built, found, ndim)
  local steps, keys, details, sources = {}, {}, {}, {}
  for place, capture in ipairs(program.unit.captures.list) do
    local way, kind = ways[capture.way], kinds[capture.kind]
    local parent = program.unit.captures.list[capture.parent]
    if not (way and kind) or capture.way == "length" and parent.kind ~= "table" then return nil end
    local number = capture.ndim or math.type(capture.detail) and capture.detail or 0
    table.move({ capture.parent, way, kind, number }, 1, 4, #steps + 1, steps)
    keys[place], details[place] = capture.key, detail_of(capture, found[place])
  end
  for axis = 1, ndim do table.move({ 0, axis }, 1, 2, #sources + 1, sources) end
  if program.messages then table.move({ -1, 0 }, 1, 2, #sources + 1, sources) end
  for _, parameter in ipairs(program.parameters) do
    table.move({ parameter.capture.place, parameter.axis or 0 }, 1, 2, #sources + 1, sources)
  end
  return {
    captures.dump(found[1]), built.run, built.record or false, program.messages or false, steps,
    keys, details, sources, program.tests.terms, program.tests.sizes, built = built,
  }
end
