-- Videos, from --out and from the window.
local cl = require "clune"
local T = require "support"

local folder = T.temp_dir()
T.write_file(folder .. "/ramp.lua", [[
  return { size = { 33, 21 }, colormap = "gray", range = { 0, 1 }, animate = true, draw = function(frame)
    if frame.index == 100 then error("unlucky") end
    return cl.array { { frame.time } }
  end }]])

local function run(env, ...) return T.clune({ "view", "ramp.lua", ... }, { cwd = folder, env = env }) end
local function listing() return T.run({ "ls", "-A" }, { cwd = folder }).out end

-- The mean grey of each frame, and the seconds.
local function decode(name)
  local path = "file:" .. folder .. "/" .. name
  local levels = T.run { "ffmpeg", "-i", path, "-vsync", "0", "-s", "1x1", "-f", "rawvideo", "-pix_fmt", "gray", "-" }
  local length = T.run { "ffprobe", "-show_entries", "format=duration", "-of", "csv=p=0", path }
  return { levels.out:byte(1, -1) }, tonumber(length.out)
end

describe("a video", function()
  it("says that it needs ffmpeg", function()
    local result = run({ PATH = "/nowhere" }, "--out", "a.mp4")
    assert.equal(1, result.status)
    assert.matches("cannot record 'a.mp4'.*install the package ffmpeg", result.err)
    assert.equal("ramp.lua\n", listing())
  end)

  if not T.has_program("ffmpeg") then return pending("needs ffmpeg") end

  it("has every frame, at the demo's rate, under any name", function()
    for name, rate in pairs { ["-y.mp4"] = 60, ["it's \"%d\" $HOME.webm"] = 60, ["pipe:1.GIF"] = 50 } do
      local result = run(nil, "--frames", "30", "--out", name)
      assert.same({ 0, "", "" }, { result.status, result.out, result.err })
      local levels, seconds = decode(name)
      assert.equal(30, #levels)
      assert.near(30 / rate, seconds, 0.02)
      assert.near(255 * 29 / rate, levels[30], 14)
      assert(os.remove(folder .. "/" .. name))
      assert.equal("ramp.lua\n", listing())
    end
  end)

  it("leaves the old file after an error in the demo, or a failed write", function()
    T.write_file(folder .. "/a.mp4", "old")
    assert.matches("unlucky", run(nil, "--out", "a.mp4").err)
    local full = T.run({ "sh", "-c", [[mkdir bin; printf '#!/bin/sh\ntrap "" XFSZ; ulimit -f 1; exec %s "$@"' \
      "$(command -v ffmpeg)" >bin/ffmpeg; chmod +x bin/ffmpeg
      PATH=$PWD/bin:$PATH "$0" view ramp.lua --frames 50 --out a.mp4; echo $?; rm -r bin]], T.program },
        { cwd = folder })
    assert.equal("1\n", full.out)
    assert.matches("cannot record 'a.mp4'.*File too large", full.err)
    assert.same({ "old", "a.mp4\nramp.lua\n" }, { T.read_file(folder .. "/a.mp4"), listing() })
  end)

  it("is recorded by V, which shows, and follows the demo's clock through a resize", function()
    local time = tonumber(T.script([[
      cl = require "clune"
      local ui <close> = require("view.driver").open("ramp.lua", { size = { 200, 100 } })
      ui:key("v")
      assert(ui:text():find("recording"))
      local start = ui.app.session.time
      for frame = 1, 12 do
        os.execute("sleep 0.04")
        ui:send(frame == 6 and { type = "resize", x = 500, y = 300 } or nil)
      end
      print(ui.app.session.time - start)]], { cwd = folder }))
    local levels, seconds = decode("ramp-001.mp4")
    assert.near(time, seconds, 0.25)
    assert.is_true(seconds >= 0.48 and levels[#levels] > levels[1] and cl.array(levels):max() < 255)
  end)
end)
