-- clune.view without a window: descriptions, frames, and the command line.
local cl = require "clune"
local view = require "clune.view"
local T = require "support"

local has_canvas = pcall(require, "clune.window")

-- A session whose draw function calls `action`, and gives a blank field unless that returns one.
local function session_of(demo, action, options)
  function demo.draw(frame) return action and action(frame) or cl.zeros { 2, 4 } end
  return view.session(demo, options)
end

local function all_kinds()
  return {
    view.point("c", { 1, 2 }), view.slider("n", 10, { min = 1, max = 100, step = 1 }),
    view.slider("rate", 0.5), view.toggle("on"), view.choice("mode", { "a b", "c", 3 }), view.button("go"),
  }
end

describe("parameters", function()
  it("start at their defaults, as integers only where the steps are", function()
    local p = session_of({ params = all_kinds() }).params
    assert.same({ c = { x = 1, y = 2 }, n = 10, rate = 0.5, on = false, mode = "a b", go = false }, p)
    assert.same({ "integer", "float" }, { math.type(p.n), math.type(p.c.x) })
  end)

  it("are set from text or from values, and printed so that they read back", function()
    local set = { c = "-0.8,0.156", n = "1e2", rate = 1 / 3, on = "on", mode = "3" }
    local session = session_of({ params = all_kinds() }, nil, { set = set })
    assert.same({ c = { x = -0.8, y = 0.156 }, n = 100, rate = 1 / 3, on = true, mode = 3, go = false }, session.params)
    session.params.mode = "a b"
    assert.equal("--set c=-0.8,0.156 --set n=100 --set rate=0.3333333333333333 --set on=true --set 'mode=a b'",
      session:set_options())
  end)

  it("refuse a setting that they cannot hold", function()
    for cause, set in pairs {
      ["did you mean 'rate'"] = { rte = 1 }, ["from 1 to 100"] = { n = "101" }, ["whole"] = { n = "2.5" },
      ["x,y"] = { c = "1" }, ["true or false"] = { on = "maybe" }, ["one of a b, c, 3"] = { mode = "d" },
      ["from 0 to 1"] = { rate = "nan" },
    } do
      T.assert_error(function() session_of({ params = all_kinds() }, nil, { set = set }) end, cause)
    end
  end)

  it("refuse a wrong declaration, at the script's line", function()
    T.assert_error(function() view.slider("a", 5, { max = 1 }) end, "view_spec.lua:", "view.slider", "from 0 to 1")
    T.assert_error(function() view.slider("a", 1, { mn = 0 }) end, "'min'")
    T.assert_error(function() view.slider("a", 1, { min = 1, max = 1 }) end, "below max")
    T.assert_error(function() view.slider("a", 1, { min = 0, log = true }) end, "above 0")
    T.assert_error(function() view.slider("a", 1, { step = 0 }) end, "step")
    T.assert_error(function() view.point("a", { 1 }) end, "two numbers")
    T.assert_error(function() view.point("a", { 1, 3 }, { max = { 2, 2 } }) end, "to 2,2")
    T.assert_error(function() view.point("a", nil, { min = { 1, 3 }, max = { 2, 2 } }) end, "exceed")
    T.assert_error(function() view.color("a", { 255, 0, 0 }) end, "view.color", "from 0 to 1")
    T.assert_error(function() view.orbit("a", { distance = 0 }) end, "view.orbit", "distance", "above 0")
    T.assert_error(function() view.orbit("a", { target = { 1, 2 } }) end, "{x, y, z}")
    T.assert_error(function() view.toggle("a", 1) end, "true or false")
    T.assert_error(function() view.choice("a", {}) end, "a list")
    T.assert_error(function() view.button() end, "the name")
  end)

  it("keep a slider on its steps and inside its ends", function()
    local coarse = view.slider("a", 0.1, { min = 0.1, max = 1, step = 0.2 })
    assert.same({ 0.1, 0.3, 0.9 }, { coarse:value_at(-1), coarse:value_at(0.25), coarse:value_at(2) })
    local log = view.slider("b", 1, { min = 1e-3, max = 1e3, log = true })
    assert.same({ 1e-3, 1, 1e3 }, { log:value_at(0), log:value_at(0.5), log:value_at(1) })
  end)

  it("hold a button for one draw, and take what the demo writes if it fits", function()
    local pressed = {}
    local session = session_of({ params = all_kinds() }, function(frame)
      pressed[frame.index] = frame.params.go
      frame.params.n = frame.params.n * 4
    end, { set = { go = true } })
    session:step()
    assert.equal(40, session.params.n)
    T.assert_error(function() session:step() end, "'n'", "160")
    assert.same({ true, false }, pressed)
  end)

  it("are all put right after a draw that wrote wrong values", function()
    local session = session_of({ params = all_kinds() }, function(frame)
      frame.params.n, frame.params.rate, frame.params.on = 0, 7, true
    end, { set = { go = true } })
    T.assert_error(function() session:step() end, "'rate'", "7")
    assert.same({ c = { x = 1, y = 2 }, n = 10, rate = 0.5, on = true, mode = "a b", go = false }, session.params)
  end)
end)

