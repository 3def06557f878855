-- Records what a release promises. Run it with that release's program, and give its source folder:
--   RELEASE/build/clune tests/compatibility/record.lua RELEASE tests/compatibility/releases/VERSION
local tests = arg[0]:match("^(.*)compatibility/record%.lua$")
package.path = ("%s?.lua;%s?/init.lua;%s"):format(tests, tests, package.path)
local cl, T = require "clune", require "support"
local root, folder = ...

local function write_lines(name, lines)
  table.sort(lines)
  T.write_file(folder .. "/" .. name, table.concat(lines, "\n") .. "\n")
end

-- These have private members too, so only those that their class declares count.
local classes = { session = "Session", frame = "Frame" }

local function declared_names(definitions, class)
  local names, inside = {}, not class
  for line in definitions:gmatch("[^\n]+") do
    if class and line:find("^%-%-%-@class") then inside = line:match("clune%.(%w+)") == class end
    local name = line:match("^%-%-%-@field ([%w_]+)") or line:match("^function %w+[.:]([%w_]+)")
      or line:match("^%w+%.([%w_]+) =")
    if name and inside then names[name] = true end
  end
  return names
end

-- Userdata cannot list their members, so each name in the type definitions is tried.
local function lua_names()
  local definitions = T.run { "grep", "-rh", "", "--include=*.lua", root .. "/bindings/types" }.out
  local names = {}
  for owner_name, make in pairs(require "compatibility.lua_owners") do
    local owner = make()
    for name in pairs(owner_name == "operators" and owner or declared_names(definitions, classes[owner_name])) do
      local has, member = pcall(function() return owner[name] end)
      if has and member ~= nil and name ~= "methods" then names[#names + 1] = owner_name .. "." .. name end
    end
  end
  return names
end

assert(T.run { "mkdir", "-p", folder }.status == 0)
write_lines("c_interface.txt", require "compatibility.c_interface"(root))
write_lines("lua_names.txt", lua_names())
for _, file in ipairs(require "compatibility.saved") do
  cl.save(folder .. "/" .. file[1], cl.array(file[2], file[3]), file.save)
end
T.finish()
