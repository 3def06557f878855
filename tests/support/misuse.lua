-- Calls every public function with seeded nonsense:   clune misuse.lua SEED CALLS BUILDS
-- Each function gets CALLS calls, or fewer once they have needed BUILDS kernels, which are slow to make.
-- It writes files, so run it in an empty folder. The call in progress is kept in last-call.txt, for
-- when the process dies. Prints each call whose error is not a proper one, then a count.

local cl = require "clune"

local seed, calls_each, builds_each = tonumber(arg[1]), tonumber(arg[2]), tonumber(arg[3])
local random = math.random
local journal = assert(io.open("last-call.txt", "w"))
journal:setvbuf "no"

local other, closed = cl.open(), cl.open()

local cycle, deep = {}, {}
local function raise(value) error(value) end
local hostile = setmetatable({}, { __index = raise, __len = raise, __pairs = raise })
cycle[1] = cycle
for _ = 1, 300 do deep = { deep } end

-- Arguments are Lua expressions, so that each call gets fresh ones and a failure can be replayed.
local env = {
  cl = cl, other = other, closed = closed, stranded = {}, cycle = cycle, deep = deep, hostile = hostile,
  io = io, os = os, math = math, coroutine = coroutine,
  freed = function(value)
    local _ <close> = value
    return value
  end,
}

local arrays = {
  "cl.array { 1.5, 0 / 0, -3 }", "cl.ones { 3, 3 }", "cl.ones { 2, 3, 1 }:flip()", "cl.array { 3, 1, 2 }",
  "cl.array { 0, -9, math.mininteger }", "cl.array { true, false, true }", "cl.array(2.5)", "cl.array(1)",
  "cl.zeros(0)", "cl.zeros { 3, 0 }", "cl.zeros({ 0, 3 }, 'int64')", "cl.ones(3):broadcast_to { 2, 3 }",
  "cl.ones { 1, 1, 1, 1, 1, 1, 1, 3 }", "cl.ones(3, 'complex64')",
}
local modest = {
  "nil", "true", "false", "0", "1", "2", "3", "-1", "-2", "9", "0.5", "-0.0", "0 / 0", "''", "'x'", "'3'", "'a\\0b'",
  "'%s%n'", "('x'):rep(5000)", "'\\255\\254'", "'float32'", "'int64'", "'all'", "'skip'", "'wrap'", "'a.npy'",
  "'a.csv'", "'a.png'", "{}", "{ 1 }", "{ 3 }", "{ 1, 2 }", "{ 3, 3 }", "{ -1, -1 }", "{ 0, 0 }", "{ 1, nil, 3 }",
  "{ 1, 1, 1, 1, 1, 1, 1, 1, 1 }", "{ { 1, 2 } }", "{ {}, { 3, 1, -1 } }", "{ { 1, 2 }, { 3 } }", "{ 'a', 'b' }",
  "{ x = 1 }", "{ re = 1, im = 2 }", "{ re = {} }", "{ [{}] = {} }", "cycle", "deep", "hostile", "io.stdout", "os.time",
  "coroutine.running()", "cl", "other", "closed", "stranded[1]", "other.ones(3)", "freed(cl.ones(3))",
  "cl.ones(3).flat", "{ cl.ones(3), cl.ones(3) }", "{ cl.ones(3), other.ones(3) }",
  "{ cl.ones(3), freed(cl.ones(3)) }", "{ stranded[1] }", "cl.rng(1)", "cl.scratch(16)",
  "cl.zeros { 1 << 40, 0 }", "cl.zeros { 0, 1 << 40 }",
}
local huge = {
  "1 << 31", "1 << 32", "1 << 48", "1 << 62", "math.maxinteger", "math.mininteger", "1e300", "1 / 0", "-1 / 0",
  "{ 1 << 32, 1 << 32 }", "{ math.maxinteger, math.maxinteger }", "{ math.mininteger, 1 }", "{ 0, 1 << 62 }",
  "{ { 1, -1, math.maxinteger } }", "{ { math.mininteger, math.maxinteger } }", "{ -1 / 0, 1 / 0 }",
}

-- Things that are called, or have methods. The kernel touches no memory, since its accesses are not checked.
local objects = {
  array = arrays,
  flat = { "cl.ones { 2, 3 }:transpose().flat", "cl.zeros(0).flat" },
  rng = { "cl.rng(1)" },
  fetch = { "cl.ones(5000):fetch()", "cl.array { 1, 2 }:fetch()" },
  kernel = { "kernel" },
  map = { "map" },
  reduce = { "reduce" },
  scan = { "scan" },
}

-- Calls that chance would never find, to start from.
local starts = {
  kernel = { "{ source = 'kernel void idle(global float *a, int n) {}' }" },
  map = { "{ inputs = 'float x, float y', outputs = 'float r', body = 'r = x + y;' }" },
  reduce = { "{ inputs = 'float x', type = 'float', combine = 'a + b', neutral = '0' }" },
  scan = { "{ inputs = 'float x', type = 'float', combine = 'a + b', neutral = '0' }" },
  frombytes = { "'abcdefgh'", "'float32'", "{ 2, 1 }" },
  linspace = { "0", "1", "3" },
  range = { "1", "3", "1" },
  save = { "'a.csv'", "cl.ones { 3, 3 }" },
  ["kernel.__call"] = { "kernel", "{ 3, round = true }", "cl.ones(3)", "3" },
  ["view.session"] = { "{ draw = os.time }" },
  ["view.slider"] = { "'x'", "1", "{ min = 0, max = 3 }" },
}

