-- Loads each file of bindings/lib when one of its functions is first called. All contexts share the
-- one copy: `module` is bound to the context of whichever composite is running.

---@type table, table, fun(name: string, environment: table): function, string
local module, internal, load_file = ...

local signature = load_file("module.signature", _ENV)(internal)

-- Their functions take several steps, and 16 bits would lose too much between them.
local widening = {
  ["lib.calculus"] = true, ["lib.filters"] = true, ["lib.linalg"] = true, ["lib.products"] = true,
  ["lib.statistics"] = true, ["lib.counting"] = true,
}

local results = {} ---@type table<string, any> what each file has returned
local composites = {} ---@type table<string, function> by full name, such as "methods.diff"

---@param name string
---@return any
local function require_file(name)
  if results[name] ~= nil then return results[name] end
  local owners = {} ---@type table<string, table>
  local environment = setmetatable({}, { __index = _ENV })
  function environment.require(wanted)
    if wanted == "clune.internal" then return internal end
    local owner = wanted == "clune" and "cl" or wanted:match "^clune%.(.*)"
    if not owner then return require_file(wanted) end
    owners[owner] = setmetatable({}, { __index = module[owner] or module })
    return owners[owner]
  end
  local chunk, text = load_file(name, environment)
  local result = chunk()
  for full_name, parameters in pairs(signature.read(text)) do
    local owner, key = full_name:match "(.*)%.(.*)"
    local definitions = owners[owner]
    if definitions then
      composites[full_name] = signature.guard(definitions[key], parameters, widening[name] or false)
      definitions[key] = nil -- the file's own calls are checked too
    end
  end
  results[name] = result or false
  return result
end

---@param file string
---@param full_name string
---@param ... any
---@return any ...
return function(file, full_name, ...)
  if results[file] == nil then require_file(file) end
  return composites[full_name](...)
end
