-- A demo in a window of SDL's dummy driver. An error closes the window, so each step is a whole visit.
local faults = require "faults"
local view = require "clune.view"

if not package.preload["clune.window"] then require("trial").skip("this build has no viewer") end
faults.setenv("SDL_VIDEODRIVER", "dummy")
faults.setenv("CLUNE_SCALE", "1")
local App, Source = require "clune.view.app", require "clune.view.source"

local events = {
  { type = "press", x = 40, y = 60 },
  { type = "move", x = 20, y = 30 },
  { type = "release", x = 20, y = 30 },
  { type = "wheel", steps = 1 },
  { type = "key_down", key = "h" },
  { type = "resize", x = 360, y = 250 },
}

-- What the window would show until the demo is mended is this program's error.
local function update(app)
  app:update()
  if app.report then error(app.report.text, 0) end
end

local function visit(demo)
  local app <close> = App.open(Source.new(demo), {})
  if app.report then error(app.report.text, 0) end
  update(app)
  for _, event in ipairs(events) do app.window:post(event) end
  update(app)
  return app.stage:snapshot(app.session), app.session.params
end

return function(cl, try)
  local field, line = try(cl.array, { { 0.0, 1 }, { 2, 4 } }), try(cl.array, { 1.0, 3, 2 })
  try(visit, {
    context = cl, size = { 80, 120 }, colormap = "gray", animate = true,
    params = { view.point("c", { 0.5, 0.5 }), view.slider("n", 0.5), view.toggle("on"), view.button("go") },
    draw = function() return field end,
  })
  local long = try(cl.range, 1, 5000, "float32")
  try(visit, { context = cl, size = { 300, 160 }, draw = function(frame)
    frame:track("first", line[{ { 1, 1 } }])
    return view.grid { view.plot { view.image(field), view.contour(field), view.arrows(field, field) },
                       view.plot { view.line(long, { label = "long" }), view.scatter(line, line) } }
  end })
  try(view.run, { context = cl, size = { 160, 100 }, panel = false, draw = function() return line end }, { frames = 1 })
end
