-- Hot reload, and errors in the window.
local Driver = require "view.driver"
local T = require "support"

local function has(text, part) assert.matches(part, text, 1, true) end

local demo = [[
local view = require "clune.view"
local fill = cl.kernel { file = "fill.cl" }
return { size = { 600, 500 }, colormap = "gray", range = { 0, 256 },
  params = { view.slider("a", 1, { max = 100 }), view.slider("b", 2, { max = 100 }) },
  draw = function(frame)
    local calls, level = frame:buffer("calls", 1), frame:buffer("level", { 1, 1 })
    calls[1], frame.state.calls = calls[1] + 1, (frame.state.calls or 0) + 1
    fill(1, level, 0)
    return level
  end }
]]
local kernel = '#include "level.h"\n__kernel void fill(__global float *out, float more) {\n  *out = LEVEL + more;\n}\n'

-- Writes the demo's files, with any of them replaced, and opens it.
local function open(files)
  local folder = T.temp_dir()
  local texts = { ["demo.lua"] = demo, ["fill.cl"] = kernel, ["level.h"] = "#define LEVEL 100\n" }
  for name, text in pairs(files or {}) do texts[name] = text end
  for name, text in pairs(texts) do T.write_file(folder .. "/" .. name, text) end
  local ui = Driver.open(folder .. "/demo.lua")

  function ui.write(name, text)
    if text then T.write_file(folder .. "/" .. name, text) else os.remove(folder .. "/" .. name) end
    assert.is_true(ui.app:poll(), "the edit is noticed")
    ui:send()
  end
  function ui.edit(name, old, new)
    local start, finish = texts[name]:find(old, 1, true)
    texts[name] = texts[name]:sub(1, start - 1) .. new .. texts[name]:sub(finish + 1)
    ui.write(name, texts[name])
  end
  function ui.level() return ui:pixel(3, 3)[1] end
  return ui
end

describe("an edit", function()
  it("of the demo, its kernel or an include shows at once, keeping state and buffers", function()
    local ui <close> = open()
    assert.equal(100, ui.level())
    assert.is_false(ui.app:poll())
    ui.edit("demo.lua", "level, 0", "level, 5")
    assert.equal(105, ui.level())
    ui.edit("fill.cl", "+ more", "- more")
    assert.equal(95, ui.level())
    ui.edit("level.h", "100", "200")
    assert.equal(195, ui.level())
    assert.same({ 4, 4 }, { ui.app.session.state.calls, ui.app.session.buffers.calls.array[1] })
    assert.is_false(ui.app:poll())
  end)

  it("of a Lua kernel, or of a helper that it calls, shows at once", function()
    local ui <close> = open { ["demo.lua"] = "local function base() return 60 end\n"
      .. demo:gsub("fill%(1, level, 0%)", "cl.each(1, function(i) level[i][1] = base() + 1 end)") }
    assert.equal(61, ui.level())
    ui.edit("demo.lua", "base() + 1", "base() + 2")
    assert.equal(62, ui.level())
    ui.edit("demo.lua", "return 60", "return 70")
    assert.equal(72, ui.level())
  end)

  it("keeps a moved parameter, within its new ends, and lets an untouched one follow its default", function()
    local ui <close> = open()
    local params = ui.app.session.params
    ui:click(ui:widget("a"))
    ui.edit("demo.lua", '"a", 1', '"a", 7')
    ui.edit("demo.lua", '"b", 2', '"b", 8')
    assert.same({ a = 50, b = 8 }, params)
    ui.edit("demo.lua", "max = 100", "max = 20")
    ui.edit("demo.lua", 'view.slider("b", 8, { max = 100 })', 'view.toggle("b"), view.button("c")')
    assert.same({ a = 20, b = false, c = false }, params)
  end)

  it("that changes a parameter's kind drops a click that was aimed at the old widget", function()
    local ui <close> = open { ["demo.lua"] = demo:gsub('slider%("b", 2, { max = 100 }', 'toggle("b"') }
    local x, y = ui:widget("b")
    ui.app.window:post { type = "press", x = x, y = y }
    ui.write("demo.lua", demo)
    assert.same({ a = 1, b = 2 }, ui.app.session.params)
    assert.is_nil(ui.app.report)
  end)

  it("of a Lua module beside the demo is taken up too", function()
    local needy = "local more = require 'more' " .. demo:gsub("level, 0", "level, more")
    local ui <close> = open { ["demo.lua"] = needy, ["more.lua"] = "return 1" }
    ui.edit("more.lua", "1", "2")
    assert.equal(102, ui.level())
    package.loaded.more = nil
  end)

  it("of the size resizes the window", function()
    local ui <close> = open()
    ui.edit("demo.lua", "600, 500", "300, 200")
    assert.same({ 226, 548, 4 }, ui:screen().shape)
  end)
end)

