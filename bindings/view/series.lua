-- The numbers of one axis of a layer. A short series is drawn from the host, and a long one never
-- leaves the device.
local check = require "clune.view.check"
local system = require "clune.view.system"

---@class clune.view.Series
---@field count integer
---@field array any nil for a short list, and for evenly spaced numbers
---@field list number[]?
---@field start number? the first of evenly spaced numbers
---@field step number?
---@field private ranges table<boolean, number[]>
local Series = { longest_on_host = 4096 }
Series.__index = Series

---A copy, since a plot is read again on every zoom, by when the script may have changed its array.
---@param array any
---@return any
function Series.snapshot(array)
  return array:astype(array.dtype == "bool" and "uint8" or array.dtype)
end

---@param beside any an array, or nil for the default context
---@return string # the widest float of its device
function Series.widest(beside)
  return select(2, system.device_of(beside)) and "float64" or "float32"
end

---@param caller string
---@param what string
---@param values any
---@param beside any an array, whose context a long list is to have
---@return clune.view.Series
function Series.new(caller, what, values, beside)
  local self, forms = setmetatable({ ranges = {} }, Series), "a list of numbers or a real 1-D array"
  if system.is_array(values) then
    check.that(caller, values.ndim == 1 and not values.dtype:find("^complex"), what, forms, values)
    self.count, self.array = values.size, Series.snapshot(values)
    return self
  end
  check.that(caller, check.is_list(values), what, forms, values)
  local list = {}
  for at, value in ipairs(values) do
    if system.is_array(value) and value.ndim == 0 then value = value:item() end
    if type(value) == "boolean" then value = value and 1 or 0 end
    if type(value) ~= "number" then
      check.that(caller, false, ("entry %d of %s"):format(at, what), "a number", value)
    end
    list[at] = value + 0.0
  end
  self.count, self.list = #list, list
  if #list > Series.longest_on_host then
    beside = system.is_array(beside) and beside or nil
    self.array, self.list = system.array_beside(beside, list, Series.widest(beside)), nil
  end
  return self
end

---@param count integer
---@param start number
---@param step number
---@return clune.view.Series
function Series.even(count, start, step)
  return setmetatable({ count = count, start = start, step = step, ranges = {} }, Series)
end

---@param value number|boolean an element of `array`
---@param array any
---@return number
local function as_float(value, array)
  return value < 0 and array.dtype == "uint64" and value + 2.0 ^ 64 or value + 0.0
end

---All of a short series.
---@return number[]
function Series:values()
  if self.list then return self.list end
  local list = self.array and self.array:totable() or {}
  for at = 1, self.count do
    list[at] = self.array and as_float(list[at], self.array) or self:at(at)
  end
  self.list = list
  return list
end

---@param index integer
---@return number
function Series:at(index)
  if self.start then return self.start + (index - 1) * self.step end
  return self.list and self.list[index] or as_float(self.array[index], self.array)
end

---@private
---@param positive boolean
---@return number[]
function Series:find_range(positive)
  if self.count > Series.longest_on_host and self.start then
    local first, last = self:at(1), self:at(self.count)
    local low, high = math.min(first, last), math.max(first, last)
    if positive and low <= 0 then low = math.abs(self.step --[[@as number]]) end
    return (high > 0 or not positive) and { low, high } or {}
  end
  local low, high = math.huge, -math.huge
  if self.count > Series.longest_on_host then
    local array = self.array
    if not array.dtype:find("float") then array = array:astype(Series.widest(array)) end
    local counts = positive and array:isfinite() & array:gt(0) or array:isfinite()
    low, high = counts:where(array, low):min(), counts:where(array, high):max()
  else
    for _, value in ipairs(self:values()) do
      if value - value == 0 and (value > 0 or not positive) then
        low, high = math.min(low, value), math.max(high, value)
      end
    end
  end
  return low <= high and { low, high } or {}
end

---The least and the greatest finite value, or an empty list.
---@param positive boolean? only those above 0 count
---@return number[]
function Series:range(positive)
  positive = positive == true
  self.ranges[positive] = self.ranges[positive] or self:find_range(positive)
  return self.ranges[positive]
end

return Series
