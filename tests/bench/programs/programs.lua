-- Whole programs in plain array style: programs.lua plain|compiled gpu|cpu [NAME...]
-- See run.py for what it prints. programs.py has the same programs for the peers.
local cl = require "clune"

local compiled, big = arg[1] == "compiled", arg[2] == "gpu"
local all, mid, lo, hi = {}, { 2, -2 }, { 1, -3 }, { 3, -1 }
local programs, order = {}, {}

local function size(gpu, cpu) return big and gpu or cpu end

-- Values from 0 to 1 that every library can make exactly.
local function data(shape, seed)
  local n = 1
  for _, length in ipairs(shape) do n = n * length end
  local r = cl.range(0, n - 1)
  return cl.eval((((r % 10007) * (r % 9973) * 31 + r * 7919 + seed * 104729) % 10007 / 10007):reshape(shape))
end

-- `make` prepares the inputs, and returns the function to time.
local function program(name, make)
  programs[name] = make
  order[#order + 1] = name
end

program("softmax", function()
  local x = data({ size(65536, 4096), 1024 }, 1)
  return function()
    local e = cl.exp(x - x:max { axis = -1, keepdims = true })
    return e / e:sum { axis = -1, keepdims = true }
  end
end)

program("jacobi2d", function()
  local n = size(4096, 1024)
  local start = data({ n, n }, 1)
  return function()
    local a = start:copy()
    for _ = 1, 50 do
      a[{ mid, mid }] = 0.2 * (a[{ mid, mid }] + a[{ mid, lo }] + a[{ mid, hi }] + a[{ lo, mid }] + a[{ hi, mid }])
    end
    return a
  end
end)

program("heat3d", function()
  local n = size(256, 96)
  local start = data({ n, n, n }, 1)
  return function()
    local a = start:copy()
    for _ = 1, 25 do
      a[{ mid, mid, mid }] = 0.25 * a[{ mid, mid, mid }] + 0.125 * (a[{ hi, mid, mid }] + a[{ lo, mid, mid }]
        + a[{ mid, hi, mid }] + a[{ mid, lo, mid }] + a[{ mid, mid, hi }] + a[{ mid, mid, lo }])
    end
    return a
  end
end)

program("cavity", function()
  local n = size(256, 128)
  local h, dt, nu = 2 / (n - 1), 1e-4, 0.1
  local function dx(f) return (f[{ mid, hi }] - f[{ mid, lo }]) / (2 * h) end
  local function dy(f) return (f[{ hi, mid }] - f[{ lo, mid }]) / (2 * h) end
  local function around(f) return f[{ mid, hi }] + f[{ mid, lo }] + f[{ hi, mid }] + f[{ lo, mid }] end
  return function()
    local u, v, p = cl.zeros { n, n }, cl.zeros { n, n }, cl.zeros { n, n }
    for _ = 1, 10 do
      local b = (dx(u) + dy(v)) / dt - dx(u) ^ 2 - 2 * dy(u) * dx(v) - dy(v) ^ 2
      for _ = 1, 50 do
        p[{ mid, mid }] = 0.25 * (around(p) - h * h * b)
        p[{ all, -1 }] = p[{ all, -2 }]
        p[1] = p[2]
        p[{ all, 1 }] = p[{ all, 2 }]
        p[-1] = 0
      end
      local uc, vc = u[{ mid, mid }], v[{ mid, mid }]
      local un = uc + dt * (nu * (around(u) - 4 * uc) / (h * h) - uc * dx(u) - vc * dy(u) - dx(p))
      local vn = vc + dt * (nu * (around(v) - 4 * vc) / (h * h) - uc * dx(v) - vc * dy(v) - dy(p))
      u[{ mid, mid }] = un
      v[{ mid, mid }] = vn
      u[-1] = 1
    end
    return u
  end
end)

program("nbody", function()
  local n = size(8192, 1024)
  local start = data({ n, 3 }, 1)
  return function()
    local x, v = start:copy(), cl.zeros { n, 3 }
    for _ = 1, 5 do
      local d = x:expand_dims(1) - x:expand_dims(2)
      local r2 = (d * d):sum { axis = 3, keepdims = true } + 0.01
      v = v + 1e-5 * (d / (r2 * cl.sqrt(r2))):sum { axis = 2 }
      x = x + 0.01 * v
    end
    return v
  end
end)

program("mandelbrot", function()
  local n = size(2048, 512)
  local cx, cy = cl.eval(cl.meshgrid(cl.linspace(-2, 1, n), cl.linspace(-1.5, 1.5, n)))
  return function()
    local x, y, count = cl.zeros { n, n }, cl.zeros { n, n }, cl.zeros { n, n }
    for _ = 1, 100 do
      local live = (x * x + y * y):lt(4)
      x, y = cl.where(live, x * x - y * y + cx, x), cl.where(live, 2 * x * y + cy, y)
      count = count + live:astype "float32"
    end
    return count
  end
end)

program("lbm", function()
  local n = size(2048, 256)
  local ex, ey = { 0, 1, 0, -1, 0, 1, -1, -1, 1 }, { 0, 0, 1, 0, -1, 1, 1, -1, -1 }
  local function column(t) return cl.array(t, "float32"):reshape { 9, 1, 1 } end
  local cx, cy = column(ex), column(ey)
  local w = column { 4 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 36, 1 / 36, 1 / 36, 1 / 36 }
  local start = cl.eval(w * (1 + 0.1 * data({ 9, n, n }, 1)))
  return function()
    local f = start
    for _ = 1, 20 do
      local rho = f:sum { axis = 1 }
      local ux, uy = (f * cx):sum { axis = 1 } / rho, (f * cy):sum { axis = 1 } / rho
      local cu = 3 * (cx * ux + cy * uy)
      f = f + 1.2 * (rho * w * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy)) - f)
      local moved = {}
      for q = 1, 9 do moved[q] = f[q]:roll({ ey[q], ex[q] }, { 1, 2 }) end
      f = cl.stack(moved)
    end
    return f
  end
