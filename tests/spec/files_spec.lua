local cl = require "clune"
local T = require "support"

local folder = T.temp_dir()
local npy = folder .. "/array.npy"

local function npy_bytes(dictionary, data)
  return "\x93NUMPY\1\0" .. string.pack("<s2", dictionary .. "\n") .. (data or "")
end

local function header(descr, shape)
  return ("{'descr': %s, 'fortran_order': False, 'shape': %s, }"):format(descr, shape)
end

local function refuse(name, bytes, ...)
  local path, texts = T.write_file(folder .. "/" .. name, bytes), { ... }
  local growth = T.counted(cl, function()
    T.assert_error(function() cl.load(path) end, name, table.unpack(texts))
  end)
  assert.same({ 0, 0 }, { growth.allocations, growth.uploads })
end

describe(".npy", function()
  local sample = "x = (np.arange(24).reshape(2, 3, 4) * (1.5 - 2j if 'complex' in dtype else 5)).astype(dtype)\n"

  it("loads every dtype, version and byte order", function()
    for i, dtype in ipairs(T.dtypes()) do
      for _, order in ipairs { "<", ">" } do
        local expected = T.numpy(sample .. [[
with open(path, 'wb') as file: np.lib.format.write_array(file, x.astype(x.dtype.newbyteorder(order)), (version, 0))
x]], { dtype = dtype, path = npy, order = order, version = i % 3 + 1 })
        T.assert_array(cl.load(npy), expected)
      end
    end
  end)

  it("is loaded by NumPy, in every dtype and shape", function()
    for _, dtype in ipairs(T.dtypes()) do
      local array = T.numpy(sample .. "x", { dtype = dtype })
      cl.save(npy, array)
      T.assert_numpy(array, "np.load(path)", { path = npy })
    end
    local grid = cl.range(1, 12):reshape { 3, 4 }
    for _, array in ipairs { cl.array { 1, 2, 3 }, cl.full({}, 2.5), cl.zeros { 0, 3 }, grid:transpose(), grid[2],
      grid + 1, cl.ones { 1, 1, 1, 1, 1, 1, 1, 2 } } do
      cl.save(npy, array)
      T.assert_numpy(array, "np.load(path)", { path = npy })
      T.assert_array(cl.load(npy), array)
    end
  end)

  it("keeps the bytes of the first release", function()
    local bytes = npy_bytes(header("'<i2'", "(3,)") .. (" "):rep(60), "\1\0\2\0\3\0")
    cl.save(npy, cl.array({ 1, 2, 3 }, "int16"))
    assert.equal(bytes, T.read_file(npy))
  end)

  it("loads Fortran order, large arrays and conversions, piece by piece", function()
    for _, case in ipairs { { "(2, 3, 4)", "F" }, { "(2, 2100003)", "C" }, { "(1500, 1501)", "F" } } do
      local make = ("(np.arange(np.prod(%s)) %% 30011).astype('int16').reshape(%s)"):format(case[1], case[1])
      T.numpy("np.save(path, np.asarray(" .. make .. ", order=order)); 0", { path = npy, order = case[2] })
      T.assert_numpy(cl.load(npy), make)
      local converted = cl.load(npy, { dtype = "float32" })
      cl.save(npy, converted:flip())
      T.assert_numpy(converted, "np.flip(np.load(path))", { path = npy })
      T.assert_numpy(converted, make .. ".astype('float32')")
    end
  end)

  it("widens float16, and narrows float64 without the device's help", function()
    T.numpy("np.save(path, np.arange(65536, dtype='u2').view('f2')); 0", { path = npy })
    T.assert_numpy(cl.load(npy), "np.load(path).astype('float32')", { path = npy })
    T.numpy("np.save(path, [0.1, 1e300]); 0", { path = npy })
    T.assert_array(cl.load(npy, { dtype = "float32" }), { 0.1, math.huge }, { dtype = "float32" })
    if not T.has("float64") then T.assert_error(function() cl.load(npy) end, 'dtype = "float32"') end
  end)

  it("takes headers as other writers spell them", function()
    T.write_file(npy, npy_bytes('{"shape":(2L,1L),"fortran_order":False,"descr":"|b1"}', "\0\7extra"))
    assert.equal("\0\1", cl.load(npy):tobytes())
  end)

  it("refuses other dtypes by name", function()
    for text, value in pairs { pickled = "np.array([{}], object)", structured = "np.zeros(2, [('a', 'f4')])",
      strings = "np.array(['ab'])", datetime64 = "np.zeros(1, 'M8[s]')" } do
      T.numpy("np.save(path, " .. value .. "); 0", { path = npy })
      refuse("other.npy", T.read_file(npy), text)
    end
  end)

  it("refuses a short or damaged file before taking memory", function()
    local whole = npy_bytes(header("'<f4'", "(2,)"), ("\0"):rep(8))
    for length = 0, #whole - 1 do refuse("short.npy", whole:sub(1, length), "truncated") end
    refuse("huge.npy", npy_bytes(header("'<f4'", "(100000, 100000)")), "promises 40000000000 bytes", "holds 0")
    refuse("huge.npy", npy_bytes(header("'<f4'", "(4294967296, 4294967296)")), "promises more")
    refuse("bad.npy", npy_bytes(header("'<f4'", "(-1,)")), "a size in 'shape'")
    refuse("bad.npy", npy_bytes(header("'<f4'", "(1,1,1,1,1,1,1,1,1)"), "1234"), "8 axes")
    refuse("bad.npy", npy_bytes("{'descr': '<f4'}"), "no 'fortran_order'")
    refuse("bad.npy", whole:gsub("\1", "\4", 1), "version 4.0")
    refuse("bad.npy", "1,2,3\n", "not a .npy file")
    refuse("bad.npy", "PK\3\4", ".npz")
  end)
end)

