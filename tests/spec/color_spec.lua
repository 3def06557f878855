local cl = require "clune"
local T = require "support"

local under_oclgrind = T.has_oclgrind() and it or pending

local nan, inf = 0 / 0, math.huge
local gray = { colormap = "gray" }

local function red(picture) return picture[{ {}, {}, 1 }]:totable() end

-- The shading that colorize documents, on the gray map.
local relief_in_numpy = [[
t = (x - x.min()) / (x.max() - x.min())
p = np.pad(t, 1, mode="edge")
k = 0.12 * min(x.shape) / 2
east, south = k * (p[1:-1, 2:] - p[1:-1, :-2]), k * (p[2:, 1:-1] - p[:-2, 1:-1])
light = (1 + (east + south) / np.sqrt(2)) / np.sqrt(1 + east**2 + south**2) - 1
base = np.minimum(np.floor(t * 256), 255)
np.where(light > 0, base + (255 - base) * light, base * (1 + 0.6 * light / (1 - 0.3 * light)))]]

for shape, ctx in T.kernel_shapes() do
  describe("colorize, shaped for a " .. shape, function()
    it("has the published colours at the ends and the middle of each map", function()
      local published = {
        viridis = { { 68, 1, 84 }, { 33, 145, 140 }, { 253, 231, 37 } },
        magma = { { 0, 0, 4 }, { 183, 55, 121 }, { 252, 253, 191 } },
        gray = { { 0, 0, 0 }, { 128, 128, 128 }, { 255, 255, 255 } },
        coolwarm = { { 59, 76, 192 }, { 221, 220, 220 }, { 180, 4, 38 } },
        rainbow = { { 48, 18, 59 }, { 164, 252, 60 }, { 122, 4, 3 } },
      }
      local ramp = ctx.array { { -1.0, 0.0, 1.0 } }
      for name, colors in pairs(published) do
        for _, color in ipairs(colors) do color[4] = 255 end
        T.assert_array(ramp:colorize { colormap = name }, { colors }, { dtype = "uint8" })
      end
      T.assert_array(ramp:colorize(), { published.viridis })
    end)

    it("spans the finite extremes, clamps infinities and leaves NaN transparent", function()
      local picture = ctx.array({ { -inf, 2, nan, 4, 6, inf } }):colorize(gray)
      assert.same({ { 0, 0, 0, 128, 255, 255 } }, red(picture))
      assert.same({ { 255, 255, 0, 255, 255, 255 } }, picture[{ {}, {}, 4 }]:totable())
      assert.same({ { 0, 128, 255 } }, red(ctx.array({ { -3e38, 0, 3e38 } }):colorize(gray)))
      assert.same({ { 0, 0 } }, red(ctx.array({ { 7.0, 7.0 } }):colorize(gray)))
      T.assert_array(ctx.array({ nan, inf, -inf }):finite_range(), { 0, 0 })
    end)

    it("spreads a list or an array of colours over the range", function()
      local ramp = ctx.array { { 0.0, 1, 2, 4 } }
      local expected = { { { 255, 0, 0, 255 }, { 127, 128, 0, 255 }, { 0, 254, 1, 255 }, { 0, 0, 255, 255 } } }
      T.assert_array(ramp:colorize { colormap = { "#ff0000", { 0, 1, 0 }, { 0, 0, 1, 0.5 } } }, expected)
      T.assert_array(ramp:colorize { colormap = ctx.array { { 2.0, 0, -1 }, { 0, 1, 0 }, { 0, 0, 1 } } }, expected)
      local bytes = ctx.array({ { 0, 0, 0 }, { 255, 255, 255 } }, "uint8")
      T.assert_array(ramp:colorize { colormap = bytes }, ramp:colorize(gray))
      assert.same({ { 51, 51, 51, 51 } }, red(ramp:colorize { colormap = { { 0.2, 0, 0 } } }))
    end)

    it("finds an extreme wherever it lies", function()
      for _, size in ipairs { 1, 7, 8, 9, 2049, 16385, 300007 } do
        for _, place in ipairs { 1, (size + 1) // 2, size } do
          local values = ctx.frombytes(string.pack("f", 5):rep(size), "float32")
          values[size + 1 - place], values[place] = -3, -3
          values[place] = 9
          T.assert_array(values:finite_range(), { values:min(), 9 })
        end
      end
    end)

    it("takes a range as numbers, backwards, or as an array", function()
      local values = ctx.array { { -1.0, 0, 1, 4, 5 } }
      assert.same({ { 0, 0, 64, 255, 255 } }, red(values:colorize { colormap = "gray", range = { 0, 4 } }))
      assert.same({ { 255, 255, 192, 0, 0 } }, red(values:colorize { colormap = "gray", range = { 4, 0 } }))
      local on_device = { colormap = "gray", range = ctx.array { 0.0, 4.0 } }
      assert.same({ { 0, 0, 64, 255, 255 } }, red(values:colorize(on_device)))
    end)

    it("shades relief as NumPy does, at every width around the vector's", function()
      for _, width in ipairs { 1, 7, 8, 9, 16, 17, 70 } do
        local x = T.numpy(("np.random.default_rng(1).random((37, %d), dtype=np.float32)"):format(width), {}, ctx)
        local picture = x:colorize { colormap = "gray", relief = true }
        T.assert_numpy(picture[{ {}, {}, 2 }]:astype("float32"), relief_in_numpy, { x = x },
          { atol = 1.5, dtype = false })
      end
    end)

    it("leaves level ground, and the rim of a hole, unshaded", function()
      local level = ctx.array { { 1.0, 1, 1 }, { 1, nan, 1 }, { 1, 1, 1 } }
      T.assert_array(level:colorize { range = { 0, 2 }, relief = 5 }, level:colorize { range = { 0, 2 } })
    end)

    it("neither waits nor downloads, and keeps no memory", function()
      local values = ctx.eval(ctx.zeros { 300, 300 } + 1)
      collectgarbage()
      local growth = T.counted(ctx, function() values:colorize({ relief = true }):free() end)
      assert.same({ 0, 0, 0 }, { growth.downloads, growth.uploads, growth.bytes_live })
    end)
  end)

  describe("draw_points, shaped for a " .. shape, function()
    local function draw(xy, options)
      options.extent = options.extent or { 0, 8, 0, 4 }
      options.shape = not options.background and (options.shape or { 4, 8 }) or nil
      return ctx.array(xy, "float32"):draw_points(options)
    end

    it("puts a point on its pixel, with y upward, and skips the unplaceable", function()
      local picture = draw({ { 1.5, 3.5 }, { 7.5, 0.5 }, { nan, 1 }, { 1, inf }, { -1e30, 2 }, { 10, 2 } },
        { size = 1, color = "#ff8000" })
      assert.same({ 255, 128, 0, 255 }, picture[{ 1, 2 }]:totable())
      assert.same({ 255, 128, 0, 255 }, picture[{ 4, 8 }]:totable())
      assert.equal(2 * 255, picture[{ {}, {}, 1 }]:sum())
    end)

    it("sees points in space through a camera, and not those behind it", function()
      local camera = { eye = { 1, 0, 5 }, right = { 1, 0, 0 }, up = { 0, 1, 0 }, forward = { 0, 0, -1 }, fov = 90 }
      local rows = ctx.array { { 9, 1.5, 0.5, 3 }, { 9, -1.5, -1.5, 1 }, { 9, 0.5, -0.5, 7 }, { 9, 1, 0, 5 } }
      local picture = rows[{ {}, { 2, 4 } }]:draw_points { camera = camera, shape = { 4, 6 }, size = 1 }
      assert.near(255, picture[{ 2, 4, 1 }], 1)
      -- The second lies twice as deep, 1.25 pixels left of the middle and 0.75 below it.
      assert.near(255 * (1 - math.sqrt(0.125)), picture[{ 3, 2, 1 }], 1)
      assert.equal(0, picture[{ { 1, 2 }, { 1, 3 }, 1 }]:max())
    end)

    it("covers the area of a disc", function()
      local picture = draw({ { 4, 2 } }, { size = 20, shape = { 32, 64 } })
      assert.near(math.pi * 100, picture[{ {}, {}, 1 }]:sum() / 255, 3)
    end)

    it("adds up light that is too faint for one step, and saturates", function()
      local crowd = {}
      for at = 1, 1000 do crowd[at] = { 2.5, 2.5 } end
      local pixel = draw(crowd, { size = 1, color = { 1, 0.0004, 0 } })[{ 2, 3 }]:totable()
      assert.equal(255, pixel[1])
      assert.near(102, pixel[2], 4)
    end)

    it("takes a colour for each point, and a background that it leaves alone", function()
      local background = ctx.full({ 4, 8, 3 }, 10, "uint8")
      local colors = ctx.array { { 1.0, 0, 0 }, { 0, 0, 0.4 } }
      local picture = draw({ { 0.5, 0.5 }, { 3.5, 0.5 } }, { size = 1, color = colors, background = background })
      assert.same({ { 255, 10, 10, 255 }, { 10, 10, 112, 255 } }, picture[{ 4, { 1, 4, 3 } }]:totable())
      assert.equal(10, background:max())
    end)
  end)
end

describe("pictures", function()
  it("are made from any real dtype and any view", function()
    for _, dtype in ipairs(T.dtypes(T.long and { "int8", "uint16", "int32", "uint64", "float64" } or { "int64" })) do
      local values = cl.array({ { 0, 1 }, { 2, 4 }, { 4, 0 } }, dtype)
      assert.same({ { 0, 128, 255 }, { 64, 255, 0 } }, red(values:transpose():colorize(gray)))
    end
    assert.same({ { 255, 0 } }, red(cl.colorize({ { true, false } }, gray)))
    assert.same({ 0, 5, 4 }, cl.zeros({ 0, 5 }):colorize().shape)
  end)

  if T.has("float64") then
    it("keep the digits and the range of float64", function()
      assert.same({ { 0, 128, 255 } }, red(cl.array({ { 1, 1 + 2 ^ -41, 1 + 2 ^ -40 } }, "float64"):colorize(gray)))
      assert.same({ { 0, 128, 255 } }, red(cl.array({ { -1e308, 0, 1e308 } }, "float64"):colorize(gray)))
    end)
  end

  it("are made from images of one to four channels", function()
    T.assert_array(cl.array({ { { 7 } } }, "uint8"):rgba(), { { { 7, 7, 7, 255 } } })
    T.assert_array(cl.array({ { { 7, 9 } } }, "uint8"):rgba(), { { { 7, 7, 7, 9 } } })
    T.assert_array(cl.array({ { { 0, 257, 65535 } } }, "uint16"):rgba(), { { { 0, 1, 255, 255 } } })
    T.assert_array(cl.rgba { { { -1, nan, 2, 0.5 } } }, { { { 0, 0, 255, 128 } } })
  end)

  it("are refused with the cause", function()
    local field, xy, extent = cl.zeros { 2, 2 }, cl.zeros { 3, 2 }, { 0, 1, 0, 1 }
    T.assert_error(function() cl.zeros(3):colorize() end, "2-D", "{3}")
    T.assert_error(function() cl.zeros({ 2, 2 }, "complex64"):colorize() end, "complex64", "abs")
    T.assert_error(function() field:colorize { colormap = "virdis" } end, "viridis")
    for cause, map in pairs {
      ["{n, 3}"] = cl.zeros { 2, 4 }, ["n above 0"] = {}, ["#rrggbb"] = { "red" }, ["0 to 1"] = { { 255, 0, 0 } },
      ["astype"] = cl.zeros({ 2, 3 }, "int32"),
    } do
      T.assert_error(function() field:colorize { colormap = map } end, cause)
    end
    T.assert_error(function() xy:draw_points { shape = { 2, 2 }, camera = { eye = { 0, 0, 1 } } } end, "'right'")
    T.assert_error(function() field:colorize { range = { 1, 1 } } end, "different")
    T.assert_error(function() field:colorize { range = { 0, 1e300 } } end, "finite float32")
    T.assert_error(function() field:colorize { range = { 0, 1, 2 } } end, "{low, high}")
    T.assert_error(function() field:colorize { range = cl.zeros(3) } end, "two values")
    T.assert_error(function() field:colorize { relief = -1 } end, "relief")
    T.assert_error(function() cl.zeros({ 2, 2, 3 }, "int32"):rgba() end, "int32", "astype")
    T.assert_error(function() cl.zeros({ 2, 2, 5 }):rgba() end, "channels")
    T.assert_error(function() xy:draw_points { extent = extent } end, "'shape'")
    T.assert_error(function() xy:draw_points { shape = { 2, 2 } } end, "'extent'")
    for cause, options in pairs {
      ["{3, 3 or 4}"] = { color = cl.zeros { 2, 3 } }, ["#rrggbb"] = { color = "#12345g" },
      ["from 0 to 1"] = { color = { 255, 0, 0 } }, ["256"] = { size = 1e9 },
      ["different"] = { extent = { 0, 0, 0, 1 } }, ["pixels a side"] = { shape = { 0, 2 } },
    } do
      options.shape, options.extent = options.shape or { 2, 2 }, options.extent or extent
      T.assert_error(function() xy:draw_points(options) end, cause)
    end
    T.assert_error(function() cl.zeros({ 3, 3 }):draw_points { extent = extent, shape = { 2, 2 } } end, "{n, 2}")
  end)

  under_oclgrind("stay inside their arrays, at an odd group size", function()
    T.oclgrind([[
      for _, width in ipairs { 1, 9, 40 } do
        local field = cl.frombytes(string.pack("ff", 1, 2):rep(3 * width), "float32", { 6, width })
        assert(field:colorize({ relief = true }):rgba():tobytes())
      end]], { max_group = 3 })
    -- The first read of a pixel is only a guess for the exchange, so races are not looked for.
    T.oclgrind([[
      cl.draw_points({ { 0, 0.0 }, { 1, 1 }, { 0.5, 1.2 } }, { extent = { 0, 1, 0, 1 }, shape = { 5, 7 },
        size = 6, color = cl.ones { 3, 3 } }):tobytes()]], { flags = {} })
  end)
end)
