-- clune selftest: runs the known-answer cases, and prints a report that can go into a bug report.

---@type clune.Family[], string[]
local families, wanted = ...
local cl = require "clune"

local EXIT_USAGE = 2

---@param value any
---@return string
local function show(value)
  return type(value) == "table" and ("%s%+gj"):format(value.re, value.im) or tostring(value)
end

---@param got any
---@param right any
---@param tolerance? number
---@return boolean
local function agrees(got, right, tolerance)
  if type(right) == "table" then
    return agrees(got.re, right.re, tolerance) and agrees(got.im, right.im, tolerance)
  end
  if not tolerance then return got == right end
  return math.abs(got - right) <= tolerance * math.max(1, math.abs(right))
end

---@param what string
---@param result any an array, or one value
---@param right any a list, or one value
---@param tolerance? number relative, or absolute below 1
local function expect(what, result, right, tolerance)
  local is_array = type(result) == "userdata"
  local values, rights = is_array and result:reshape { -1 }:totable() or { result }, is_array
    and right or { right }
  if #values ~= #rights then
    error(("%s: %d elements, not %d"):format(what, #values, #rights), 0)
  end
  local first, count = nil, 0
  for i, value in ipairs(values) do
    if not agrees(value, rights[i], tolerance) then first, count = first or i, count + 1 end
  end
  if not first then return end
  error(("%s: got %s, not %s%s"):format(what, show(values[first]), show(rights[first]),
    is_array and (", at element %d; %d of %d are wrong"):format(first, count, #values) or ""), 0)
end

---@return clune.Family[]?
local function choose()
  local names, chosen = {}, {}
  for i, family in ipairs(families) do names[i], names[family.name] = family.name, family end
  for i, name in ipairs(wanted) do
    chosen[i] = names[name]
    if not chosen[i] then
      io.stderr:write(("clune: selftest has no family '%s'; they are %s\n"):format(name,
        table.concat(names, ", ")))
      return nil
    end
  end
  return #wanted > 0 and chosen or families
end

---@param device clune.Device
local function describe(device)
  print("clune     " .. cl.version)
  print("device    " .. device.name)
  print(("driver    %s, %s"):format(device.platform, device.driver))
  print(("limits    %s, %.1f GiB, groups of up to %d, %s\n"):format(
    device.type, device.memory / 2 ^ 30, device.max_group, device.float64 and "float64"
      or "no float64"))
end

-- The name is out before the case runs, so a driver that crashes or hangs leaves it as the last
-- line.
---@param family clune.Family
---@param shape "cpu"|"gpu"
---@return "ok"|"skipped"|"failed"
local function run(family, shape)
  io.write(("%-14s%s-shaped  "):format(family.name, shape)):flush()
  local ctx <close> = cl.open { kernel_shape = shape, small_arrays = family.small or false,
    float = "float32" }
  local lack = family.lacks and family.lacks(ctx.device())
  if lack then
    print("skipped: " .. lack)
    return "skipped"
  end
  local passed, problem = pcall(family.run, ctx, expect)
  if tostring(problem):find "interrupted$" then error(problem, 0) end
  print(passed and "ok" or "FAILED " .. tostring(problem))
  return passed and "ok" or "failed"
end

local chosen = choose()
if not chosen then return EXIT_USAGE end
local opened, device = pcall(cl.device)
if not opened then
  io.stderr:write("clune: ", tostring(device), "\n")
  return 1
end
describe(device)
local counts, start = { ok = 0, skipped = 0, failed = 0 }, os.time()
for _, family in ipairs(chosen) do
  for _, shape in ipairs { "cpu", "gpu" } do
    local outcome = run(family, shape)
    counts[outcome] = counts[outcome] + 1
  end
end
print(("\n%d passed, %d failed, %d skipped, in %d s"):format(
  counts.ok, counts.failed, counts.skipped, os.time() - start))
if counts.failed > 0 then
  print "Do not trust those families on this driver. Please send all of this as a bug report."
end
return counts.failed > 0 and 1 or 0
