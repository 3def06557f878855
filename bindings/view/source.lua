-- Where a demo comes from: finding its file, running it, and noticing edits to what it read.
local cl = require "clune"
local check = require "clune.view.check"
local describe = require "clune.view.description"
local system = require "clune.view.system"

---@class clune.view.Source
---@field path string? nil for a description that a script passed
---@field name string
---@field description table?
---@field stamps table<string, string> of the files that it depends on; "" for a missing one
---@field private modules table<string, true> the Lua modules that it loaded
local Source = {}
Source.__index = Source

---While a demo's file runs, a call of view.run or view.show in it leaves its checked description
---here.
---@type { description: table? }?
Source.loading = nil

---@return string[]
function Source.shipped()
  local names = {}
  for name in
    (system.demo_folder and system.list(system.demo_folder) or ""):gmatch("([^\n]+)%.lua\n")
  do
    names[#names + 1] = name
  end
  table.sort(names)
  return names
end

---@param name string
---@return string
function Source.shipped_path(name) return ("%s/%s.lua"):format(system.demo_folder, name) end

---@param name string
---@return string
local function find(name)
  local names = Source.shipped()
  local function is_shipped(wanted)
    for _, shipped in ipairs(names) do
      if shipped == wanted then return true end
    end
    return false
  end
  if system.stamp(name) then return name end
  if is_shipped(name) then return Source.shipped_path(name) end
  if system.stamp(name .. ".lua") then return name .. ".lua" end
  if name:find("/") then check.fail("view", "there is no file '%s'", name) end
  check.fail(
    "view",
    "no file or shipped demo is named '%s'; %s",
    name,
    check.suggestion(name, names)
  )
  return ""
end

---@param demo any a description, a path, or the name of a shipped demo
---@param caller string? for errors in a description
---@return clune.view.Source
function Source.new(demo, caller)
  local self = setmetatable({ name = "clune", stamps = {}, modules = {} }, Source)
  if type(demo) == "string" then
    self.path = find(demo)
    self.name = self.path:match("([^/]*)$"):gsub("%.lua$", "")
  else
    self.description = describe(demo, caller)
  end
  return self
end

---@param path string
---@return string
local function stamp_of(path) return system.stamp(path) or "" end

---Calls `action`, and from then on watches the files that kernels read meanwhile, even if it fails.
---@param action function
---@return any # what it returned
function Source:watching(action)
  local files, start = {}, cl.now()
  local _ <close> = setmetatable({}, {
    __close = function()
      system.note_files(nil)
      for path in pairs(files) do
        self:watch(path, cl.now() - start)
      end
    end,
  })
  system.note_files(files)
  return action()
end

---A file that changed in the last `seconds` may have been read before that, so it counts as edited.
---@private
---@param path string
---@param seconds number
function Source:watch(path, seconds)
  if self.stamps[path] then return end
  local stamp, age = system.stamp(path)
  self.stamps[path] = stamp and (age >= 0 and age < seconds and "edited" or stamp) or ""
end

---Runs the file. The Lua modules that it requires are watched too, and loaded afresh next time.
---@private
---@return any
function Source:run()
  for name in pairs(self.modules) do
    package.loaded[name] = nil
  end
  local folder, lua_path, outer = self.path:match("^(.*)/") or ".", package.path, Source.loading
  local function watch_module(name)
    local path = not name:find("^clune%f[.\0]") and package.searchpath(name, package.path)
    if path then
      self.modules[name], self.stamps[path] = true, stamp_of(path)
    end
  end
  local _ <close> = setmetatable({}, {
    __close = function()
      package.path, Source.loading = lua_path, outer
      for at, searcher in ipairs(package.searchers) do
        if searcher == watch_module then table.remove(package.searchers, at) end
      end
    end,
  })
  local loading = {}
  package.path, Source.loading = folder .. "/?.lua;" .. lua_path, loading
  table.insert(package.searchers, 1, watch_module)
  local chunk, problem = system.load(self.path)
  if not chunk then error(problem, 0) end
  local returned = chunk()
  return returned and describe(returned) or loading.description or describe(nil)
end

---@return table # the checked description
function Source:load()
  if self.description then return self.description end
  self.stamps[self.path] = ""
  for path in pairs(self.stamps) do
    self.stamps[path] = stamp_of(path)
  end
  return self:watching(function() return self:run() end)
end

---@return boolean
function Source:changed()
  if not self.path then return false end
  for path, stamp in pairs(self.stamps) do
    if stamp_of(path) ~= stamp then return true end
  end
  return false
end

return Source
