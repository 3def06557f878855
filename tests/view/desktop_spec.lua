-- The real program in a real X window, on an Xvfb of the test's own, worked by xdotool.
local cl = require "clune"
local view = require "clune.view"
local T = require "support"

local function sleep(seconds) os.execute("sleep " .. seconds) end

-- Returns the first true result of `probe`.
local function await(what, probe)
  local deadline = cl.now() + 120
  repeat
    local result = probe()
    if result then return result end
    sleep(0.1)
  until cl.now() > deadline
  error("gave up waiting for " .. what, 2)
end

-- A process in the background, ended when its variable closes.
local function start(command)
  local log = T.write_file(T.temp_dir() .. "/log", "")
  local pipe = assert(io.popen(("echo $$; exec %s >%s 2>&1"):format(command, T.quote(log))))
  local process = { id = pipe:read("l") }
  function process.output() return T.read_file(log) end
  function process.wait()
    local _, how, code = pipe:close()
    return how == "signal" and 128 + code or code
  end
  function process.ticks()
    local stat = T.read_file("/proc/" .. process.id .. "/stat")
    local user, system = stat:match("%) " .. ("%S+ "):rep(11) .. "(%d+) (%d+)")
    return tonumber(user) + tonumber(system)
  end
  return setmetatable(process, { __close = function()
    if io.type(pipe) ~= "file" then return end
    os.execute("kill " .. process.id)
    pipe:close()
  end })
end