end)

program("cg", function()
  local n = size(512, 256)
  local b = data({ n, n }, 1)
  local function dot(p, q) return (p * q):sum { axis = "all" } end
  return function()
    local x, r, p = cl.zeros { n, n }, b, b
    local rr = dot(r, r)
    for _ = 1, 100 do
      local q = 4.01 * p - p:roll(1, 1) - p:roll(-1, 1) - p:roll(1, 2) - p:roll(-1, 2)
      local alpha = rr / dot(p, q)
      x, r = x + alpha * p, r - alpha * q
      local new = dot(r, r)
      p, rr = r + new / rr * p, new
    end
    return x
  end
end)

program("mlp", function()
  local m, hidden = size(1024, 128), size(1024, 256)
  local x, y = data({ m, 784 }, 1), cl.eval(data({ m, 10 }, 2) * 0.2)
  local a0, b0 = cl.eval((data({ 784, hidden }, 3) - 0.5) * 0.05, (data({ hidden, 10 }, 4) - 0.5) * 0.05)
  return function()
    local a, b = a0, b0
    for _ = 1, 20 do
      local h = cl.maximum(cl.matmul(x, a), 0)
      local z = cl.matmul(h, b)
      local e = cl.exp(z - z:max { axis = 2, keepdims = true })
      local dz = (e / e:sum { axis = 2, keepdims = true } - y) / m
      local dh = cl.where(h:gt(0), cl.matmul(dz, b:transpose()), 0)
      a, b = a - 0.01 * cl.matmul(x:transpose(), dh), b - 0.01 * cl.matmul(h:transpose(), dz)
    end
    return a
  end
end)

program("floyd", function()
  local n = size(1024, 256)
  local start = cl.eval(data({ n, n }, 1) + 0.01)
  return function()
    local d = start:copy()
    for k = 1, n do d:assign(cl.minimum(d, d[{ all, { k, k } }] + d[{ { k, k } }])) end
    return d
  end
end)

