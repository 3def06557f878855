-- Long use must not cost memory: on the device, in the driver, or in the process.
local cl = require "clune"
local Driver = require "view.driver"
local T = require "support"

local function resident_bytes()
  return tonumber(T.read_file("/proc/self/status"):match("VmRSS:%s*(%d+)")) * 1024
end

local function measure()
  local stats = cl.stats()
  return { live = stats.bytes_live, pooled = stats.bytes_pooled, allocations = stats.allocations,
           compiles = stats.compiles }, resident_bytes()
end

-- Calls `action` 1 + `count` / 10 times to warm up, and `count` times that must leave all level.
local function assert_flat(count, allowance, action)
  for step = 0, count // 10 do action(step) end
  collectgarbage()
  local before, resident_before = measure()
  for step = 1, count do action(count // 10 + step) end
  collectgarbage()
  local after, resident_after = measure()
  assert.same(before, after)
  assert.is_true(resident_after - resident_before < allowance, resident_after - resident_before)
end

describe("memory is flat", function()
  it("over 10,000 frames of dragging the Julia set's point", function()
    local ui <close> = Driver.open("julia", { size = { 96, 96 } })
    ui:send { type = "press", x = 48, y = 48 }
    local first, peak, allocations = ui.app.frames, nil, nil
    assert_flat(10000, 2 << 20, function(step)
      ui:send { type = "move", x = 10 + step % 71, y = 10 + step % 67 }
      if step == 3 then allocations = cl.stats().allocations end
      if step == 1000 then peak = cl.stats().bytes_peak end
    end)
    assert.equal(11001, ui.app.frames - first)
    assert.equal(allocations, cl.stats().allocations)
    assert.equal(peak, cl.stats().bytes_peak)
  end)

  it("over 200 reloads of a demo with a kernel and arrays of its own", function()
    local folder = T.temp_dir()
    local function write(version)
      T.write_file(folder .. "/fill.cl", "__kernel void fill(__global float *a, float v) { a[get_global_id(0)] = v; }")
      return T.write_file(folder .. "/demo.lua", ([[
        local fill, table = cl.kernel { file = "fill.cl" }, cl.empty(1 << 18)
        fill(table.size, table, 0)
        return { size = { 64, 64 }, colormap = "gray", range = { 0, 256 }, draw = function(frame)
          local level = frame:buffer("level", { 64, 64 })
          fill(level.size, level, %d + table[1])
          return level
        end } --%s]]):format(version, ("-"):rep(version)))
    end
    local ui <close> = Driver.open(write(255))
    assert_flat(200, 4 << 20, function(step)
      write(step)
      assert.is_true(ui.app:poll())
      ui:send()
      assert.equal(step, ui:pixel(5, 5)[1])
    end)
  end)

  it("while a demo drops arrays on every frame", function()
    local session = require("clune.view").session("gray_scott", { set = { speed = 4 } })
    local most = 0
    for _ = 1, 150 do
      session:step()
      most = math.max(most, cl.stats().bytes_live)
    end
    -- Kept, they would be 660 MiB.
    assert.is_true(most < 128 << 20, most)
  end)
end)
