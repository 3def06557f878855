-- Widgets, keys and the mouse.
local cl = require "clune"
local view = require "clune.view"
local Driver = require "view.driver"
local T = require "support"

local function has(text, part) assert.matches(part, text, 1, true) end

-- A 400 by 400 picture of the extent -2 to 2. `seen` lists what each draw was given: its
-- parameters, and the fields of the frame that `reads` names.
local function open(reads, fields)
  local seen = {}
  local demo = {
    title = "Trial", size = { 400, 400 }, extent = { -2, 2, -2, 2 }, colormap = "gray",
    params = {
      view.point("c", { 1, 1 }), view.slider("count", 10, { min = 0, max = 100, step = 10 }),
      view.toggle("lit"), view.choice("mode", { "one", "two" }), view.button("go"),
    },
    draw = function(frame)
      local entry = {}
      for name, value in pairs(frame.params) do entry[name] = value end
      for _, name in ipairs(reads or {}) do entry[name] = frame[name] end
      seen[#seen + 1], seen.last = entry, entry
      return cl.array { { 0.0, 1.0 }, { 2.0, 4.0 } }
    end,
  }
  for name, value in pairs(fields or {}) do demo[name] = value end
  return Driver.open(demo), seen
end

describe("the window", function()
  it("shows the picture, the labels, the values, the colour bar's ends and the status", function()
    local ui <close>, seen = open()
    assert.same({ 426, 648, 4 }, ui:screen().shape)
    assert.same({ { 0, 0, 0 }, { 128, 128, 128 }, { 255, 255, 255 } },
      { ui:pixel(50, 50), ui:pixel(50, 350), ui:pixel(350, 350) })
    ui:send { type = "move", x = 50, y = 350 }
    local text = ui:text()
    for _, part in ipairs { "Trial", "1, 1\nc", "10\ncount", "lit", "two", "go", "\n0\n4\n", " ms", "on the device" } do
      has(text, part)
    end
    has(text, "x −1.50  y −1.50  [2, 1] = 2")
    ui:send { type = "leave" }
    assert.not_matches("%[2, 1%]", ui:text())
    assert.equal(1, #seen)
  end)

  it("downloads only the finished picture for a frame", function()
    local field = cl.eval(cl.zeros { 100, 100 } + 1)
    local ui <close> = open(nil, { animate = true, draw = function() return field end })
    ui:key("tab")
    assert.equal(1, T.counted(cl, function() ui:send() end).downloads)
  end)

  it("shows a frame while the next is drawn, when there is no time to spare", function()
    local ui <close> = open(nil, { animate = true, range = { 0, 256 }, draw = function(frame)
      os.execute("sleep 0.03")
      return cl.array { { frame.index * 10.0 } }
    end })
    for _ = 2, 5 do ui:send() end
    assert.same({ 5, 40 }, { ui.app.frames, ui:pixel(5, 5)[1] })
    ui:key("space")
    assert.equal(50, ui:pixel(5, 5)[1])
  end)

  it("gives the picture the room of a larger window, and of a hidden panel", function()
    local ui <close>, seen = open { "width", "height", "extent" }
    ui:send { type = "resize", x = 1048, y = 426 }
    assert.same({ 800, 400, { -4, 4, -2, 2 } }, { seen.last.width, seen.last.height, seen.last.extent })
    local x, y = ui:widget("lit")
    ui:key("tab")
    assert.equal(1048, seen.last.width)
    assert.not_matches("count", ui:text())
    ui:click(x, y)
    assert.is_false(seen.last.lit)
    ui:send { type = "resize", x = 120, y = 80 }
    ui:key("tab")
    ui:key("h")
    assert.same({ 120, 54 }, { seen.last.width, seen.last.height })
  end)

  it("starts without the panel if asked to", function()
    local ui <close> = open(nil, { panel = false })
    assert.same({ 426, 400, 4 }, ui:screen().shape)
  end)

  it("draws every pixel of a dense screen, and keeps the mouse in points", function()
    local printed = T.script([[
      local Driver, view = require "view.driver", require "clune.view"
      local ui <close> = Driver.open { size = { 200, 100 }, extent = { 0, 2, 0, 1 }, params = { view.point("c") },
        draw = function(frame)
          print(frame.width, frame.height, frame.params.c.x, frame.extent[2])
          return cl.array { { 0.0 } }
        end }
      ui:click(150, 50)
      print(table.unpack(ui:screen().shape))]], { env = { CLUNE_SCALE = "2.0" } })
    assert.equal("400\t200\t0.0\t2.0\n400\t200\t1.5\t2.0\n252\t896\t4\n", printed)
  end)

  it("plots any values, under any zoom, without an error", function()
    local lines = {
      cl.array { 5 }, cl.array { true, false }, cl.array { 0 / 0, 1 / 0 }, cl.array { 3e38, -3e38, 0 / 0, 1 },
      cl.array { 1e-44, 0 }, cl.array { 1e20, 1e20 }, cl.array({ -1, 0 }, "uint64"),
    }
    if T.has("float64") then
      for _, ends in ipairs { { -1.7e308, 1.7e308 }, { 1.79e308, 1.79e308 }, { 1, 1 + 2 ^ -52 }, { 0, 5e-324 } } do
        lines[#lines + 1] = cl.array(ends, "float64")
      end
    end
    for _, line in ipairs(lines) do
      local ui <close> = Driver.open { size = { 300, 200 }, draw = function() return line end }
      for _, steps in ipairs { 0, 500, -1000 } do
        ui:send({ type = "move", x = 150, y = 80 }, { type = "wheel", steps = steps })
        ui:drag(150, 80, 900, 900, "right")
        assert.is_nil(ui.app.report, tostring(line))
      end
    end
  end)

  it("is refused while another is open", function()
    local _ <close> = open()
    T.assert_error(open, "already has")
  end)

  it("closes on request, and view.run then returns the parameters", function()
    local ui <close> = open()
    ui:send { type = "close" }
    assert.is_true(ui.app.closed)
    ui.app:close()
    local frames = 0
    local params = view.run({ params = { view.toggle("a") }, draw = function(frame)
      frames = frame.index
      return cl.array { 1.0, 3.0 }
    end }, { frames = 3, set = { a = true } })
    assert.same({ 3, { a = true } }, { frames, params })
  end)
end)

describe("widgets", function()
  it("drag a point, which has a dashed crosshair and stays on the picture", function()
    local ui <close>, seen = open()
    ui:drag(303, 98, 103, 248)
    assert.same({ x = -1, y = -0.5 }, seen.last.c)
    local dashes = ui:screen()[{ { 1, 100 }, 101, 1 }]:totable()
    local lit = 0
    for _, level in ipairs(dashes) do lit = lit + (level > 150 and 1 or 0) end
    assert.equal(60, lit)
    ui:drag(100, 250, -500, 250)
    assert.same({ x = -2, y = -0.5 }, seen.last.c)
    ui:click(200, 100)
    assert.same({ x = 0, y = 1 }, seen.last.c)
  end)

  it("drag a slider along its steps, past its ends, and reset it by a right click", function()
    local ui <close>, seen = open()
    local x, y = ui:widget("count")
    ui:click(x + 3, y)
    assert.same({ 50, "integer" }, { seen.last.count, math.type(seen.last.count) })
    ui:drag(x, y, 2000, 0)
    assert.equal(100, seen.last.count)
    ui:drag(x, y, 10, 300)
    assert.same({ 0, { x = 1, y = 1 } }, { seen.last.count, seen.last.c })
    ui:click(x, y, "right")
    assert.equal(10, seen.last.count)
  end)

  it("take a slider's value as typed, which is no command", function()
    local ui <close>, seen = open()
    local function type_in(...)
      ui:click(ui:widget("count", "number"))
      for _, key in ipairs { ... } do ui:key(key) end
    end
    type_in("4", "r", "9", "backspace", "keypad 0", "return")
    assert.equal(40, seen.last.count)
    type_in("1", "e", "3", "return")
    has(ui:text(), "count must be a whole number from 0 to 100")
    ui:key("escape")
    type_in("7")
    assert.same({ 40, false }, { seen.last.count, ui.app.closed })
    ui:click(500, 390)
    assert.equal(7, seen.last.count)
  end)

  it("show readouts and strip charts", function()
    local ui <close> = open(nil, { animate = true, draw = function(frame)
      frame:track("mass", cl.array(frame.index + 0.5))
      frame:text("phase", "liquid")
      return cl.array { { 0.0 } }
    end })
    ui:send()
    local text = ui:text()
    has(text, "3.5\nmass\n3.5\n1.5\nliquid\nphase")
  end)

  it("flip a toggle, pick a choice, and press a button for one draw", function()
    local ui <close>, seen = open()
    ui:click(ui:widget("lit"))
    ui:click(ui:widget("mode", "two"))
    ui:click(ui:widget("go"))
    assert.same({ true, "two", true }, { seen.last.lit, seen.last.mode, seen.last.go })
    ui:click(ui:widget("lit"))
    assert.same({ false, false, 5 }, { seen.last.lit, seen.last.go, #seen })
  end)

  it("keep a point in its box, and mix a colour", function()
    local params = { view.point("c", { 0, 0 }, { min = { -1, 0 }, max = { 1, 0.5 } }), view.color("ink", "#ff0000") }
    local ui <close>, seen = open(nil, { params = params })
    ui:drag(200, 200, 20, 20)
    ui:click(ui:widget("ink", 2))
    assert.same({ c = { x = -1, y = 0.5 }, ink = { 1, 0.5, 0 } }, seen.last)
    has(ui:text(), "#ff8000")
  end)

  it("scroll when there are more than fit", function()
    local params = {}
    for at = 1, 40 do params[at] = view.toggle("t" .. at) end
    local ui <close>, seen = open(nil, { params = params })
    ui:send({ type = "move", x = 500, y = 200 }, { type = "wheel", steps = -100 })
    ui:click(ui:widget("t40"))
    assert.is_true(seen.last.t40)
  end)
end)

describe("the mouse", function()
  it("zooms about the cursor and pans with the right button", function()
    local ui <close>, seen = open { "extent" }
    ui:send({ type = "move", x = 100, y = 300 }, { type = "wheel", steps = math.log(2, 1.25) })
    for at, edge in ipairs { -1.5, 0.5, -1.5, 0.5 } do assert.near(edge, seen.last.extent[at], 1e-6) end
    ui:drag(100, 100, 200, 300, "right")
    for at, edge in ipairs { -2, 0, -0.5, 1.5 } do assert.near(edge, seen.last.extent[at], 1e-6) end
    ui:send { type = "wheel", steps = 1e6 }
    assert.is_true(seen.last.extent[2] - seen.last.extent[1] > 1e-12)
    ui:key("0")
    assert.same({ -2, 2, -2, 2 }, seen.last.extent)
  end)

  it("magnifies the picture of a demo that does not read the extent, without a draw", function()
    local ui <close>, seen = open()
    ui:send({ type = "move", x = 399, y = 399 }, { type = "wheel", steps = 5 })
    assert.same({ { 255, 255, 255 }, 1 }, { ui:pixel(50, 50), #seen })
  end)

  it("is down for the demo only on the picture, also for a click between two frames", function()
    local ui <close>, seen = open { "mouse" }
    ui:send { type = "press", x = 100, y = 300 }
    assert.same({ x = -1, y = -1, dx = 0, dy = 0, column = 1, row = 2, down = true, right = false, wheel = 0 },
      seen.last.mouse)
    ui:send { type = "release", x = 100, y = 300 }
    assert.is_false(seen.last.mouse.down)
    ui:click(350, 300)
    assert.is_true(seen.last.mouse.down)
    ui:send()
    assert.is_false(seen.last.mouse.down)
    local count, x, y = #seen, ui:widget("count")
    ui:drag(x, y, 100, 100)
    ui:drag(300, 100, 310, 110)
    ui:drag(100, 100, 120, 120, "right")
    assert.is_true(#seen > count + 2)
    for at = count + 1, #seen do assert.is_false(seen[at].mouse.down) end
  end)

  it("gives its motion, and the wheel and the right button to a demo that asks for them", function()
    local ui <close>, seen = open({ "mouse", "extent" }, { mouse = true })
    ui:send { type = "press", x = 100, y = 300, button = "right" }
    ui:send({ type = "move", x = 150, y = 275 }, { type = "wheel", steps = 2 })
    local mouse = seen.last.mouse
    assert.same({ 0.5, 0.25, true, false, 2 }, { mouse.dx, mouse.dy, mouse.right, mouse.down, mouse.wheel })
    ui:send { type = "release", x = 150, y = 275, button = "right" }
    mouse = seen.last.mouse
    assert.same({ 0, false, 0, { -2, 2, -2, 2 } }, { mouse.dx, mouse.right, mouse.wheel, seen.last.extent })
  end)

  it("turns an orbit, brings it closer, and slides its target", function()
    local ui <close>, seen = open(nil, { params = { view.orbit("eye", { distance = 4, pitch = 0, fov = 90 }) } })
    local function assert_vector(expected, got)
      assert.near(0, (got - cl.vec(table.unpack(expected))):length(), 1e-9)
    end
    assert_vector({ 0, 0, 4 }, seen.last.eye.eye)
    ui:drag(300, 200, 75, 200)
    assert_vector({ 4, 0, 0 }, seen.last.eye.eye)
    assert_vector({ 0, 0, -1 }, seen.last.eye.right)
    ui:send { type = "wheel", steps = 2 }
    ui:drag(200, 200, 200, 300, "right")
    assert_vector({ 3.2, 1.6, 0 }, seen.last.eye.eye)
    assert.equal("--set eye=90,0,3.2,0,1.6,0", ui.app.session:set_options())
    ui:drag(200, 10, 200, 390)
    local camera = seen.last.eye
    assert_vector({ 0, -1, 0 }, camera.forward)
    assert.near(0, (camera.right:cross(camera.up) + camera.forward):length(), 1e-9)
    ui:click(ui:widget("eye"))
    assert.equal(90, seen.last.eye.pitch)
  end)

  it("costs one frame however far it moved during a slow one", function()
    local ui <close>, seen = open()
    ui.app.window:post { type = "press", x = 300, y = 100 }
    for step = 1, 2000 do ui.app.window:post { type = "move", x = step % 400, y = 200 } end
    ui:send { type = "move", x = 50, y = 200 }
    ui:send()
    assert.same({ 2, { x = -1.5, y = 0 } }, { #seen, seen.last.c })
  end)
end)

describe("keys", function()
  it("pause, step and go on", function()
    local ui <close>, seen = open({ "dt" }, { animate = true })
    ui:send()
    ui:key("space")
    has(ui:text(), "paused")
    assert.equal(2, #seen)
    ui:key(".")
    ui:send()
    assert.same({ 3, 1 / 60 }, { #seen, seen.last.dt })
    ui:click(ui:widget("lit"))
    assert.same({ 4, 0 }, { #seen, seen.last.dt })
    ui:key("space")
    ui:send()
    assert.is_true(#seen == 6 and seen.last.dt > 0)
  end)

  it("reset everything", function()
    local ui <close>, seen = open { "index", "state", "extent" }
    seen.last.state.mark = true
    ui:click(ui:widget("lit"))
    ui:drag(10, 10, 90, 90, "right")
    ui:key("r")
    assert.same({ 1, {}, false, { -2, 2, -2, 2 } },
      { seen.last.index, seen.last.state, seen.last.lit, seen.last.extent })
  end)

  it("list themselves, and close the list before the window", function()
    local ui <close> = open()
    ui:key("h")
    for _, part in ipairs { "pause", "one more frame", "reset", "screenshot", "--set", "zoom" } do
      has(ui:text(), part)
    end
    ui:key("escape")
    assert.is_false(ui.app.closed)
    assert.not_matches("screenshot", ui:text())
    ui:key("escape")
    assert.is_true(ui.app.closed)
  end)

  it("reach the demo while held, and are its alone if it claims them", function()
    local ui <close>, seen = open({ "keys" }, { keys = { "space" } })
    ui:send({ type = "key_down", key = "left" }, { type = "key_down", key = "space" })
    assert.same({ left = true, space = true }, seen.last.keys)
    assert.is_falsy(ui.app.paused)
    ui:key("left")
    ui:send()
    assert.same({ space = true }, seen.last.keys)
  end)

  it("print the parameters, and save screenshots without overwriting one", function()
    local folder = T.temp_dir()
    T.write_file(folder .. "/clune-001.png", "precious")
    local printed = T.script([[
      local Driver, view = require "view.driver", require "clune.view"
      local ui <close> = Driver.open { size = { 80, 60 }, colormap = "gray",
        params = { view.point("c", { 0.5, 0.25 }) },
        draw = function() return cl.array { { 0.0, 1.0 } } end }
      ui:key("p")
      ui:key("s")]], { cwd = folder })
    assert.equal("--set c=0.5,0.25\n", printed)
    assert.equal("precious", T.read_file(folder .. "/clune-001.png"))
    local picture = cl.load(folder .. "/clune-002.png")
    assert.same({ { 60, 80, 4 }, 2400 * 255 }, { picture.shape, picture[{ {}, {}, 1 }]:sum() })
  end)
end)
