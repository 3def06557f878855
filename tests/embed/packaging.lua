-- What must work wherever clune has been put. Everything runs in a folder away from the checkout.

local T = require "support"
local assert = require "luassert"

local packaging = { build = T.program:match("(.*)/") }

-- Runs the words, asserts success, and returns the output.
function packaging.run(words, env, cwd)
  env = env or {}
  for _, name in ipairs { "LD_LIBRARY_PATH", "LUA_PATH", "LUA_CPATH", "LUA_CPATH_5_4", "DISPLAY", "MAKEFLAGS" } do
    env[name] = env[name] or false
  end
  local result = T.run(words, { env = env, cwd = cwd or T.temp_dir(), timeout = 800 })
  assert(result.status == 0, ("%s: status %d\n%s%s"):format(
    table.concat(words, " "), result.status, result.out:sub(-3000), result.err:sub(1, 6000)))
  return result.out
end

local run = packaging.run

function packaging.shell(line, env, cwd)
  return run({ "sh", "-ec", line }, env, cwd)
end

function packaging.check_julia(program, env)
  local picture = T.temp_dir() .. "/julia.png"
  run({ program, "view", "julia", "--size", "64x48", "--out", picture }, env)
  local pixels = require("clune").load(picture)
  assert.same({ 48, 64 }, { table.unpack(pixels.shape, 1, 2) })
  local values = {}
  for byte in pixels:tobytes():gmatch(".") do values[byte] = true end
  local count = 0
  for _ in pairs(values) do count = count + 1 end
  assert(count > 20, "the picture is blank")
end

function packaging.check_stock_lua(module_folder, env)
  env = env or {}
  env.LUA_CPATH = module_folder .. "/?.so"
  local out = run({ "lua5.4", "-e", [[
    local view = require "clune.view"
    print(require("clune").range(1, 100):sum(), type(view))
    assert(require("clune").explain(function(x) return x * x end, 3):find("lua_map", 1, true))
    assert(require("clune").map(function(x) return x * x end)({ 3 })[1] == 9)
    for line in io.lines("/proc/self/maps") do
      local name = line:match("/liblua.*")
      assert(not name or io.popen("ldd $(command -v lua5.4)"):read("a"):find("liblua"), name)
    end]] }, env)
  assert.equal("5050\ttable\n", out)
end

function packaging.check_hosts(folder, rules, env)
  assert.matches("^pi is about 3.1416,", run({ folder .. "/plain" }, env))
  -- The heater's 1 has halved each time it is set again, and a hundredth of the whole leaks.
  assert.matches("heat 0.990\n.*heat 1.480\n$", run({ folder .. "/simulation", rules, "2" }, env))
  assert.matches("step 1 leaves 0.495 .*step 2 leaves 0.368 ", run({ folder .. "/worker", rules, "2" }, env))
end

return packaging
