-- The REPL: reads statements, shows values, completes names.

---@type fun(prompt: string, completer: function): string|false|nil
local read_line = ...

local cl = require "clune"
local add_hint = debug.getregistry()["clune.add_hint"] ---@type fun(message: string): string

-- The user is free to reuse these global names.
local globals, table, io, debug = _G, table, io, debug
local error, getmetatable, ipairs, load, next = error, getmetatable, ipairs, load, next
local pcall, rawget, rawlen, tostring, type, xpcall = pcall, rawget, rawlen, tostring, type, xpcall

local MOST_ENTRIES, DEEPEST, LINE_WIDTH = 100, 3, 78

---@param tab table
---@return string[]
local function sorted_names(tab)
  local names = {}
  for key in next, tab do
    if type(key) == "string" and key:find("^[%a_][%w_]*$") then names[#names + 1] = key end
  end
  table.sort(names)
  return names
end

---Spells out plain tables, so that a shape or the counters can be read at a glance.
---@param value any
---@param depth integer
---@return string
local function show(value, depth)
  if type(value) == "string" and depth > 0 then return ("%q"):format(value) end
  local meta = getmetatable(value)
  if type(value) ~= "table" or (meta and meta.__tostring) then return tostring(value) end
  if depth == DEEPEST then return "{...}" end
  local entries, shown = {}, {}
  local function add(key, label)
    if shown[key] or #entries > MOST_ENTRIES then return end
    shown[key] = true
    entries[#entries + 1] = #entries == MOST_ENTRIES and "..."
      or label .. show(rawget(value, key), depth + 1)
  end
  for i = 1, rawlen(value) do add(i, "") end
  for _, name in ipairs(sorted_names(value)) do add(name, name .. " = ") end
  for key in next, value do
    if not shown[key] then add(key, "[" .. show(key, DEEPEST) .. "] = ") end
  end
  return "{" .. table.concat(entries, ", ") .. "}"
end

---@param path string such as "cl" or "results.first"; empty for the globals
---@return string[]
local function names_in(path)
  local value = globals ---@type any
  for name in path:gmatch("[%w_]+") do
    value = type(value) == "table" and rawget(value, name) or nil
  end
  if type(value) == "table" then return sorted_names(value) end
  if getmetatable(value) ~= "clune.array" then return {} end
  local names = { "dtype", "flat", "ndim", "shape", "size" }
  for _, name in ipairs(sorted_names(cl)) do
    if pcall(function() return value[name] end) then names[#names + 1] = name end
  end
  return names
end

---@param words string[]
---@return string
local function wrap(words)
  local lines = { "" }
  for _, word in ipairs(words) do
    if #lines[#lines] + #word > LINE_WIDTH then lines[#lines + 1] = "" end
    lines[#lines] = lines[#lines] .. word .. "  "
  end
  return table.concat(lines, "\n")
end

---@param line string up to the cursor
---@return string addition
---@return string? choices when they share no further letter
local function complete(line)
  if not line:find("%S") then return "  " end
  local path, start = line:match("[%w_.:]*$"):match("^(.-)([%w_]*)$")
  local matches, shared = {}, nil
  for _, name in ipairs(names_in(path)) do
    if name:sub(1, #start) == start then
      matches[#matches + 1] = name
      shared = shared or name
      while name:sub(1, #shared) ~= shared do shared = shared:sub(1, -2) end
    end
  end
  local addition = (shared or ""):sub(#start + 1)
  return addition, addition == "" and #matches > 1 and wrap(matches) or nil
end

---Reads lines until they make an expression or a statement, or cannot.
---@return function? chunk nil at the end of the input
local function read_chunk()
  local text, problem
  while true do
    local line = read_line(text and ">> " or "> ", complete)
    if not line then io.stdout:write("\n") end
    if line == false then return function() end end
    if line == nil then return text and error(problem, 0) end
    text = text and text .. "\n" .. line or line
    local chunk, as_expression = load("return " .. text, "=stdin", "t")
    if chunk then return chunk end
    chunk, problem = load(text, "=stdin", "t")
    if chunk then return chunk end
    if not (problem .. " "):find("<eof> $") and not (as_expression .. " "):find("<eof> $") then
      error(problem, 0)
    end
  end
end

---@return boolean more
local function step()
  local chunk = read_chunk()
  if not chunk then return false end
  local results = table.pack(chunk())
  for i = 1, results.n do
    io.stdout:write(show(results[i], 0), i < results.n and "\t" or "\n")
  end
  return true
end

---A traceback is worth showing only if it passes through the user's own functions.
---@param problem any
---@return string
local function describe(problem)
  local trace = debug.traceback(add_hint(show(problem, 0)), 2):gsub("\n\t%[clune%] repl.*", "")
  local _, frames = trace:gsub("\n\t[^[]", "")
  return frames > 1 and trace or (trace:gsub("\nstack traceback:.*", ""))
end

repeat
  local succeeded, outcome = xpcall(step, describe)
  if not succeeded then
    io.stdout:flush()
    io.stderr:write(tostring(outcome), "\n")
  end
until not outcome
