-- The definitions for editors, in bindings/types and bindings/lib, must describe the module as it is.
local cl = require "clune"
local T = require "support"

-- classes[class][name] is a function's list of parameters, or true for any other member.
local function read_definitions(path, classes)
  local class
  local class_of = {}
  for line in io.lines(path) do
    class = line:match("^%-%-%-@class ([%w_.]+)") or class
    if class then classes[class] = classes[class] or {} end
    local variable = line:match("^local ([%w_]+) = {}") or line:match('^local ([%w_]+) = require "clune')
    local field = line:match("^%-%-%-@field ([%w_]+)")
    local owner, joint, name, parameters = line:match("^function ([%w_]+)([.:])([%w_]+)%((.-)%)")
    local holder, alias = line:match("^([%w_]+)%.([%w_]+) = ")
    if variable then
      class_of[variable], class = classes[class], nil
    elseif field then
      classes[class][field] = true
    elseif class_of[owner] then
      local list = { joint == ":" and "self" or nil }
      for parameter in parameters:gmatch("[%w_.]+") do list[#list + 1] = parameter end
      class_of[owner][name] = list
    elseif class_of[holder] then
      class_of[holder][alias] = true
    end
  end
end

local function missing_from(wanted, held)
  local names = {}
  for name in pairs(wanted) do
    if held[name] == nil then names[#names + 1] = name end
  end
  table.sort(names)
  return table.concat(names, " ")
end

local function assert_same_names(defined, real)
  assert.equal("", missing_from(real, defined), "these have no definition")
  assert.equal("", missing_from(defined, real), "these are defined but do not exist")
end

describe("the type definitions", function()
  local classes = {}
  local found = T.run { "find", T.root .. "/bindings/types", T.root .. "/bindings/lib", "-name", "*.lua" }
  for path in found.out:gmatch("[^\n]+") do read_definitions(path, classes) end
  for name, parameters in pairs(classes["clune.Methods"]) do
    classes["clune.Context"][name], classes["clune.Array"][name] = parameters, parameters
  end

  it("name the module's functions", function()
    assert_same_names(classes["clune.Context"], cl)
  end)

  it("name the methods and fields of arrays", function()
    local array, members = cl.zeros(1), {}
    for name in pairs(debug.getmetatable(array).methods) do members[name] = true end
    for _, name in ipairs { "shape", "ndim", "size", "dtype", "flat" } do members[name] = array[name] end
    assert_same_names(classes["clune.Array"], members)
  end)

  it("name the fields of devices and counters", function()
    assert_same_names(classes["clune.Device"], cl.device())
    assert_same_names(classes["clune.Stats"], cl.stats())
  end)

  it("name the options of open", function()
    local options = {}
    for name in T.assert_error(function() cl.open { 1 } end):gmatch("'([%w_]+)'") do options[name] = true end
    assert_same_names(classes["clune.OpenOptions"], options)
  end)

  it("give each function as many parameters as it takes", function()
    for name, parameters in pairs(classes["clune.Context"]) do
      if parameters ~= true and parameters[#parameters] ~= "..." and cl[name] then
        T.assert_error(function() cl[name](("x"):rep(20):byte(1, -1)) end,
          ("%s: takes at most %d argument"):format(name, #parameters))
      end
    end
  end)
end)