program("blur9x9", function()
  local n = size(4096, 1024)
  local image = data({ n + 8, n + 8 }, 1)
  return function()
    local out = 0
    for i = 0, 8 do
      for j = 0, 8 do
        out = out + image[{ { i + 1, i + n }, { j + 1, j + n } }] * (1 / (1 + (i - 4) ^ 2 + (j - 4) ^ 2))
      end
    end
    return out
  end
end)

program("lorenz", function()
  local start = data({ 3, 1000 }, 1)
  local function slope(x, y, z) return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z end
  return function()
    local x, y, z, h = start[1], start[2], start[3], 0.002
    for _ = 1, 500 do
      local a, b, c = slope(x, y, z)
      a, b, c = slope(x + h / 2 * a, y + h / 2 * b, z + h / 2 * c)
      x, y, z = x + h * a, y + h * b, z + h * c
    end
    return z
  end
end)

program("pagerank", function()
  local n, edges = size(1000000, 50000), size(16000000, 800000)
  local e = cl.range(0, edges - 1)
  local from, to = cl.eval((e // 16 + 1):astype "int32",
    ((e * 7919 + (e % 9973) * (e % 10007)) % n + 1):astype "int32")
  return function()
    local rank = cl.full(n, 1.0)
    for _ = 1, 10 do
      local new = cl.zeros(n)
      new:add_at(to, rank[from] / 16)
      rank = 0.15 + 0.85 * new
    end
    return rank * rank
  end
end)

program("covariance", function()
  local x = data({ size(500000, 20000), 256 }, 1)
  return function()
    local d = x - x:mean { axis = 1 }
    return cl.matmul(d:transpose(), d) / (#x - 1)
  end
end)

program("symmetrize", function()
  local n = size(8192, 2048)
  local x = data({ n, n }, 1)
  return function() return (x + x:transpose()) * 0.5 end
end)

program("warp", function()
  local n = size(4096, 1024)
  local image = data({ n * n }, 1)
  local x, y = cl.eval(cl.meshgrid(cl.linspace(0, 1, n), cl.linspace(0, 1, n)))
  return function()
    local u, v = (0.1 + 0.7 * x + 0.1 * y) * n, (0.2 - 0.1 * x + 0.7 * y) * n
    local i, j = cl.floor(v), cl.floor(u)
    local s, t, at = u - j, v - i, i:astype "int32" * n + j:astype "int32" + 1
    return (image[at] * (1 - s) + image[at + 1] * s) * (1 - t) + (image[at + n] * (1 - s) + image[at + n + 1] * s) * t
  end
end)

local function builds(stats) return stats.compiles + stats.cache_hits end

local function measure(name)
  local run, result = programs[name](), nil
  if compiled then run = cl.compile(run) end
  local function once()
    cl.sync()
    local start = cl.now()
    result = cl.eval(run())
    cl.sync()
    return cl.now() - start
  end
  local cold = cl.stats()
  local first, times = once(), {}
  once()
  once()
  local warm = cl.stats()
  for i = 1, 5 do times[i] = once() end
  table.sort(times)
  local after = cl.stats()
  print(("%s %.6f %.6f %d %d %.6g"):format(name, first, times[3], (after.launches - warm.launches) // 5,
    builds(after) - builds(cold), result:abs():mean()))
  if os.getenv "PROFILE" then
    for _, entry in ipairs(cl.profile(function() cl.eval(run()) end)) do
      io.stderr:write(("  %-16s %5d calls %9.3f ms\n"):format(entry.name, entry.calls, entry.seconds * 1e3))
    end
  end
end

for _, name in ipairs(#arg > 2 and { table.unpack(arg, 3) } or order) do
  local ok, why = pcall(measure, name)
  if not ok then io.stderr:write(name, " failed: ", tostring(why), "\n") end
  io.stdout:flush()
  collectgarbage()
  cl.trim()
end
