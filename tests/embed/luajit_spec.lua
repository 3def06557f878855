-- libclune-script and clune.host, in hosts that run LuaJIT.
local cl, T = require "clune", require "support"
local packaging = require "embed.packaging"
local run, shell, quote = packaging.run, packaging.shell, T.quote

local folder = T.root .. "/tests/embed/luajit/"
local module = packaging.build .. "/luajit/clune/host.lua"

local function env()
  return { LUA_PATH = packaging.build .. "/luajit/?.lua;;" }
end

describe("clune.host", function()
  it("says that it is not for Lua 5.4", function()
    T.assert_error(function() dofile(module) end, "needs LuaJIT")
  end)

  if not T.has_program("luajit") then return pending("needs luajit") end

  it("works in luajit", function()
    assert.matches("\ndone\n$", run({ "luajit", folder .. "cases.lua" }, env()))
  end)

  it("works when Lua 5.4 and libclune-lua are loaded for all to see", function()
    local lua = run { "ldd", T.program }:match("liblua%S* => (%S+)")
    local words = { "luajit", folder .. "cases.lua", lua, packaging.build .. "/bindings/libclune-lua.so.0" }
    assert.matches("\ndone\n$", run(words, env()))
  end)

  it("declares what the headers do", function()
    local declarations, facts = T.read_file(module):match("ffi.cdef %[%[(.-)%]%]"), {}
    for body, struct in declarations:gmatch("typedef struct (%b{}) ([%w_]+);") do
      facts[#facts + 1] = ("ffi.sizeof('%s')\tsizeof(%s)"):format(struct, struct)
      for field in body:gmatch("([%a_]+)[%[%]%d]*[,;]") do
        facts[#facts + 1] = ("ffi.offsetof('%s', '%s')\toffsetof(%s, %s)"):format(struct, field, struct, field)
      end
    end
    assert.is_true(#facts > 30)
    local lua = "local ffi = require 'ffi'; require 'clune.host'\n" .. table.concat(facts, "\n")
      :gsub("([^\t\n]*)\t([^\n]*)", "print(('_Static_assert(%2 == %%d, \"\");'):format(%1))")
    local source = T.write_file(T.temp_dir() .. "/layout.c", run({ "luajit", "-e", lua }, env()))
    run { "cc", "-fsyntax-only", "-include", "clune_script.h", "-I" .. T.root .. "/engine/include",
          "-I" .. T.root .. "/bindings/include", source }
  end)
end)

describe("the LÖVE example", function()
  if not (T.has_program("love") and T.has_program("xvfb-run")) then return pending("needs love and xvfb") end

  it("draws ripples where the mouse is", function()
    local game, variables = T.temp_dir(), env()
    shell(("cp %s/demos/embed/love/* . && mv main.lua example.lua && cp %s main.lua"):format(
      quote(T.root), quote(folder .. "screenshot.lua")), nil, game)
    variables.SCREENSHOT, variables.XDG_DATA_HOME = game .. "/shot.png", game
    variables.SDL_VIDEODRIVER = "x11"
    -- LÖVE loads the system's C++ library first, which is too old for a driver that brings its own.
    local own = (os.getenv("OCL_ICD_VENDORS") or "") .. "/../../../lib/libstdc++.so.6"
    local file = io.open(own)
    if file then variables.LD_PRELOAD = file:close() and own end
    run({ "xvfb-run", "-a", "-s", "-screen 0 800x600x24", "love", game }, variables)
    local shot = cl.load(variables.SCREENSHOT)
    assert.same({ 512, 768 }, { table.unpack(shot.shape, 1, 2) })
    local function blueness(row, column)
      local pixel = shot[row][column]:totable()
      assert(pixel[1] + pixel[2] + pixel[3] > 60, "the window is black")
      return pixel[3] - pixel[1]
    end
    assert.is_true(blueness(256, 192) < -40 and blueness(256, 192 + 115) > 40)
    -- No wave has had the time to get this far.
    assert.is_true(math.abs(blueness(256, 576)) < 10)
  end)
end)
