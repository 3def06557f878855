-- clune.host, in LuaJIT. Prints the name of each case that passes, and stops at the first that fails.
local ffi = require "ffi"
-- Libraries to load first, with their names visible to all.
for _, path in ipairs(arg) do _G[path] = ffi.load(path, true) end
local host = require "clune.host"

local function equal(expected, got)
  if expected ~= got then error(("expected %s, got %s"):format(tostring(expected), tostring(got)), 2) end
end

local function fails(cause, action, ...)
  local succeeded, message = pcall(action, ...)
  if succeeded or not message:find(cause) then error(("no '%s' in: %s"):format(cause, tostring(message)), 2) end
end

local function case(name, options, code, body)
  local script = host.new(options)
  script:load(code, "rules.lua")
  body(script)
  script:close()
  print(name)
end

case("runs Lua 5.4", nil, [[
  function version() local x <const> = 7 // 2 | 4; return _VERSION == "Lua 5.4" and x end
  function echo(...) return ... end
  function is_integer(x) return math.type(x) == "integer" end
  function module() assert(package.loadlib("libm.so.6", "*")) end
]], function(script)
  equal(7, script:call "version")
  equal(0, select("#", script:call "echo"))
  local huge = ffi.new("int64_t", 2 ^ 60) + 1
  local a, b, c, d, e = script:call("echo", 0.25, false, ffi.new("int64_t", -3), huge, ffi.new("complex", 1, 2))
  assert(a == 0.25 and b == false and c == -3 and type(c) == "number" and d == huge and e.re == 1 and e.im == 2)
  equal(false, script:call("is_integer", 3))
  equal(true, script:call("is_integer", huge))
  assert(script:has "echo" and not script:has "absent")
  fails("cannot load C modules", script.call, script, "module")
end)

case("shares arrays and fetches them", nil, [[
  function double(a) a:assign(a + a); return a end
  function sample(which)
    return ({ cl.array { true }, cl.array({ -2 }, "int16"), cl.array({ 0.5 }, "float32"),
              cl.array({ { re = 1, im = 3 } }, "complex64") })[which]
  end
  function corner() return shared[100][90] end
]], function(script)
  local values, array = ffi.new "int32_t[9000]", script:zeros({ 100, 90 }, "int32")
  for i = 0, 8999 do values[i] = i end
  array:write(values, ffi.sizeof(values))
  local before = array:fetch()
  local same = script:call("double", array)
  local after = same:fetch()
  assert(same.dtype == "int32" and same.size == 9000 and same.bytes == 36000)
  equal("100 90", table.concat(same.shape, " "))
  script:set("shared", array)
  array:free()
  equal(2 * 8999, script:call "corner")
  local deadline = os.time() + 60
  repeat assert(os.time() < deadline) until after:ready()
  fails("has 36000 bytes, but the memory has 8", after.get, after, values, 8)
  assert(rawequal(values, after:get(values, 36000)))
  local old = before:get()
  for i = 0, 8999 do assert(old[i] == i and values[i] == 2 * i) end
  fails("the fetch has been released", before.get, before)
  fails("the array has been released", array.fetch, array)
  local function first(which) return script:call("sample", which):fetch():get()[0] end
  assert(first(1) == 1 and first(2) == -2 and first(3) == 0.5 and first(4).im == 3)
  equal(98, script:zeros(2, "uint8"):write("ab"):fetch():get()[1])
end)

case("frees what the host drops", { memory_limit = 8 * 2 ^ 20 }, [[
  function make() return cl.frombytes(("x"):rep(1 << 19), "uint8") end
]], function(script)
  collectgarbage "stop"
  for _ = 1, 60 do script:call("make"):fetch() end
  collectgarbage "restart"
end)

local lines = {}
case("restricts and stops a script", {
  restricted = true,
  time_limit = 0.5,
  instruction_limit = math.huge,
  print = function(line) lines[#lines + 1] = line end,
}, [[
  function say(n) if n > 999 then print("said", n) end return io == nil end
  function spin() print "spinning"; while true do pcall(function() while true do end end) end end
  function slip() return cl.zeros(-1) end
]], function(script)
  fails("time limit of 500 ms", script.call, script, "spin")
  for n = 1, 1000 do equal(true, script:call("say", n)) end
  equal("spinning,said\t1000.0", table.concat(lines, ","))
  fails("^rules.lua:3: zeros", script.call, script, "slip")
  fails("^broken:1:", script.load, script, "x = = 1", "broken")
  equal(true, script:call("say", 1))
end)

case("loads files", nil, "", function(script)
  local path = os.tmpname()
  local function save(code) local file = assert(io.open(path, "w")); file:write(code); file:close() end
  save "function get() return 1 end"
  script:load_file(path)
  save "function get() return 2 end"
  equal(1, script:call "get")
  script:reload()
  os.remove(path)
  fails("No such file", script.reload, script)
  equal(2, script:call "get")
end)

case("names what is wrong", nil, "function echo(...) return ... end", function(script)
  fails("cases.lua:%d+: unknown option 'timelimit'", function() host.new { timelimit = 1 } end)
  fails("'time_limit' must be a number, got string", host.new, { time_limit = "1" })
  fails("'memory_limit' must be zero or more", host.new, { memory_limit = -1 })
  fails("no such device", host.new, { device = "no such device" })
  fails("empty script", host.new, { lua_memory_limit = 9 })
  fails("argument 2 must be a number, a boolean or an array, got nil", script.call, script, "echo", 1, nil)
  fails("argument 1 must be .* got string", script.call, script, "echo", "text")
  fails("no function 'absent'", script.call, script, "absent")
  fails("call a method with ':'", script.call, "echo")
  fails("no dtype 'real'", script.zeros, script, 3, "real")
  fails("whole number", script.zeros, script, { 1.5 })
  fails("at most 8 axes", script.zeros, script, { 1, 1, 1, 1, 1, 1, 1, 1, 1 })
  local array = script:zeros(4)
  fails("FFI array or pointer", array.write, array, ffi.cast("void *", 0), 16)
  fails("size of the memory", array.write, array, ffi.new "float[4]")
  fails("16", array.write, array, "abc")
  local fetch = array:fetch()
  script:close()
  fails("the script has been released", script.call, script, "echo")
  fails("closed", array.fetch, array)
  fails("closed", fetch.get, fetch)
end)

package.loaded["clune.host"] = nil
_G.left_to_the_collector = require("clune.host").new():zeros(3):fetch()
print "done"