local function pick(list)
  return list[random(#list)]
end

local function evaluate(text)
  return table.pack(assert(load("return " .. text, "=argument", "t", env))())
end

-- The arrays of a closed context take a call through its binding's checks, and never need a kernel.
local stranded = {}
for i, text in ipairs(arrays) do
  env.stranded[i], stranded[i] = evaluate((text:gsub("^cl", "closed")))[1], ("stranded[%d]"):format(i)
end
closed.close()

for _, name in ipairs { "kernel", "map", "reduce", "scan" } do env[name] = cl[name](evaluate(starts[name][1])[1]) end

local function find_targets()
  local targets = {}
  local function add_all(prefix, functions, selves)
    for name, fn in pairs(functions) do
      if type(fn) == "function" and name ~= "__gc" then
        targets[#targets + 1] = { name = prefix .. name, fn = fn, selves = selves, keys = {}, accepted = {} }
      end
    end
  end
  add_all("", cl)
  add_all("closed.", closed, stranded)
  if package.searchpath("clune.view", package.cpath) then
    local view = {}
    for name, fn in pairs(require "clune.view") do view[name] = fn end
    view.run, view.show, view.main = nil, nil, nil -- they would wait in a window
    add_all("view.", view)
  end
  for name, selves in pairs(objects) do
    local meta = debug.getmetatable(evaluate(selves[1])[1])
    add_all(name .. ".", meta, selves)
    if name ~= "array" then add_all(name .. ":", meta.methods, selves) end
  end
  table.sort(targets, function(a, b) return a.name < b.name end)
  return targets
end

local function plain_value(target)
  local kind = random(8)
  -- A kernel runs as many items as it is asked to, however long that takes.
  if kind == 1 and target.name ~= "kernel.__call" then return pick(huge) end
  return pick(kind > 4 and modest or target.selves == stranded and stranded or arrays)
end

-- An option may join those of the value that it replaces.
local function any_value(target, replaced)
  local others = replaced and replaced:match("^{ (.*[%w_] = .*) }$")
  if #target.keys == 0 or random(4) > (others and 3 or 1) then return plain_value(target) end
  return ("{ %s%s = %s }"):format(others and others .. ", " or "", pick(target.keys), plain_value(target))
end

-- Mostly a call that worked, with one thing changed: pure nonsense would stop at the first check.
local function choose_arguments(target)
  local arguments, most = {}, math.max(target.most or 4, 1)
  if #target.accepted > 0 and random(5) > 1 then
    arguments = { table.unpack(pick(target.accepted)) }
    local changed = random(math.min(#arguments + 1, most))
    arguments[changed] = any_value(target, arguments[changed])
    return arguments
  end
  for i = 1, random(0, most) do arguments[i] = any_value(target) end
  if random(3) > 1 then arguments[1] = pick(target.selves or arrays) end
  return arguments
end

-- Errors tell how many arguments a function takes, and its options.
local function learn(target, message)
  target.most = tonumber(message:match("takes at most (%d+) argument")) or target.most
  for key in (message:match("the options are (.*)") or ""):gmatch("'([%w_]+)'") do
    if not target.keys[key] then table.insert(target.keys, key) end
    target.keys[key] = true
  end
end

local ways = {
  pcall,
  pcall,
  function(...) return coroutine.wrap(function(...) return pcall(...) end)(...) end,
  function(...)
    local call, outcome = table.pack(...), nil
    setmetatable({}, { __gc = function() outcome = table.pack(pcall(table.unpack(call, 1, call.n))) end })
    repeat collectgarbage "step" until outcome
    return table.unpack(outcome, 1, outcome.n)
  end,
}

-- A proper error has the caller's line, a name, and words of ours: not Lua's, nor a driver's code.
local function is_proper(message)
  local cause = type(message) == "string" and message:match("misuse%.lua:%d+: [^:]+: (.*)")
  return cause and #cause >= 10 and not cause:find("^bad argument") and not cause:find("^attempt to")
    and not cause:find("(null)", 1, true) and not cause:find("CL_INVALID", 1, true)
end

local count, refused = 0, 0

local function try(target, arguments)
  local text = table.concat(arguments, ", ")
  local shown = ("%s(%s)"):format(target.name, text)
  journal:seek "set"
  journal:write(shown, "\n")
  local values = evaluate(text)
  local succeeded, result = pick(ways)(target.fn, table.unpack(values, 1, values.n))
  count = count + 1
  if succeeded then
    table.insert(target.accepted, arguments)
    if getmetatable(result) == "clune.array" and result ~= values[1] and result.size < 1e4 and random(4) == 1 then
      pcall(tostring, result)
    end
  elseif result == hostile then -- its own error, passed on
    refused = refused + 1
  elseif is_proper(result) then
    refused = refused + 1
    learn(target, result)
    if target.selves == stranded and result:find "is closed" then table.insert(target.accepted, arguments) end
  else
    print(("%s\n    %s"):format(shown, tostring(result):sub(1, 300)))
  end
end

local function builds()
  local here, there = cl.stats(), other.stats()
  return here.compiles + here.cache_hits + there.compiles + there.cache_hits
end

local witness = cl.array { 1, 2, 3 }
local targets = find_targets()
for number, target in ipairs(targets) do
  math.randomseed(seed, number)
  try(target, { "1, 2, 3, 4, 5, 6, 7, 8" })
  target.accepted = { starts[target.name] }
  local enough = builds() + builds_each
  for _ = 1, calls_each do
    if builds() >= enough then break end
    try(target, choose_arguments(target))
  end
  -- What save has written must not be run as a demo.
  for _, extension in ipairs { "npy", "csv", "png" } do os.remove("a." .. extension) end
  assert(witness:sum() == 6 and other.ones(2):sum() == 2, "the contexts no longer work")
end
print(("%d functions, %d calls, %d refused, %d builds"):format(#targets, count, refused, builds()))
