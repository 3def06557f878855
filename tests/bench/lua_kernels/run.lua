-- Times Lua kernels beside the same in OpenCL C, checks that they agree, and prints a Markdown table.
local cl = require "clune"

local TURNS = 21
local is_gpu = cl.device().type == "gpu"
local side, bodies = is_gpu and 4096 or 1024, is_gpu and 65536 or 4096
local grid, places = cl.eval(cl.rng(1):uniform { side, side }), cl.eval(cl.rng(2):uniform { bodies, 3 })
local picture, forces, few = cl.zeros { side, side }, cl.zeros { bodies, 3 }, cl.zeros(256)

local c = cl.program [[
  kernel void julia(global float *out, int side) {
    int j = get_global_id(0), i = get_global_id(1), n = 0;
    float x = 3.0f * (j + 1) / side - 1.5f, y = 3.0f * (i + 1) / side - 1.5f;
    for (; n < 100 && x * x + y * y < 4; n++) {
      float next = x * x - y * y - 0.8f;
      y = 2 * x * y + 0.156f, x = next;
    }
    out[i * side + j] = n;
  }
  kernel void stencil(global float *out, global const float *a, int side) {
    int j = get_global_id(0), i = get_global_id(1), at = i * side + j;
    if (i > 0 && j > 0 && i < side - 1 && j < side - 1)
      out[at] = (a[at - side] + a[at + side] + a[at - 1] + a[at + 1]) / 4;
  }
  kernel void pairs(global float *out, global const float *p, int n) {
    float3 here = vload3(get_global_id(0), p), sum = 0;
    for (int k = 0; k < n; k++) {
      float3 d = vload3(k, p) - here;
      float r = 1 / sqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
      sum += d * (r * r * r);
    }
    vstore3(sum, get_global_id(0), out);
  }
  kernel void call(global float *out) { out[get_global_id(0)] = 1; }
]]

local works = {
  { "Julia", picture, function() c.julia({ side, side }, picture, side) end, { side, side }, function(i, j)
    local x, y, n = 3 * j / side - 1.5, 3 * i / side - 1.5, 0
    while n < 100 and x * x + y * y < 4 do x, y, n = x * x - y * y - 0.8, 2 * x * y + 0.156, n + 1 end
    picture[i][j] = n
  end },
  { "stencil", picture, function() c.stencil({ side, side }, picture, grid, side) end, { side, side }, function(i, j)
    if i > 1 and j > 1 and i < side and j < side then
      picture[i][j] = (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1]) / 4
    end
  end },
  { "all pairs", forces, function() c.pairs(bodies, forces, places, bodies) end, bodies, function(i)
    local here, sum = cl.vec(places[i]), cl.vec(0, 0, 0)
    for k = 1, bodies do
      local d = cl.vec(places[k]) - here
      local r = 1 / math.sqrt(d:dot(d) + 0.01)
      sum = sum + d * (r * r * r)
    end
    forces[i] = sum
  end },
  { "a queued call", few, function() c.call(256, few) end, 256, function(i) few[i] = 1 end, calls = 1000 },
}

-- The contestants take turns, so that a slow spell of the machine falls on them all.
local function time(calls, runs)
  local samples, medians = {}, {}
  for turn = 1, TURNS do
    for k, run in ipairs(runs) do
      cl.sync()
      local start = cl.now()
      for _ = 1, calls do run() end
      cl.sync()
      samples[k] = samples[k] or {}
      samples[k][turn] = (cl.now() - start) / calls * 1e6
    end
  end
  for k, own in ipairs(samples) do
    table.sort(own)
    medians[k] = own[TURNS // 2 + 1]
  end
  return table.unpack(medians)
end

local function checksum(out, run)
  out:fill(0)
  run()
  return out:abs():mean()
end

print "| Work | OpenCL C, us | Lua, checked | Lua, unchecked |\n| --- | --- | --- | --- |"
for _, work in ipairs(works) do
  local name, out, in_c, shape, f = table.unpack(work)
  local runs, wanted = { in_c }, checksum(out, in_c)
  for k, check in ipairs { true, false } do
    local options = { check = check }
    runs[k + 1] = function() cl.each(shape, f, options) end
    assert(math.abs(checksum(out, runs[k + 1]) - wanted) < 1e-3 * wanted, name .. " gives another result in Lua")
  end
  local reference, checked, unchecked = time(work.calls or 5, runs)
  print(("| %s | %.1f | %.2f x | %.2f x |"):format(name, reference, checked / reference, unchecked / reference))
end
