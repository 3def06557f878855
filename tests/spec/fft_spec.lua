-- labels: seeded
local cl = require "clune"
local T = require "support"

local function noise(shape, dtype, ctx)
  return T.numpy([[
parts = np.random.default_rng(seed).standard_normal([2] + shape)
(parts[0] + 1j * parts[1] if 'complex' in dtype else 20 * parts[0]).astype(dtype)]],
    { shape = shape, dtype = dtype, seed = T.seed }, ctx)
end

local reference = [[
axes = [a - (a > 0) for a in axes] or None
arguments = dict(s=lengths or None, axes=axes)
if name[-1] != 'n': arguments = dict(n=(lengths or [None])[0], axis=(axes or [-1])[0])
wanted = getattr(np.fft, name)(x.astype(np.result_type(x, 'float64')), norm=norm, **arguments)
assert got.shape == wanted.shape, (got.shape, wanted.shape)
assert got.dtype.kind == wanted.dtype.kind
float(np.linalg.norm((got - wanted).ravel()) / np.linalg.norm(wanted.ravel()))]]

local function check_array(name, x, options)
  options = options or {}
  local before = x:tobytes()
  local got = x[name](x, options)
  local error = T.numpy(reference, { name = name, x = x, got = got, norm = options.norm or "backward",
    axes = options.axes or { options.axis }, lengths = options.shape or { options.n } })
  local doubles = x.dtype == "float64" or x.dtype == "complex128"
  assert.equal(doubles, got.dtype == "float64" or got.dtype == "complex128")
  assert(error < (doubles and 1e-14 or 1e-6),
    ("%s of %s {%s}: relative error %g"):format(name, x.dtype, table.concat(x.shape, ", "), error))
  assert(before == x:tobytes(), name .. " changed its input")
end

local function check(name, shape, dtype, options, ctx)
  if not T.has(dtype) then dtype = dtype == "float64" and "float32" or "complex64" end
  check_array(name, noise(shape, dtype, ctx), options)
end

