local cl = require "clune"
local T = require "support"

local folder = T.temp_dir()
local wav, flac = folder .. "/sound.wav", folder .. "/sound.flac"

local function riff(bits, data, length)
  local format = string.pack("<I2I2I4I4I2I2", 1, 2, 8000, 2000 * bits, bits // 4, bits)
  return "RIFF" .. string.pack("<s4", "WAVEfmt " .. string.pack("<s4", format) .. "data"
    .. string.pack("<I4", length or #data) .. data)
end

describe("a sound", function()
  it("loads as float32 frames by channels, then the rate", function()
    local codings = { [8] = "\0\128\192\96", [16] = string.pack("<i2i2i2i2", -32768, 0, 16384, -8192),
                      [24] = string.pack("<i3i3i3i3", -(1 << 23), 0, 1 << 22, -(1 << 21)) }
    for bits, data in pairs(codings) do
      local sound, rate = cl.load(T.write_file(wav, riff(bits, data)))
      T.assert_array(sound, { { -1, 0 }, { 0.5, -0.25 } })
      assert.same({ "float32", 8000 }, { sound.dtype, rate })
    end
    assert.same({ 2, 2 }, cl.load(T.write_file(wav, riff(16, codings[16], 0xffffffff))).shape)
    T.assert_error(function() cl.load(wav, { dtype = "int16" }) end, "floats from -1 to 1")
  end)

  it("saves what SciPy reads", function()
    for _, dtype in ipairs(T.dtypes { "float32", "float64", "int16", "int32" }) do
      local sound = (cl.range(1, 3 * 20001) % 1000 - 500):astype(dtype):reshape { 3, 20001 }:transpose()
      cl.save(wav, sound, { rate = 22050 })
      T.assert_numpy(sound, [[
import warnings, scipy.io.wavfile
with warnings.catch_warnings():
  warnings.simplefilter('ignore')
  rate, result = scipy.io.wavfile.read(path)
assert rate == 22050
result]], { path = wav })
    end
    cl.save(wav, cl.zeros { 0, 2 }, { rate = 1 })
    assert.same({ 0, 2 }, cl.load(wav).shape)
  end)

  it("keeps 16 or 24 bits in FLAC, clamped", function()
    cl.save(flac, cl.array({ -32768, 1, 32767 }, "int16"), { rate = 44100 })
    T.assert_array(cl.load(flac) * 32768, { { -32768 }, { 1 }, { 32767 } })
    cl.save(flac, { { -3, 0.25 }, { 0 / 0, 3 } }, { rate = 48000 })
    local sound, rate = cl.load(flac)
    T.assert_array(sound, { { -1, 0.25 }, { 0, 1 - 2 ^ -23 } })
    assert.equal(48000, rate)
  end)

  it("is refused when truncated or no sound", function()
    for _, path in ipairs { wav, flac } do
      cl.save(path, cl.range(1, 30000, "float32"):sin(), { rate = 8000 })
      local bytes = T.read_file(path)
      for _, length in ipairs { #bytes - 20, #bytes // 2 } do
        T.assert_error(function() cl.load(T.write_file(path, bytes:sub(1, length))) end, path, "truncated")
      end
      for _, junk in ipairs { "", "no sound at all, only some words" } do
        T.assert_error(function() cl.load(T.write_file(path, junk)) end, path, "cannot be read as sound")
      end
    end
  end)

  it("needs a rate, and a shape and dtype that fit", function()
    T.assert_error(function() cl.save(wav, { 0.5 }) end, "rate = 44100")
    T.assert_error(function() cl.save(flac, { 0.5 }, { rate = 1 << 20 }) end, "option 'rate'")
    T.assert_error(function() cl.save(flac, cl.zeros { 2, 9 }, { rate = 8000 }) end, "1 to 8 channels", "{2, 9}")
    T.assert_error(function() cl.save(wav, { true }, { rate = 8000 }) end, "got bool")
    T.assert_error(function() cl.save(folder .. "/a.npy", { 1 }, { rate = 8000 }) end, "option 'rate'")
  end)
end)