describe("a description", function()
  it("is refused with the cause", function()
    T.assert_error(function() view.session {} end, "draw")
    T.assert_error(function() view.session(7) end, "a table")
    for cause, demo in pairs {
      ["'colormap'"] = { colourmap = "gray" }, ["did you mean 'magma'"] = { colormap = "magna" },
      ["{width, height}"] = { size = { 0, 5 } }, ["different ends"] = { extent = { 0, 1, 2, 2 } },
      ["{low, high}"] = { range = { 1 } }, ["a boolean"] = { animate = 1 }, ["params[1]"] = { params = { {} } },
      ["two parameters"] = { params = { view.toggle("a"), view.button("a") } },
      ["a list"] = { params = { a = view.toggle("a") } },
    } do
      T.assert_error(function() session_of(demo) end, cause)
    end
  end)

  it("must draw something that can be shown", function()
    for _, result in ipairs { 5, cl.zeros { 2, 2, 5 }, cl.zeros(0), cl.zeros({ 2, 2 }, "complex64") } do
      T.assert_error(function() session_of({}, function() return result end):step() end, "draw", "{h, w}")
    end
  end)
end)

describe("a frame", function()
  it("counts, keeps time and keeps state until a reset", function()
    local seen = {}
    local session = session_of({ size = { 30, 20 } }, function(frame)
      frame.state.calls = (frame.state.calls or 0) + 1
      seen = { frame.index, frame.time, frame.dt, frame.state.calls, frame.width, frame.height }
    end)
    session:step()
    assert.same({ 1, 0, 1 / 60, 1, 30, 20 }, seen)
    session:step(0.5)
    assert.same({ 2, 0.5, 0.5, 2, 30, 20 }, seen)
    session:reset()
    session:step()
    assert.same({ 1, 0, 1 / 60, 1, 30, 20 }, seen)
  end)

  it("widens the extent rather than stretch it, and moves it on request", function()
    local extent
    local function extent_at(size, action)
      session_of({ size = { 100, 100 }, extent = { -1, 1, 0, 2 } }, function(frame)
        if action then action(frame) end
        extent = frame.extent
      end, { size = size }):step()
      return extent
    end
    assert.same({ -1, 1, 0, 2 }, extent_at { 50, 50 })
    assert.same({ -2, 2, 0, 2 }, extent_at { 200, 100 })
    assert.same({ -1, 1, -1, 3 }, extent_at { 100, 200 })
    assert.same({ 2.75, 3.25, 3.75, 4.25 }, extent_at(nil, function(frame) frame:look_at(3, 4, 4) end))
  end)

  it("gives the mouse's row and column in the array shown, never outside it", function()
    local mouse
    local session = session_of({ extent = { 0, 4, 0, 2 } }, function(frame) mouse = frame.mouse end)
    session:step()
    session.mouse = { x = 2.5, y = 1.5, down = true }
    session:step()
    assert.same({ x = 2.5, y = 1.5, dx = 0, dy = 0, column = 3, row = 1, down = true, right = false, wheel = 0 },
      mouse)
    session.mouse = { x = 99, y = -99, right = true, wheel = -2 }
    session:step()
    assert.same({ 99, -99, 4, 2, false, true, -2 },
      { mouse.x, mouse.y, mouse.column, mouse.row, mouse.down, mouse.right, mouse.wheel })
    assert.near(96.5, mouse.dx, 1e-9)
    assert.near(-100.5, mouse.dy, 1e-9)
    session:step()
    assert.same({ 0, 0, 0 }, { mouse.dx, mouse.dy, mouse.wheel })
  end)

  it("keeps a buffer until its shape or dtype changes, or it is freed", function()
    local request, buffer, fresh
    local session = session_of({}, function(frame)
      buffer, fresh = frame:buffer("b", table.unpack(request)), frame:fresh("b")
    end)
    local function ask(...)
      request = { ... }
      session:step()
      local value = buffer:sum()
      buffer:fill(1)
      return { fresh, value }
    end
    assert.same({ true, 0 }, ask { 3 })
    local first = buffer
    assert.same({ false, 3 }, ask(3.0, "float32"))
    assert.equal(first, buffer)
    assert.same({ true, 0 }, ask { 3, 1 })
    assert.same({ true, 0 }, ask({ 3, 1 }, "int32"))
    assert.same({ true, 0 }, ask { 3, 1 })
    buffer:free()
    assert.same({ true, 0 }, ask { 3, 1 })
    T.assert_error(function() session_of({}, function(frame) frame:fresh("x") end):step() end, "'x'")
    T.assert_error(function() session_of({}, function(frame) frame.buffer("x", 1) end):step() end, "colon")
  end)

  it("draws points in space as an orbit sees them, from where --set puts it", function()
    local session = session_of({ size = { 5, 5 }, params = { view.orbit("eye", { fov = 90 }) } }, function(frame)
      return frame:points({ { 1, 3, -1 } }, { size = 1, camera = frame.params.eye })
    end, { set = { eye = "90,0,2.5,1,2,1" } })
    local red = session:step()[{ {}, {}, 1 }]
    assert.near(255, red[{ 2, 5 }], 1)
    assert.near(255, red:sum(), 2)
  end)

  it("draws points over those of the same frame only", function()
    local session = session_of({ size = { 4, 2 }, extent = { 0, 4, 0, 2 } }, function(frame)
      frame:points({ { 0.5, 0.5 } }, { size = 1 })
      return frame:points({ { frame.index + 0.5, 1.5 } }, { size = 1, color = { 0.2, 0, 0 } })
    end)
    session:step()
    assert.same({ { 0, 0, 51, 0 }, { 255, 0, 0, 0 } }, session:step()[{ {}, {}, 1 }]:totable())
  end)
end)