local function desktop(dots, size)
  local server = start(("Xvfb -displayfd 1 -screen 0 %sx24 -nolisten tcp -noreset"):format(size or "1280x900"))
  local display = ":" .. await("Xvfb", function() return server.output():match("%f[^\n%z](%d+)\n") end)
  local function tool(...) return T.run({ ... }, { env = { DISPLAY = display } }) end
  if dots then
    local set = tool("xprop", "-root", "-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", "Xft.dpi: " .. dots)
    assert.equal(0, set.status)
  end

  function server.show(arguments, title)
    local program = start(("env -u CLUNE_SCALE -u SDL_VIDEODRIVER -u WAYLAND_DISPLAY DISPLAY=%s %s view %s"):format(
      display, T.quote(T.program), arguments))
    local window = await("the window", function()
      return tool("xdotool", "search", "--onlyvisible", "--name", title).out:match("%d+")
    end)
    function program.xdotool(words)
      local list = {}
      for word in words:gsub("WINDOW", window):gmatch("%S+") do list[#list + 1] = word end
      assert.equal(0, tool("xdotool", table.unpack(list)).status)
    end
    function program.bottom()
      local geometry = tool("xdotool", "getwindowgeometry", "--shell", window).out
      return geometry:match("Y=(%S+)") + geometry:match("HEIGHT=(%d+)")
    end
    function program.screen()
      local path = T.temp_dir() .. "/screen.ppm"
      assert.equal(0, tool("import", "-silent", "-window", window, "-depth", "8", path).status)
      return cl.load(path)
    end
    return program
  end
  return server
end

-- Waits until the window shows the Julia set that a session draws, but for the crosshair.
local function await_julia(program, c, size, look)
  local session = view.session("julia", { size = size, set = { c = c } })
  if look then session.camera:look_at(table.unpack(look)) end
  session:step()
  local expected = session:picture()[{ {}, {}, { 1, 3 } }]:astype("int32")
  await("the picture", function()
    local screen = program.screen()
    if screen.shape[1] < size[2] or screen.shape[2] < size[1] then return false end
    local shown = screen[{ { 1, size[2] }, { 1, size[1] } }]:astype("int32")
    return (shown - expected):abs():gt(3):mean() < 0.03
  end)
end

describe("on a desktop", function()
  it("the Julia set follows a drag, a zoom and a resize, and then rests", function()
    local server <close> = desktop()
    local program <close> = server.show("julia --size 320x320 --set c=-0.8,0.2", "Julia set")
    await_julia(program, { -0.8, 0.2 }, { 320, 320 })

    program.xdotool("mousemove --window WINDOW 80 140 mousedown 1 mousemove --window WINDOW 150 120")
    await_julia(program, { -0.1, 0.4 }, { 320, 320 })
    program.xdotool("mousemove --window WINDOW 190 110 mouseup 1 key p")
    assert.equal("--set c=0.3,0.5\n", await("the parameters", function()
      return program.output():match("%-%-set c=%S+") end) .. "\n")
    await_julia(program, { 0.3, 0.5 }, { 320, 320 })

    -- What is under the cursor, 0.8 to the right of the middle, stays there.
    local zoom = 1.25 ^ 3
    local look = { 0.8 - 0.8 / zoom, 0, zoom }
    program.xdotool("mousemove --window WINDOW 240 160 click --repeat 3 4")
    await_julia(program, { 0.3, 0.5 }, { 320, 320 }, look)
    program.xdotool("windowsize WINDOW 748 426")
    await_julia(program, { 0.3, 0.5 }, { 500, 400 }, look)

    local ticks = program.ticks()
    sleep(2)
    assert.is_true(program.ticks() - ticks <= 2, "an idle window uses under 1% of a core")
    program.xdotool("key Escape")
    assert.equal(0, program.wait())
  end)

  -- A wake-up sent through the X server can arrive after its window has gone, which is fatal.
  it("closing by a key, whose release races the end, always succeeds", function()
    local server <close> = desktop()
    for _ = 1, 15 do
      local program <close> = server.show("julia --size 200x200", "Julia set")
      program.xdotool("mousemove --window WINDOW 50 50 sleep 0.2 key Escape")
      assert.same({ 0, "" }, { program.wait(), program.output() })
    end
  end)

  it("a dense screen gets twice the pixels", function()
    local server <close> = desktop(192)
    local program <close> = server.show("julia --size 200x200 --set c=-0.8,0.2", "Julia set")
    await_julia(program, { -0.8, 0.2 }, { 400, 400 })
    assert.same({ 2 * 226, 2 * 448, 3 }, program.screen().shape)
  end)

  it("a tall demo fits a small screen, though the window opened during its load", function()
    local demo = T.write_file(T.temp_dir() .. "/tall.lua", [[os.execute("sleep 1")
      return { title = "Tall", size = { 800, 800 }, draw = function() return cl.array { { 0.0 } } end }]])
    local server <close> = desktop(nil, "1366x768")
    local program <close> = server.show(T.quote(demo), "Tall")
    await("the size", function() return program.screen().shape[1] > 700 end)
    assert.is_true(program.bottom() <= 768)
  end)

  it("an endless loop ends with a saved fix, which keeps the state, or with Esc", function()
    local folder = T.temp_dir()
    local function write(code)
      return T.write_file(folder .. "/stuck.lua", ([[
        return { title = "Stuck", size = { 100, 100 }, colormap = "gray", range = { 0, 256 }, draw = function(frame)
          frame.state.level = (frame.state.level or 0) + 30.0
          print("drawing"); io.stdout:flush()
          %s
          return cl.array { { frame.state.level } }
        end }]]):format(code))
    end
    local loop = "while true do pcall(coroutine.wrap(function() while true do end end)) end"
    local server <close> = desktop()
    local program <close> = server.show(T.quote(write(loop)), "Stuck")
    await("the loop", function() return program.output() == "drawing\n" end)
    write("")
    await("the fix", function() return program.screen()[{ 95, 50, 1 }] == 60 end)
    write(loop)
    await("the second loop", function() return program.output() == ("drawing\n"):rep(3) end)
    program.xdotool("mousemove --window WINDOW 50 50 key Escape")
    assert.same({ 0, ("drawing\n"):rep(3) }, { program.wait(), program.output() })
  end)

  it("Esc closes it during a call that does not return, as a build may not", function()
    local folder = T.temp_dir()
    assert.equal(0, T.run { "mkfifo", folder .. "/never" }.status)
    local demo = T.write_file(folder .. "/blocked.lua", ("io.open(%q)"):format(folder .. "/never"))
    local server <close> = desktop()
    local program <close> = server.show(T.quote(demo), "clune")
    program.xdotool("mousemove --window WINDOW 50 50 key Escape")
    assert.same({ 0, "" }, { program.wait(), program.output() })
  end)

  it("a long load shows a moving message, a saved file shows by itself, and Ctrl-C ends it", function()
    local folder = T.temp_dir()
    local function write(level)
      return T.write_file(folder .. "/slow.lua", ([[
        while not io.open(%q) do os.execute("sleep 0.1") end
        return { size = { 100, 100 }, colormap = "gray", range = { 0, 256 },
          draw = function() return cl.array { { %d.0 } } end }]]):format(folder .. "/go", level))
    end
    local server <close> = desktop()
    local program <close> = server.show(T.quote(write(50)), "clune")
    local first = await("the message", function()
      local screen = program.screen()
      return screen:max() > 200 and screen
    end)
    await("the message to move", function() return not program.screen():equal(first) end)
    T.write_file(folder .. "/go", "")
    await("the picture", function() return program.screen()[{ 50, 50, 1 }] == 50 end)
    write(90)
    await("the edit", function() return program.screen()[{ 50, 50, 1 }] == 90 end)
    os.execute("kill -INT " .. program.id)
    assert.equal(130, program.wait())
  end)
end)
