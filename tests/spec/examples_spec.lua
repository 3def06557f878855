local cl = require "clune"
local T = require "support"

-- Runs an example with these arguments. Returns its results as a list, and the counters' growth.
local function run_example(name, ...)
  local globals = setmetatable({ arg = { ... }, print = function() end }, { __index = _G })
  local example = assert(loadfile(("%s/scripts/examples/%s.lua"):format(T.root, name), "t", globals))
  local results
  local counters = T.counted(cl, function() results = { example() } end)
  return results, counters
end

describe("the free surface example", function()
  it("matches the same scheme on the whole grid", function()
    local water = run_example("free_surface", 96, 30)[1]
    T.assert_numpy(water, [[
      x, y = np.meshgrid(np.linspace(-1, 1, 96), np.linspace(-1, 1, 96))
      f, u, v = (np.hypot(x - 0.4, y) < 0.25) * 1.0, -0.5 * y, 0.5 * x
      for _ in range(30):
          side = np.where(u > 0, np.roll(f, 1, 1), np.roll(f, -1, 1))
          row = np.where(v > 0, np.roll(f, 1, 0), np.roll(f, -1, 0))
          f = f + abs(u) * (side - f) + abs(v) * (row - f)
      f]], {}, { atol = 1e-3, dtype = false })
  end)

  it("downloads nothing in its steps", function()
    local _, without = run_example("free_surface", 96, 0)
    local _, with = run_example("free_surface", 96, 30)
    assert.is_true(with.launches > without.launches + 30)
    -- The one more is the count of cells, which the host knows if there were no steps.
    assert.is_true(with.downloads <= without.downloads + 1)
    assert.is_true(with.downloads <= 3)
  end)
end)

describe("the conjugate gradient example", function()
  it("finds the exact solution, with one download after the loop", function()
    local results, counters = run_example("conjugate_gradient", 72, 150)
    T.assert_numpy(results[1], "t = np.arange(1, 73) / 73; 16 * np.outer(t * (1 - t), t * (1 - t))",
      {}, { atol = 1e-4, dtype = false })
    assert.equal(1, counters.downloads)
  end)

  it("is unharmed by iterations after it has converged", function()
    local solution = run_example("conjugate_gradient", 72, 1500)[1]
    assert.near(1, solution:max(), 1e-3)
  end)
end)

describe("the option example", function()
  it("agrees with the closed form, and downloads three numbers", function()
    local paths = 2e6
    local results, counters = run_example("option_price", paths, 7)
    local price, standard_error, closed_form = table.unpack(results)
    assert.near(8.0213522, closed_form, 1e-4)
    assert.near(13.2 / math.sqrt(paths), standard_error, 1e-4)
    assert.near(8.0213522, price, 4 * standard_error)
    assert.equal(3, counters.downloads)
  end)
end)

describe("the principal components example", function()
  it("agrees with NumPy on a table with a header and a gap", function()
    local path = T.temp_dir() .. "/table.csv"
    local data = T.numpy([[
      x = np.random.default_rng(1).normal(size=(300, 3)) @ [[1, 2, 0], [0, 1, 0], [0, 0, 50] ]
      data = np.c_[x, x @ [2, -1, 0.1] + 7 + np.sin(np.arange(300))].astype('f4')
      np.savetxt(path, data, delimiter=',', header='a,b,c,y\n1,,3,4', comments='')
      data]], { path = path })
    local shares, weights = table.unpack((run_example("principal_components", path)))
    local options = { rtol = 1e-3, dtype = false }
    T.assert_numpy(shares, "np.linalg.eigvalsh(np.corrcoef(d[:, :3].T))[::-1] / 3", { d = data }, options)
    T.assert_numpy(weights, "np.linalg.lstsq(np.c_[d[:, :3], np.ones(300)], d[:, 3], rcond=None)[0]", { d = data },
      options)
  end)
end)