describe("an image", function()
  local function picture(channels, dtype)
    return T.numpy("np.random.default_rng(1).integers(0, np.iinfo(dtype).max, [37, 201, n], dtype).squeeze()",
      { n = channels, dtype = dtype or "uint8" })
  end

  local function round_trip(extension, array)
    cl.save(folder .. "/image." .. extension, array)
    return cl.load(folder .. "/image." .. extension)
  end

  it("comes back from the lossless formats", function()
    local formats = { PNG = { 1, 2, 3, 4 }, tga = { 1, 3, 4 }, bmp = { 3, 4 }, pgm = { 1 }, ppm = { 3 } }
    for extension, counts in pairs(formats) do
      for _, channels in ipairs(counts) do
        for _, dtype in ipairs { "uint8", extension:match("^[Pp]") and "uint16" } do
          local array = picture(channels, dtype)
          T.assert_array(round_trip(extension, array), array)
        end
      end
    end
  end)

  it("comes back nearly from JPEG", function()
    local ramp = T.numpy("np.add.outer(np.arange(64 * 48).reshape(64, 48) // 20, [0, 30, 60]).astype('uint8')")
    T.assert_array(round_trip("jpeg", ramp), ramp, { atol = 4 })
  end)

  it("has its top row first, and its 16-bit samples in order", function()
    T.assert_array(cl.load(T.write_file(folder .. "/a.pgm", "P5 1 2 65535\n\1\2\3\4")), { { 0x102 }, { 0x304 } })
    cl.save(folder .. "/a.png", cl.array({ { 0x102 }, { 0x304 } }, "uint16"))
    local rows = T.numpy([[
import zlib
data = open(path, 'rb').read()
list(zlib.decompress(data[data.index(b'IDAT') + 4:-16]))]], { path = folder .. "/a.png" })
    assert.same({ 2, 1, 2, 2, 2, 2 }, rows) -- each row is filter 2, the difference from the row above
    T.assert_array(cl.load(folder .. "/a.png", { dtype = "float32" }), { { 258 }, { 772 } }, { dtype = "float32" })
  end)

  it("takes floats as 0 to 1, bools as black and white, and small integers as they are", function()
    T.assert_array(round_trip("png", cl.array { { -1, 0, 0.5, 1, 2, 0 / 0, math.huge } }),
      { { 0, 0, 128, 255, 255, 0, 255 } }, { dtype = "uint8" })
    T.assert_array(round_trip("png", { { true, false } }), { { 255, 0 } })
    T.assert_array(round_trip("png", { { 7, 255 } }), { { 7, 255 } })
  end)

  it("refuses what its format cannot hold", function()
    for text, case in pairs { ["0 to 255, got 256"] = { "png", { { 256 } } }, ["{3}"] = { "png", { 1, 2, 3 } },
      ["{1, 1, 5}"] = { "png", cl.zeros { 1, 1, 5 } }, ["{0, 2}"] = { "bmp", cl.zeros { 0, 2 } },
      ["uint16"] = { "jpg", cl.zeros({ 1, 1 }, "uint16") }, ["65535"] = { "tga", cl.zeros { 1, 65536 } },
      ["complex64"] = { "png", cl.zeros({ 1, 1 }, "complex64") }, ["channel"] = { "ppm", { { 1 } } } } do
      T.assert_error(function() round_trip(case[1], case[2]) end, text)
    end
  end)

  it("is refused when cut short or damaged", function()
    for _, extension in ipairs { "png", "jpg", "bmp", "tga", "ppm" } do
      round_trip(extension, picture(3))
      local whole = T.read_file(folder .. "/image." .. extension)
      for _, length in ipairs { 0, 5, 20, 200, #whole // 2, #whole - 10, #whole - 2 } do
        refuse("cut." .. extension, whole:sub(1, length), length >= 200 and extension ~= "jpg" and "truncated" or nil)
      end
    end
    local png = T.read_file(folder .. "/image.png")
    refuse("flipped.png", png:sub(1, 999) .. string.char(png:byte(1000) ~ 1) .. png:sub(1001), "damaged")
    refuse("text.png", "not a picture", "cannot be read")
  end)

  it("is refused by name in plain-text Netpbm", function()
    refuse("plain.ppm", "P3 1 1 255\n1 2 3\n", "plain-text", "P3")
  end)

  it("is refused when its header promises more than it holds", function()
    refuse("big.pgm", "P5 30000 30000 255\n" .. ("x"):rep(100), "promises 30000 by 30000")
    round_trip("bmp", picture(3))
    local bmp = T.read_file(folder .. "/image.bmp")
    refuse("big.bmp", bmp:sub(1, 18) .. string.pack("<i4i4", 20000, 20000) .. bmp:sub(27), "promises 20000 by 20000")
    round_trip("jpg", picture(3))
    local jpeg = T.read_file(folder .. "/image.jpg")
    local first, last = jpeg:find(string.pack(">I2I2", 37, 201), 1, true)
    jpeg = jpeg:sub(1, first - 1) .. string.pack(">I2I2", 20000, 20000) .. jpeg:sub(last + 1)
    refuse("big.jpg", jpeg, "promises 20000 by 20000")
  end)
end)

describe("saving and loading", function()
  it("name a missing file, an unknown extension and a misplaced option", function()
    for _, name in ipairs { "none.npy", "none.csv", "none.png" } do
      T.assert_error(function() cl.load(folder .. "/" .. name, { dtype = "float32" }) end, name, "No such file")
      T.assert_error(function() cl.save(folder .. "/none/" .. name, { { 1 } }) end, name, "No such file")
    end
    T.assert_error(function() cl.load("table.xlsx") end, "table.xlsx", ".npy, .csv")
    T.assert_error(function() cl.load(npy, { skip = 1 }) end, "'skip'", "tables")
    T.assert_error(function() cl.save(npy, { 1 }, { header = { "x" } }) end, "'header'", "tables")
    T.assert_error(function() cl.save(cl.zeros(1), npy) end, "the path")
  end)

  it("follow links, also to a file that is yet to be made", function()
    local place = T.temp_dir()
    T.run({ "sh", "-c", 'mkdir in; ln -s "$PWD/in/b" a.csv; ln -s ../c.csv in/b; ln -s loop.csv loop.csv' },
      { cwd = place })
    for value = 1, 2 do
      cl.save(place .. "/a.csv", { value })
      assert.equal(value .. "\n", T.read_file(place .. "/c.csv"))
    end
    T.assert_error(function() cl.save(place .. "/loop.csv", { 1 }) end, "loop.csv", "symbolic links")
  end)

  it("refuse to replace a read-only file", function()
    local path = T.write_file(T.temp_dir() .. "/kept.csv", "old")
    T.run { "chmod", "444", path }
    local words = { T.program, "-e", ("cl.save(%q, { 1 })"):format(path) }
    local as_root <close> = io.open(path, "a")
    if as_root then
      words = { "setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", table.unpack(words) }
      if T.run { words[1], words[2], words[3], "true" }.status ~= 0 then return pending "root may write to any file" end
    end
    assert.matches("cannot write .*kept.csv.*Permission denied", T.run(words).err)
    assert.equal("old", T.read_file(path))
  end)

  it("ignore the locale, as transforms and defines do, and leave it alone", function()
    local env = T.comma_locale()
    if not env then return pending "localedef cannot build de_DE" end
    assert.equal("0.5,7.888609052210118e-31\n0,5\n", T.script([[
      local check, numbers = require("support.compare").assert_array, cl.array { { 0.5, 2.0 ^ -100 } }
      assert(os.setlocale "")
      cl.save("a.csv", numbers)
      check(cl.load("a.csv", { dtype = "float32" }), numbers)
      check(cl.array { 0, 1, 0, 0, 0, 0 }:fft():real(), { 1, 0.5, -0.5, -1, -0.5, 0.5 }, { atol = 1e-6 })
      local cell, source = cl.zeros(1), "kernel void set(global float *a) { *a = HALF; }"
      cl.kernel { source = source, defines = { HALF = 0.5 } }(1, cell)
      check(cell, { 0.5 })
      io.write(io.open("a.csv"):read("a"), tostring(0.5), "\n")]], { env = env, cwd = T.temp_dir() }))
  end)

  it("leave the old file, and nothing else, when the disk fills", function()
    local place = T.temp_dir()
    local script = T.write_file(T.temp_dir() .. "/save.lua", [[
      local noise = {}
      for i = 1, 1 << 18 do noise[i] = string.pack("j", math.random(0)) end
      local array = cl.frombytes(table.concat(noise), "uint8", { 1024, 2048 })
      for _, name in ipairs(arg) do print(select(2, pcall(cl.save, name, array))) end]])
    local names = { "a.csv", "a.jpg", "a.npy", "a.png" }
    for _, name in ipairs(names) do T.write_file(place .. "/" .. name, "old") end
    local limited = "trap '' XFSZ; ulimit -f 512; exec \"$@\""
    local result = T.run({ "sh", "-c", limited, "sh", T.program, script, table.unpack(names) }, { cwd = place })
    assert.equal(#names, select(2, result.out:gsub("cannot write [^\n]*File too large", "")), result.out .. result.err)
    for _, name in ipairs(names) do assert.equal("old", T.read_file(place .. "/" .. name)) end
    assert.equal(table.concat(names, "\n") .. "\n", T.run({ "ls", "-A", place }).out)
  end)
end)

describe("a BMP", function()
  it("may have a gap before its pixels", function()
    local masks = string.pack("<I4I4I4", 0xff0000, 0xff00, 0xff)
    for size, gap in pairs { [124] = masks, [108] = "odd" } do
      local head = string.pack("<I4i4i4I2I2I4", size, 2, 1, 1, 32, 3) .. ("\0"):rep(20) .. masks .. "\0\0\0\255"
      head = head .. ("\0"):rep(size - #head) .. gap
      local bytes = "BM" .. string.pack("<I4I4I4", 22 + #head, 0, 14 + #head) .. head .. "\3\2\1\4\7\6\5\8"
      T.assert_array(cl.load(T.write_file(folder .. "/gap.bmp", bytes)), { { { 1, 2, 3, 4 }, { 5, 6, 7, 8 } } })
    end
  end)
end)

describe("a save that is killed", function()
  it("leaves the old file and no other", function()
    local place = T.temp_dir()
    T.write_file(place .. "/big.csv", "old")
    local result = T.run({ "sh", "-c", [[
      "$0" -e 'local cl = require "clune"; cl.save("big.csv", cl.array{0.1}:broadcast_to{1 << 30, 64})' &
      until ls -l /proc/$!/fd | grep -qF "$PWD/"; do kill -0 $! || exit 1; sleep 0.05; done
      kill -INT $!; wait $!; echo $?; ls -A]], T.program }, { cwd = place })
    assert.equal("130\nbig.csv\n", result.out)
    assert.equal("old", T.read_file(place .. "/big.csv"))
  end)
end)
