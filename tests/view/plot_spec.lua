-- Plots and grids, by their pixels.
local cl = require "clune"
local view = require "clune.view"
local ticks = require "clune.view.ticks"
local Driver = require "view.driver"
local T = require "support"

local red, nan = { color = "#ff0000" }, 0 / 0

-- The picture, a function that says whether red lies at x, y, and the session.
local function draw(figure, size)
  local session = view.session({ draw = function() return figure end },
    { size = size or { 488, 356 }, theme = "light" })
  session:step()
  local picture = session:picture()
  local bytes, width = picture:tobytes(), picture.shape[2]
  local function color_at(x, y)
    local column, row = session.camera:to_screen(x, y)
    local at = 4 * (math.floor(row) * width + math.floor(column)) + 1
    return bytes:byte(at, at + 2)
  end
  return picture, function(x, y)
    local r, g = color_at(x, y)
    return r > 200 and g < 130
  end, session, color_at
end

local function labels(list)
  local found = {}
  for _, tick in ipairs(list) do found[#found + 1] = tick.label end
  return table.concat(found, " ") .. (list.note and " | " .. list.note or "")
end

describe("ticks", function()
  it("are round, and short", function()
    assert.equal("0 20 40 60 80", labels(ticks.linear(-3, 97, 5)))
    assert.equal("1 2 3", labels(ticks.linear(3.5, 0.5, 20, 1)))
    assert.equal("0 1 2 | ×10⁻⁹", labels(ticks.linear(0, 2.1e-9, 2)))
    assert.equal("1 2 3 | +1700000000", labels(ticks.linear(1700000000.9, 1700000003.1, 2)))
  end)

  it("are powers of ten on a log axis, unless it is short", function()
    assert.equal("10⁻² 10⁻¹ 10⁰ 10¹", labels(ticks.logarithmic(-2.1, 1.1, 5)))
    assert.equal("10⁰ 10¹⁰⁰ 10²⁰⁰", labels(ticks.logarithmic(0, 250, 2)))
    assert.equal("1 2 5 10", labels(ticks.logarithmic(0, 1.1, 5)))
    assert.equal("2 3 4", labels(ticks.logarithmic(0.29, 0.61, 2)))
  end)
end)

for name, count in pairs { short = 101, long = 100001 } do
  describe("a " .. name .. " series", function()
    local x = cl.linspace(1, 11, count, "float32")

    it("is a line with gaps at NaN, with or without x", function()
      local y = cl.where(x:gt(5) & x:lt(7), nan, 2 * x)
      local _, is_red = draw(view.plot { view.line(x, y, red) })
      assert.same({ true, false, true, false }, { is_red(3, 6), is_red(6, 12), is_red(9, 18), is_red(9, 17) })
      _, is_red = draw(view.line(y:totable(), red))
      assert.same({ true, false }, { is_red(0.2 * (count - 1) + 1, 6), is_red(0.5 * count, 12) })
    end)

    it("is straight on log axes if it is a power, and leaves out what is not above 0", function()
      local _, is_red, session = draw(view.plot { xlog = true, ylog = true,
        view.line(x, cl.where(x:lt(2), -1, x ^ 3), red) })
      assert.same({ true, false }, { is_red(4, 64), is_red(4, 90) })
      assert.near(math.sqrt(11), (session.camera:middle()), 0.01)
    end)

    it("is bars from 0, side by side with others", function()
      local _, is_red = draw(view.plot { view.bars(x, x - 6, { color = "#ff0000", width = 10 / (count - 1) }) })
      assert.same({ true, true, false, false }, { is_red(3, -2), is_red(10, 3), is_red(3, 1), is_red(8, 3) })
      _, is_red = draw(view.plot { view.bars({ "a", "b" }, { 1, 2 }, red), view.bars { 2, 2 } })
      assert.same({ true, false }, { is_red(1.8, 1), is_red(2.2, 1) })
    end)

    it("is dots, of one colour or by value", function()
      local y = x:floor()
      local _, is_red = draw(view.plot { view.scatter(y, y, { color = "#ff0000", size = 8 }) })
      assert.same({ true, false }, { is_red(3, 3), is_red(3.5, 3.5) })
      _, is_red = draw(view.plot { view.scatter(y, y, { color = y, colormap = { "#0000ff", "#ff0000" }, size = 8 }) })
      assert.same({ false, true }, { is_red(1, 1), is_red(11, 11) })
    end)
  end)
end

describe("a plot", function()
  it("of ten million points keeps one spike beside a NaN, and stays on the device", function()
    local values = cl.zeros(10000003, "float32")
    values[7777777], values[7777778] = 5, nan
    local is_red
    local figure = view.line(values, red)
    local growth = T.counted(cl, function() is_red = select(2, draw(figure)) end)
    assert.same({ true, false }, { is_red(7777777, 4), is_red(7e6, 4) })
    assert.same({ nil, true }, { figure.y.list, growth.downloads <= 4 })
  end)

  it("shows an image over its extent, top row first, with a colour bar", function()
    local image = view.image({ { 0, 1 }, { 2, 4 } }, { colormap = "gray", extent = { 0, 4, 10, 12 } })
    local picture, _, session, color_at = draw(view.plot { image })
    assert.same({ 0, 64, 128 }, { color_at(1, 11.5), color_at(3, 11.5), (color_at(1, 10.5)) })
    local area = session.camera.area
    assert.near(2, area.width / area.height, 0.02)
    local bar = picture[{ { area.y + 1, area.y + area.height }, area.x + area.width + 20, 1 }]
    assert.same({ true, true }, { bar[1] > 250, bar[-1] < 5 })
  end)

  it("averages an image that has more cells than pixels", function()
    local stripes = (cl.range(1, 4000) % 2):broadcast_to { 3000, 4000 }
    assert.near(128, (select(4, draw(view.image(stripes, { colormap = "gray" })))(1234, 1234)), 16)
  end)

  it("draws contours at their levels, and arrows along the data's axes", function()
    local x = cl.linspace(-0.99, 0.99, 100)
    local extent = { -1, 1, -1, 1 }
    local circle = view.contour(cl.hypot(x, x:reshape { -1, 1 }),
      { levels = { 0.5 }, color = "#ff0000", width = 3, extent = extent })
    local _, is_red = draw(circle)
    assert.same({ true, true, false, false }, { is_red(0.3, 0.4), is_red(-0.5, 0), is_red(0, 0), is_red(0.6, 0.6) })
    _, is_red = draw(view.arrows({ { 1 } }, { { 1 } }, { color = "#ff0000", width = 3, extent = extent }))
    assert.same({ true, false }, { is_red(0.1, 0.1), is_red(0.1, -0.1) })
  end)

  it("puts its legend where there is no data", function()
    for _, y in ipairs { { 0, 1, 4, 9, 16 }, { 16, 9, 4, 1, 0 }, { 16, 16, 16, 0, 16 }, { 0, 16, 16, 16, 0 } } do
      local plain = draw(view.line(y, red)):astype("int32")
      local labelled = draw(view.line(y, { color = "#ff0000", label = "some data" })):astype("int32")
      local changed = (plain - labelled):abs():sum(3):gt(0)
      assert.is_true(changed:sum() > 500)
      assert.equal(0, (changed & (plain[{ {}, {}, 1 }] - plain[{ {}, {}, 2 }]):gt(9)):sum())
    end
  end)

  it("draws its title and labels in the margins, and so does view.show", function()
    local picture = draw(view.plot { title = "Title", xlabel = "across", ylabel = "upward", view.line { 1, 2 } })
    local ink = picture[{ {}, {}, 1 }]:lt(100)
    assert.is_true(ink[{ { 1, 34 } }]:any() and ink[{ { -22, -1 } }]:any())
    local rows = ink[{ {}, { 1, 46 } }]:any(2):sum()
    assert.is_true(rows > 30 and rows < 70, rows)
    local path = T.temp_dir() .. "/shown.png"
    for _, array in ipairs { { 1, 2 }, { { 1, 2 } } } do
      view.show(array, { title = "Title", out = path })
      assert.is_true(cl.load(path)[{ { 1, 32 }, { 200, -200 }, 1 }]:max() > 200)
    end
  end)

  it("shows any values, also none, without an error", function()
    local lists = { {}, { nan }, { 5 }, { 1 / 0, -1 }, { 0, 0 }, { -1.7e308, 1.7e308 }, { 5e-324, 0 }, { true, false } }
    for _, list in ipairs(lists) do
      for _, log in ipairs { false, true } do
        local plot = view.plot { xlog = log, ylog = log, view.line(list, list), view.bars(list),
                                 view.scatter(list, list, { color = list, colormap = "gray", label = "" }) }
        local ui <close> = Driver.open { size = { 300, 200 }, draw = function() return plot end }
        for _, steps in ipairs { 0, 500, -1000 } do
          ui:send({ type = "move", x = 150, y = 80 }, { type = "wheel", steps = steps })
          ui:drag(150, 80, 900, 900, "right")
          assert.is_nil(ui.app.report)
        end
      end
    end
    local blank = { { nan, nan }, { nan, nan } }
    for _, size in ipairs { { 1, 1 }, { 300, 200 } } do
      local picture = draw(view.grid { view.plot {}, view.plot { view.image(blank), view.contour(blank),
        view.arrows(blank, blank) }, view.contour { { 1 } } }, size)
      assert.same({ size[2], size[1], 4 }, picture.shape)
    end
  end)

  it("keeps the values that it was given, in their own context", function()
    local other = T.context()
    local values = other.ones(5000)
    local line = view.line(cl.range(1, 5000):totable(), values, red)
    values:fill(7)
    assert.is_true(select(2, draw(line))(2500, 1))
  end)

  it("is refused with the cause", function()
    for cause, make in pairs {
      ["view.line: x and y must be equally long, got 2 and 1"] = function() view.line({ 1, 2 }, { 1 }) end,
      ["entry 2 of y"] = function() view.line { 1, "a" } end,
      ["1-D array"] = function() view.scatter(cl.zeros { 2, 2 }, { 1 }) end,
      ["'label'"] = function() view.bars({ 1 }, { lable = "a" }) end,
      ["the color"] = function() view.line({ 1 }, { color = "rde" }) end,
      ["each of the 1 points"] = function() view.scatter({ 1 }, { 1 }, { color = { 5, 6 } }) end,
      ["the width"] = function() view.line({ 1 }, { width = 0 }) end,
      ["{h, w}"] = function() view.image { 1, 2 } end,
      ["the levels"] = function() view.contour({ { 1 } }, { levels = 0 }) end,
      ["one shape"] = function() view.arrows({ { 1 } }, { { 1, 2 } }) end,
      ["layer 1"] = function() view.plot { cl.zeros(3) } end,
      ["'ylog'"] = function() view.plot { ylg = true } end,
      ["above 0"] = function() view.plot { ylog = true, yrange = { 0, 1 } } end,
      ["cell 2"] = function() view.grid { cl.zeros(3), 5 } end,
      ["columns"] = function() view.grid { columns = 0, cl.zeros(3) } end,
      ["at least one cell"] = function() view.grid {} end,
    } do
      T.assert_error(make, "plot_spec.lua:", cause)
    end
  end)
end)

describe("a grid in a window", function()
  local function open()
    local seen = {}
    return Driver.open {
      size = { 900, 300 }, extent = { 0, 2, 0, 2 }, colormap = "gray", params = { view.point("c", { 1, 1 }) },
      draw = function(frame)
        seen.mouse, seen.width, seen.c = frame.mouse, frame.width, frame.params.c
        return view.grid { cl.array { { 0.0, 1 }, { 2, 4 } }, view.line({ 5, 6, 7 }, { label = "rise" }),
                           view.image { { 8, 9 } } }
      end,
    }, seen
  end

  it("zooms and pans each cell by itself, and shows its values", function()
    local ui <close> = open()
    local cells = ui.app.session.cells
    ui:send({ type = "move", x = 470, y = 140 }, { type = "wheel", steps = 2 })
    assert.matches("rise [2] = 6", ui:text(), 1, true)
    local x, y = cells[3].camera:to_screen(2, 1)
    ui:drag(x, y, x - 10, y, "right")
    assert.matches("[1, 2] = 9", ui:text(), 1, true)
    assert.same({ true, 1.25 ^ 2, 1, false },
      { cells[1].camera:is_home(), cells[2].camera.zoom, cells[3].camera.zoom, cells[3].camera:is_home() })
    ui:key("0")
    assert.is_true(cells[2].camera:is_home() and cells[3].camera:is_home())
  end)

  it("gives the mouse, the points and the size to the first cell", function()
    local ui <close>, seen = open()
    ui:drag(150, 150, 3 + 294 / 4, 150)
    assert.near(0.5, seen.c.x, 0.01)
    ui:send { type = "press", x = 280, y = 280 }
    assert.same({ 294, 2, 2, true }, { seen.width, seen.mouse.row, seen.mouse.column, seen.mouse.down })
    ui:send { type = "release", x = 280, y = 280 }
    ui:click(470, 140)
    assert.is_false(seen.mouse.down)
  end)
end)