describe("an error", function()
  local cases = {
    { "of Lua syntax", "demo.lua", "return level", "return level level", "demo.lua, line 9" },
    { "while drawing", "demo.lua", "fill(1, level, 0)", "fill(1, level.x.y, 0)", "demo.lua, line 8" },
    { "in a kernel's arguments", "demo.lua", "level, 0)", "level)", "demo.lua, line 8" },
    { "that is no string", "demo.lua", "fill(1, level, 0)", "error({})", "demo.lua, line 8" },
    { "in what draw returns", "demo.lua", "return level", "return 'level'", "demo.lua, line 5" },
    { "in a parameter", "demo.lua", '"a", 1,', '"a", -1, 0,', "demo.lua, line 4" },
    { "in the description", "demo.lua", "colormap", "colourmap", "Error in demo.lua" },
    { "in the kernel", "fill.cl", "+ more", "+ mroe", "fill.cl, line 3" },
    { "in an include", "level.h", "#define", "oops;\n#define", "level.h, line 1" },
  }
  for _, case in ipairs(cases) do
    local name, file, good, bad, place = table.unpack(case)
    it(name .. " shows its place over the last picture, until it is mended", function()
      local ui <close> = open()
      ui.edit(file, good, bad)
      has(ui:text(), place)
      if place:find("line") then has(ui:text(), bad:match("[^\n]*"):gsub("return 'level'", "draw = ")) end
      assert.is_true(ui.level() > 35 and ui.level() < 100, "the picture is dimmed, not gone")
      ui:click(ui:widget("a"))
      assert.is_falsy(ui.app.closed)
      ui.edit(file, bad, good)
      assert.not_matches("Error", ui:text())
      assert.same({ 100, 50 }, { ui.level(), ui.app.session.params.a })
    end)
  end

  it("in the first load leaves a window in which the demo can start", function()
    local ui <close> = open { ["demo.lua"] = "return nonsense(" }
    has(ui:text(), "demo.lua, line 1")
    for _, key in ipairs { "r", "s", "p", "0", ".", "tab", "tab" } do ui:key(key) end
    ui:drag(10, 10, 50, 50)
    ui:send { type = "wheel", steps = 1 }
    ui.write("demo.lua", demo)
    assert.same({ 100, { 526, 848, 4 } }, { ui.level(), ui:screen().shape })
  end)

  it("from a file that is missing ends when the file is back", function()
    local ui <close> = open()
    for name, text in pairs { ["demo.lua"] = demo, ["fill.cl"] = kernel, ["level.h"] = "#define LEVEL 100\n" } do
      ui.write(name, nil)
      has(ui:text(), "Error in")
      assert.is_false(ui.app:poll())
      ui.write(name, text)
      assert.equal(100, ui.level())
    end
  end)

  it("that a parameter causes ends when the parameter changes, and is not retried before", function()
    local ui <close> = open { ["demo.lua"] = demo:gsub("fill%(1", "assert(frame.params.a < 40, 'too far') %0")
      :gsub("size =", "animate = true, %0") }
    local x, y = ui:widget("a")
    ui:click(x, y)
    has(ui:text(), "too far")
    ui:send()
    assert.equal(2, ui.app.session.state.calls)
    ui:click(x - 60, y)
    assert.equal(100, ui.level())
  end)
end)

describe("the notice", function()
  it("counts the kernels built, and names a line that goes on running", function()
    local now = cl.now
    local ui <close> = Driver.open { draw = function(frame)
      if frame.index == 2 then
        for _ = 1, 2 do
          cl.kernel(("kernel void k(global int *a) { *a = %d; }"):format(math.random(1 << 30)))
          local until_when = now() + 0.5
          repeat until now() > until_when
        end
      end
      return cl.array { { 0.0 } }
    end }
    local window, notices = ui.app.window, {}
    ui.app.window = setmetatable({ notice = function(_, text) notices[#notices + 1] = text end }, {
      __index = function(_, name) return function(_, ...) return window[name](window, ...) end end })
    ui:key(".")
    ui.app.window = window
    assert.matches("1 built.*Still running reload_spec.lua, line %d+.*2 built", table.concat(notices, "\n"))
  end)
end)