describe("a line that a demo returns", function()
  if not has_canvas then return pending("needs the viewer library") end

  it("is saved with axes, where the values are", function()
    local path = T.temp_dir() .. "/plot.png"
    view.show({ 0, 10, 0 }, { out = path, size = { 488, 256 }, range = { -10, 30 } })
    local picture = cl.load(path)
    assert.same({ 256, 488, 4 }, picture.shape)
    -- The axes leave 400 by 200 pixels, from 66 across and 18 down.
    assert.same({ 0x5a, 0xa9, 0xff, 255 }, picture[{ 118, 266 }]:totable())
    assert.is_true(picture[{ 144, 166, 3 }] > 200 and picture[{ 60, 166, 3 }] < 60)
    assert.is_true(picture[{ { 228, 242 }, {}, 1 }]:max() > 120, "the x axis has labels")
  end)
end)

describe("readouts", function()
  it("wait for nothing, come in order, and are bounded", function()
    local field = cl.range(1, 10000, "float32")
    local session = session_of({}, function(frame)
      frame:track("sum", (field * 0 + frame.index % 7):sum { keepdims = true })
      frame:track("index", frame.index)
      frame:text("name " .. frame.index, "text")
      frame:text("flag", cl.array(true))
    end)
    -- Whatever is built on first use is built by now.
    for _ = 1, 4 do
      session:step()
      cl.sync()
    end
    local slow = cl.zeros(1, "float32")
    cl.each(1, function()
      local x = 0.5
      for _ = 1, 100000000 do x = 3.9 * x * (1 - x) end
      slow[1] = x
    end)
    local earlier = slow:fetch()
    session:step()
    assert.is_false(earlier:ready())
    for _ = 6, 700 do
      session:step()
      cl.sync()
    end
    session.readouts:update()
    local sum, index, flag = table.unpack(session.readouts)
    assert.same({ 600, 101, 700, "700" }, { #index.samples, index.samples[1], index.samples[600], index.text })
    for at, value in ipairs(index.samples) do assert.equal(10000 * (value % 7), sum.samples[at]) end
    assert.same({ 32, "true" }, { #session.readouts, flag.text })
  end)

  it("refuse what they cannot show", function()
    for cause, action in pairs {
      ["one element"] = function(frame) frame:track("a", cl.zeros(2)) end,
      ["the string 'x'"] = function(frame) frame:track("a", "x") end,
      ["the name"] = function(frame) frame:text(1, 1) end,
      ["at most 32"] = function(frame) for at = 1, 33 do frame:text("t" .. at, at) end end,
    } do
      T.assert_error(function() session_of({}, action):step() end, "frame:t", cause)
    end
  end)
end)

describe("view.show", function()
  if has_canvas then
    it("enlarges a small array into square cells", function()
      local path = T.temp_dir() .. "/cells.png"
      view.show({ { 0, 1 }, { 2, 4 } }, { out = path, size = { 8, 8 }, axes = false, colormap = "gray" })
      assert.same({ { 0, 0, 64, 64 }, { 128, 128, 255, 255 } }, cl.load(path)[{ { 4, 5 }, { 3, 6 }, 1 }]:totable())
    end)
  end

  it("refuses what it cannot show", function()
    T.assert_error(function() view.show("x") end, "view.show", "the string")
    T.assert_error(function() view.show({ 1 }, { colormp = "gray" }) end, "'colormap'")
    for _, options in ipairs { { range = { 1, 1 } }, { colormap = "magna" }, { extent = { 1 } }, { size = { 0, 1 } },
                               { theme = "blue" }, { out = "a.txt" } } do
      local message = T.assert_error(function() view.show({ { 1 } }, options) end, "view_spec.lua:", "view.show: ")
      assert.not_matches("demo", message)
    end
  end)
end)

describe("clune view", function()
  local folder = T.temp_dir()
  T.write_file(folder .. "/ramp.lua", [[
    local view = require "clune.view"
    return { size = { 3, 2 }, colormap = "gray", range = { 0, 256 },
      params = { view.slider("base", 0, { max = 200 }) },
      draw = function(frame)
        if frame.params.base == 13 then error("unlucky") end
        local level = frame.params.base + frame.index + math.floor(600 * frame.time + 0.5)
        return cl.frombytes(string.pack("f", level):rep(frame.width * frame.height), "float32",
          { frame.height, frame.width })
      end }]])
  local headless = { cwd = folder, env = { DISPLAY = false, WAYLAND_DISPLAY = false, SDL_VIDEODRIVER = false } }
  local function run(...) return T.clune({ "view", ... }, headless) end
  local function level(name) return cl.load(folder .. "/" .. name)[{ 1, 1, 1 }] end

  it("lists the shipped demos from any folder", function()
    local result = run()
    assert.equal(0, result.status)
    for _, name in ipairs { "julia", "mandelbrot", "gray_scott", "fluid", "nbody", "hologram", "raymarch", "splash" } do
      assert.matches("\n  " .. name .. " +%u", result.out)
    end
  end)

  it("saves the last frame, at a sixtieth of a second a frame, and prints statistics", function()
    local result = run("ramp.lua", "--set", "base=100", "--size=5x4", "--frames", "3", "--out", "a.png", "--stats")
    assert.same({ 0, "" }, { result.status, result.err })
    assert.same({ 4, 5, 4 }, cl.load(folder .. "/a.png").shape)
    assert.equal(123, level("a.png"))
    assert.matches("^frames=3\nfps=%d+%.%d\nlaunches=%d+\n.*downloads=4\n$", result.out)
  end)

  it("saves every frame under a numbered name", function()
    assert.equal(0, run("ramp", "--frames", "2", "--out", "f%04d.png").status)
    assert.same({ 1, 12 }, { level("f0001.png"), level("f0002.png") })
  end)

  it("starts with the view that --view gives, whatever the demo's first frame asks for", function()
    local extent
    local session = session_of({ size = { 9, 9 }, extent = { -1, 1, -1, 1 } }, function(frame)
      if frame.index == 1 then frame:look_at(0, 0, 9) end
      extent = frame.extent
    end, { view = { 0.5, -0.25, 4 } })
    session:step()
    assert.same({ 0.25, 0.75, -0.5, 0 }, extent)
    assert.equal("--view 0.5,-0.25,4", session:set_options())
  end)

  it("shows progress on a terminal", function()
    local spawn = "import pty, sys; pty.spawn(sys.argv[1:])"
    local result = T.run({ T.python(), "-c", spawn, T.program, "view", "ramp", "--frames", "3", "--out", "p.png" },
      headless)
    assert.matches("%[%.+%] 0/3 frames.*%[#+%] 3/3 frames", result.out)
  end)

  it("takes a script that calls view.run itself", function()
    T.write_file(folder .. "/script.lua", 'require("clune.view").run(dofile "ramp.lua")')
    assert.equal(0, run("script.lua", "--out", "s.png").status)
    assert.equal(1, level("s.png"))
  end)

  it("takes a demo saved as UTF-16, or with a #! line and CR line ends", function()
    local text = T.read_file(folder .. "/ramp.lua")
    for name, saved in pairs {
      wide = "\255\254" .. text:gsub(".", "%0\0"),
      classic = "#!/usr/bin/env clune\r" .. text:gsub("\n", "\r"),
    } do
      T.write_file(("%s/%s.lua"):format(folder, name), saved)
      assert.equal("", run(name, "--out", name .. ".png").err)
      assert.equal(1, level(name .. ".png"))
    end
  end)

  it("names each mistake", function()
    for _, case in ipairs {
      { 2, "did you mean '--frames'", "ramp", "--frame", "2" }, { 2, "WIDTHxHEIGHT", "ramp", "--size", "80" },
      { 2, "from 1 up", "ramp", "--frames", "0" }, { 2, "NAME=VALUE", "ramp", "--set", "base" },
      { 2, "needs a value", "ramp", "--out" }, { 2, "one demo", "a", "b" }, { 2, "name a demo", "--stats" },
      { 1, "did you mean 'julia'", "julai" }, { 1, "did you mean 'base'", "ramp", "--set", "bse=1", "--out", "x.png" },
      { 1, "ramp.lua:5: unlucky", "ramp", "--set", "base=13", "--out", "x.png" },
      { 1, "folder 'nowhere'", "ramp", "--out", "nowhere/x.png" }, { 1, ".png", "ramp", "--out", "x.avi" },
      { 2, "X,Y,ZOOM", "ramp", "--view", "1,2" }, { 2, "dark or light", "ramp", "--theme", "blue" },
      { 1, has_canvas and "no display; save the picture with --out" or "--out", "ramp" },
    } do
      local result = run(table.unpack(case, 3))
      assert.equal(case[1], result.status, result.err)
      assert.matches(case[2], result.err, 1, true)
    end
  end)
end)
