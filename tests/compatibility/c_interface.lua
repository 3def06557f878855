-- What a compiled host depends on, a fact a line: each library's symbols, and the headers' functions,
-- types, layouts and constants.
local T = require "support"

local folders = { "engine/include", "bindings/include", "engine/viewer/include" }

local function output(words)
  local result = T.run(words)
  assert(result.status == 0, result.err)
  return result.out
end

local function compile(root, ...)
  local words = { "clang", "-std=c11", "-fno-color-diagnostics", "-include", "clune.h", "-include", "clune_lua.h",
    "-include", "clune_viewer.h", ... }
  for _, folder in ipairs(folders) do words[#words + 1] = ("-I%s/%s"):format(root, folder) end
  return output(words)
end

-- Facts that only a compiled program knows are C statements that print them.
local function add_declarations(root, facts, statements)
  local function measure(label, expression)
    statements[#statements + 1] = ('printf("%s %%lld\\n", (long long)(%s));'):format(label, expression)
  end
  local struct
  for line in compile(root, "-fsyntax-only", "-Xclang", "-ast-dump", "-xc", "/dev/null"):gmatch("[^\n]+") do
    local kind = line:match("^[|` ]+%-(%a+)Decl ")
    local name, type = line:gsub("_Bool", "bool"):match("([%w_]+) '([^']*)'")
    if kind == "Record" then
      struct = line:match("struct (clune_[%w_]+) definition")
      if struct then measure("size " .. struct, ("sizeof(struct %s)"):format(struct)) end
    elseif kind == "Field" and struct and name ~= "reserved" then
      measure(("field %s.%s %s at"):format(struct, name, type), ("offsetof(struct %s, %s)"):format(struct, name))
    elseif kind == "EnumConstant" and name:find("^CLUNE_") and not name:find("_END$") then
      measure("value " .. name, name)
    elseif (kind == "Function" or kind == "Typedef") and name:find("clune") then
      facts[#facts + 1] = ("%s %s %s"):format(kind:lower(), name, type)
    end
  end
  for name in compile(root, "-dM", "-E", "-xc", "/dev/null"):gmatch("#define (CLUNE_[%w_]+) [(%d]") do
    measure("value " .. name, name)
  end
end

local function add_symbols(build, facts)
  for path in output { "find", build, "-name", "libclune*.so.0", "-not", "-path", "*/tests/*" }:gmatch("[^\n]+") do
    for symbol in output { "nm", "-D", "--defined-only", path }:gmatch("(%S+)\n") do
      facts[#facts + 1] = ("symbol %s %s"):format(path:match("[^/]*$"), symbol)
    end
  end
end

-- For the headers under `root` and the libraries beside the running program.
return function(root)
  local facts, statements, folder = {}, {}, T.temp_dir()
  add_declarations(root, facts, statements)
  local source = ("#include <stdio.h>\nint main(void) {\n%s\n}\n"):format(table.concat(statements, "\n"))
  compile(root, T.write_file(folder .. "/measure.c", source), "-o", folder .. "/measure")
  for line in output { folder .. "/measure" }:gmatch("[^\n]+") do facts[#facts + 1] = line end
  add_symbols(T.program:match("^(.*)/"), facts)
  table.sort(facts)
  return facts
end
