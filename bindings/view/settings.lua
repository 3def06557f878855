-- The values of a demo's parameters: where they start, how they outlast an edit, and their text.
local check = require "clune.view.check"

local settings = {}

---@param demo table
---@param given table<string, any>
---@return table<string, any>
function settings.read(demo, given)
  local names, by_name, values = {}, {}, {}
  for at, param in ipairs(demo.params) do
    names[at], by_name[param.name] = param.name, param
  end
  for name, value in pairs(given) do
    if not by_name[name] then
      name = tostring(name)
      check.fail("set", "no parameter is named '%s'; %s", name, check.suggestion(name, names))
    end
    values[name] = by_name[name]:read("set", value)
  end
  return values
end

---A value that was left at its default follows an edit of that default. Others are kept.
---@param old clune.view.Param?
---@param new clune.view.Param
---@param value any
---@return any
local function carry_over(old, new, value)
  if not old or old.kind ~= new.kind or old:accept(value) == nil then return nil end
  if old:text(old:accept(value)) == old:text(old.default) then return nil end
  if new.kind == "slider" and new:accept(value) == nil then
    return new:value_at(new:fraction(math.max(value, new.min)))
  end
  return new:accept(value)
end

---Changes `values` in place, since scripts hold that table.
---@param values table<string, any>
---@param before clune.view.Param[]
---@param after clune.view.Param[]
function settings.carry_over(values, before, after)
  local old, kept = {}, {}
  for _, param in ipairs(before) do
    old[param.name] = param
  end
  for _, param in ipairs(after) do
    local value = carry_over(old[param.name], param, values[param.name])
    if value == nil then value = param:accept(param.default) end
    kept[param.name] = value
  end
  for name in pairs(values) do
    values[name] = nil
  end
  for name, value in pairs(kept) do
    values[name] = value
  end
end

---Keeps what the demo wrote to its parameters within what they can hold.
---@param values table<string, any>
---@param params clune.view.Param[]
function settings.settle(values, params)
  local wronged, wrong_value = nil, nil
  for _, param in ipairs(params) do
    local written = values[param.name]
    local value = param.kind ~= "button" and param:accept(written)
    if value == nil then
      wronged, wrong_value, value = param, written, param:accept(param.default)
    end
    values[param.name] = value
  end
  if wronged then wronged:check("frame.params", wrong_value) end
end

---@param values table<string, any>
---@param params clune.view.Param[]
---@return string[] # options for `clune view`
function settings.options(values, params)
  local words = {}
  for _, param in ipairs(params) do
    if param.kind ~= "button" then
      local word = param.name .. "=" .. param:text(values[param.name])
      if word:find("[^%w_=.,+-]") then word = "'" .. word:gsub("'", [['\'']]) .. "'" end
      words[#words + 1] = "--set " .. word
    end
  end
  return words
end

return settings