describe("transforms match NumPy", function()
  it("along any axis, with batches", function()
    for _, axis in ipairs { 1, 2, -1 } do check("fft", { 4, 6, 10 }, "complex64", { axis = axis }) end
    check("fftn", { 4, 6, 10 }, "complex64", { axes = { 3, 1 } })
    check("ifft", { 2, 15, 17 }, "complex128", { axis = 2 })
  end)

  it("under every norm", function()
    for _, norm in ipairs { "backward", "ortho", "forward" } do
      check("fftn", { 4, 6, 10 }, "complex64", { norm = norm })
      check("ifft", { 8 }, "complex64", { norm = norm })
    end
  end)

  it("for views, real and integer inputs, and other lengths", function()
    check_array("fft", noise({ 20, 6, 4 }, "complex64"):transpose()[{ {}, {}, { -1, 1, -2 } }])
    check_array("fft", noise({ 2, 8 }, "complex64")[2])
    check_array("fft", noise({ 8 }, "float32") * 2)
    check("fft", { 8 }, "int16")
    check("fft", { 5 }, "complex64", { n = 8 })
    check("fft", { 11 }, "complex64", { n = 8 })
    check("fftn", { 4, 9, 7 }, "complex64", { shape = { 6, 10 } })
  end)

  it("for real transforms, whose inverse ignores the imaginary parts that cannot be there", function()
    check("rfftn", { 6, 10 }, "float32")
    check("irfftn", { 6, 6 }, "complex64")
    check("rfft", { 3, 9 }, "float64")
    check("irfft", { 3, 5 }, "complex128", { n = 9 })
    check("rfft", { 4, 6, 10 }, "float32", { axis = 2 })
    check("irfftn", { 2, 3 }, "complex64", { axes = { 2, 1 }, shape = { 1, 5 } })
  end)

  it("for lengths that take several passes", function()
    check("rfft", { 2, 40000 }, "float32")
    check("irfft", { 2, 20001 }, "complex64")
  end)

  it("for length 1, primes and long odd real lengths", function()
    for _, name in ipairs { "fft", "ifft", "rfft", "irfft" } do
      check(name, { 3, 1 }, name == "rfft" and "float32" or "complex64", { n = 1 })
    end
    check("fft", { 2, 17 }, "complex64")
    check("rfft", { 4099 }, "float32")
    check("irfft", { 2050 }, "complex64", { n = 4099 })
  end)

  it("at any group limit", function()
    check("ifftn", { 128, 78 }, "complex64", nil, T.context { max_group = 64 })
    for _, limit in ipairs { 1, 3 } do
      local ctx = T.context { max_group = limit }
      check("fftn", { 62, 3, 96 }, "complex64", nil, ctx)
      check("irfft", { 2, 501 }, "complex64", nil, ctx)
      if limit == 3 then check("ifft", { 101, 2 }, "complex128", { axis = 1 }, ctx) end
    end
  end)

  it("there and back at 606 by 606", function()
    local x = noise({ 606, 606 }, "complex64")
    local error = T.numpy("float(np.linalg.norm(y - x) / np.linalg.norm(x))", { x = x, y = x:fftn():ifftn() })
    assert(error < 1e-6, error)
  end)

  -- Each length has kernels of its own. 17 met Rader's method in VkFFT 1.3, and 303 a fault of PoCL 7.
  it("at lengths to 1,100, by VkFFT's own kernels", function()
    math.randomseed(T.seed)
    local lengths = { 17, 303, math.random(2, 1100) }
    for n = 2, T.long and 1100 or 0 do lengths[n - 1] = n end
    for _, n in ipairs(lengths) do
      local x = cl.eval(noise({ n }, "complex64", T.context()))
      check_array("fft", x)
      local launches = T.counted(T.context(), function() cl.eval(x:fft()) end).launches
      assert(launches == 1 or T.odd_device or cl.device().max_group < 256, n .. " fell back")
    end
  end)

  if T.long then
    it("for random shapes", function()
      math.randomseed(T.seed)
      local lengths = { 2, 7, 13, 26, 97, 143, 1000, 1024, 2187, 4096, 4099, 8198, 15625, 65536, 100003, 1 << 20 }
      for _ = 1, 60 do
        local name = ({ "fft", "ifft", "rfft", "irfft" })[math.random(4)]
        local dtypes = name == "rfft" and { "float32", "float64" } or { "complex64", "complex128" }
        local n = math.random(3) == 1 and math.random(2, 5000) or lengths[math.random(#lengths)]
        local ctx = T.context { max_group = ({ 8, 64, 256, 4096 })[math.random(4)] }
        check(name, { math.random(3), n, math.random(2) }, dtypes[math.random(2)], { axis = 2, n = n }, ctx)
      end
    end)
  end
end)

describe("a transform", function()
  it("keeps a NaN in its own row", function()
    local x = cl.ones { 6, 10 }
    x[{ 1, 1 }] = 0 / 0
    T.assert_array(x:rfft():real()[2], { 10, 0, 0, 0, 0, 0 }, { atol = 1e-5 })
  end)

  it("is a new array, even of length 1", function()
    local x = cl.ones(1, "complex64")
    x:fft():fill(5)
    assert.same({ re = 1, im = 0 }, x[1])
  end)

  it("takes empty batches, and pads an empty axis", function()
    assert.same({ 0, 3 }, cl.zeros { 0, 4 }:rfft().shape)
    T.assert_array(cl.zeros(0):irfft { n = 2 }, { 0, 0 }, { dtype = "float32" })
  end)

  it("names what is wrong", function()
    local x = cl.zeros { 2, 4 }
    for text, call in pairs {
      ["must be real"] = function() cl.zeros(4, "complex64"):rfft() end,
      ["at least 1 point"] = function() cl.zeros(0):fft() end,
      ["{1}"] = function() cl.zeros(1):irfft() end,
      ["0-D"] = function() cl.zeros {}:fftn() end,
      ["axis"] = function() x:fft { axis = 3 } end,
      ["'n'"] = function() x:fft { n = 0 } end,
      ["ortho"] = function() x:fft { norm = "orto" } end,
      ["'axes'"] = function() x:fftn { axis = 1 } end,
      ["3 lengths for 2 axes"] = function() x:fftn { shape = { 1, 2, 3 } } end,
      ["spacing"] = function() cl.fftfreq(4, 0) end,
      ["int32"] = function() cl.fftfreq(4, "int32") end,
    } do
      T.assert_error(call, text)
    end
  end)
end)

describe("frequencies", function()
  it("are NumPy's", function()
    for _, n in ipairs { 1, 4, 5 } do
      T.assert_numpy(cl.fftfreq(n, 0.1), "np.fft.fftfreq(n, 0.1)", { n = n }, { rtol = 1e-6, dtype = "float32" })
      T.assert_numpy(cl.rfftfreq(n), "np.fft.rfftfreq(n)", { n = n }, { rtol = 1e-6, dtype = "float32" })
    end
    if T.has("float64") then T.assert_array(cl.rfftfreq(4, "float64"), { 0, 0.25, 0.5 }, { dtype = "float64" }) end
  end)

  it("shift to the centre and back", function()
    local x = noise({ 3, 5 }, "float32")
    T.assert_numpy(x:fftshift(), "np.fft.fftshift(x)", { x = x })
    T.assert_numpy(x:ifftshift(2), "np.fft.ifftshift(x, 1)", { x = x })
    T.assert_numpy(x:fftshift { axes = { 1 } }, "np.fft.fftshift(x, 0)", { x = x })
  end)
end)

describe("plans", function()
  local planned = cl.device().max_group >= 64 -- VkFFT needs that many

  it("are reused, count as memory, and go on trim", function()
    local ctx <close> = cl.open { small_arrays = false }
    local x = noise({ 2, 17 }, "complex64", ctx)
    ctx.eval(x:fft()):free()
    local again = T.counted(ctx, function() ctx.eval(x:fft()):free() end)
    assert.same({ 0, 0, 0 }, { again.compiles, again.cache_hits, again.uploads })
    collectgarbage()
    if planned then assert(T.counted(ctx, ctx.trim).bytes_live < 0) end
    check_array("fft", x)
  end)

  it("are not made for what cannot fit", function()
    local script = [[
      for _, name in ipairs { "fft", "ifft", "rfft", "irfft" } do
        for _, n in ipairs { 1 << 31, (1 << 31) - 1 } do
          for _, x in ipairs { cl.ones(2), cl.ones(1):broadcast_to(n) } do
            local done, message = pcall(function() cl.eval(x[name](x, { n = n })) end)
            assert(not done and message:find("memory"), message)
          end
        end
      end
      io.write(io.open("/proc/self/status"):read("a"):match("VmHWM:%s*(%d+) kB"))]]
    assert(tonumber(T.script(script, { env = { CLUNE_MEMORY_LIMIT = "64M" } })) < 2e6)
  end)

  it("are refused at once if only their convolution cannot fit", function()
    local ctx <close> = cl.open { memory_limit = "200M" }
    local x = ctx.ones(15485863)
    local cost = T.counted(ctx, function()
      T.assert_error(function() x:fft() end, "15485863 points", "memory_limit")
    end)
    assert.same({ 0, 0, 0 }, { cost.compiles, cost.cache_hits, cost.bytes_peak })
  end)

  it("need no more memory for their check", function()
    if not planned then return pending "needs groups of 64" end
    local ctx <close> = cl.open { memory_limit = "900K" }
    assert.equal(64, ctx.ones { 1250, 64 }:rfft()[{ 1250, 1 }].re)
  end)

  it("are checked once, and outlive the process", function()
    local script = [[
      local x = cl.frombytes(string.pack("ff", 1, 0):rep(512 * 512), "complex64", { 512, 512 })
      assert(string.unpack("f", x:fftn():tobytes()) == 512 * 512)
      io.write(cl.stats().compiles, " ", cl.stats().downloads)]]
    local options = { env = { CLUNE_CACHE_DIR = T.temp_dir() } }
    assert.matches(planned and "^[1-9]%d* 3$" or "^[1-9]%d* 1$", T.script(script, options))
    assert.equal("0 1", T.script(script, options))
  end)

  it("give way to the general path if the driver gets them wrong, and to an error after that", function()
    if not planned then return pending "needs groups of 64" end
    if not T.has_driver_layer() then return pending "needs the test layer over the driver" end
    local script = [[
      local check, x = require("support.compare").assert_array, cl.array { 0, 1.0, 0, 0, 0, 0, 0, 0 }
      print(select(2, pcall(function()
        check(x:fft()[3], { re = 0, im = -1 }, { atol = 1e-6 })
        check(x:rfft()[3], { re = 0, im = -1 }, { atol = 1e-6 })
        return "right"
      end)))]]
    assert.equal("right\n", T.script(script, T.on_device "lose=VkFFT_main"))
    assert.matches("gives wrong answers for transforms of 8 points",
      T.script(script, T.on_device "lose=VkFFT_main+fft_pass"))
  end)
end)

it("makes no bad access under Oclgrind", function()
  if not T.has_oclgrind() then return pending "needs Oclgrind" end
  local script = [[
    local x = cl.range(1, 2 * 37 * 6, "float32"):reshape { 2, 37, 6 }
    require("support.compare").assert_array(x:rfftn():irfftn(), x, { atol = 1e-2 })]]
  for _, limit in ipairs { 3, 128 } do T.oclgrind(script, { max_group = limit, flags = {} }) end
end)
