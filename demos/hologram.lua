-- Light carried through space by two FFTs; drag the distance to focus on each of three figures
local cl, view = require "clune", require "clune.view"

local n, side, wavelength = 512, 4, 532e-6 -- lengths are in millimetres

-- Any light is a sum of plane waves, and a slanted one falls behind by some phase in a millimetre.
local f = cl.fftfreq(n, side / n)
local slant = cl.hypot(f, f:reshape { n, 1 }) ^ 2
local lag = 2 * math.pi * slant / (cl.sqrt(wavelength ^ -2 - slant) + 1 / wavelength)

local function travel(spectrum, distance)
  local phase = lag * -distance
  return spectrum * cl.complex(phase:cos(), phase:sin())
end

-- What glows at x, y on each plate. The hologram has three outlines, at different depths.
local hexagon, slits, outline = 1, 2, 3
local glow = cl.map(function(shape, x, y, petals)
  if shape == hexagon then
    return math.max(math.abs(y), 0.866 * math.abs(x) + 0.5 * math.abs(y)) < 1.2 and 0.7 or 0.0
  elseif shape == slits then
    return math.abs(math.abs(x) - 0.15) < 0.03 and math.abs(y) < 1.2 and 1.8 or 0.0
  end
  local radius = 0.62 + 0.2 * math.cos(petals * math.atan(x, y))
  return math.exp(-((math.sqrt(x * x + y * y) - radius) / 0.022) ^ 2)
end)

local function spectrum_of(shape, x0, y0, petals)
  local places = cl.linspace(-side / 2, side / 2 - side / n, n)
  return cl.fftn(glow(shape, places - x0, -places:reshape { n, 1 } - y0, petals))
end

local plates = {}

function plates.hologram()
  return travel(spectrum_of(outline, -0.8, 0.65, 3), -20)
    + travel(spectrum_of(outline, 0.8, 0.65, 5), -50)
    + travel(spectrum_of(outline, 0.0, -0.8, 8), -80)
end

function plates.hexagon() return spectrum_of(hexagon, 0.0, 0.0, 0) end
function plates.slits() return spectrum_of(slits, 0.0, 0.0, 0) end

return {
  title = "Hologram", size = { 768, 768 }, extent = { -2, 2, -2, 2 },
  colormap = "magma", range = { 0, 1.1 },
  params = {
    view.slider("distance", 50, { min = 0, max = 100, step = 0.25 }),
    view.choice("plate", { "hologram", "hexagon", "slits" }),
  },
  draw = function(frame)
    local p, state = frame.params, frame.state
    if state.plate ~= p.plate then
      state.plate, state.spectrum = p.plate, cl.eval(plates[p.plate]())
    end
    return cl.ifftn(travel(state.spectrum, p.distance)):abs()
  end,
}
