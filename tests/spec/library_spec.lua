-- The functions of bindings/lib against NumPy and SciPy, from one table of cases.
local cl = require "clune"
local T = require "support"

local PRELUDE = "import scipy.linalg as sl, scipy.ndimage as nd, scipy.signal as sg, scipy.special as sp\n"

local function inputs_in(ctx)
  local rng = ctx.rng(3)
  local function normal(shape) return ctx.eval(rng:normal(shape)) end
  local gaps = normal { 4, 5 }
  gaps[2] = 0 / 0
  gaps[{ 3, 4 }] = 0 / 0
  return {
    v = normal(7), w = normal(7), m = normal { 4, 5 }, t = normal { 3, 4, 5 }:flip(3), k = normal { 3, 2 },
    z = ctx.complex(normal { 4, 5 }, normal { 4, 5 }), gaps = gaps, none = ctx.zeros { 0, 3 }, one = ctx.array(2.5),
    i = ctx.array { 3, 1, 4, 1, 2, 4, 4 }, x = ctx.array { 0, 0.5, 2, 2.5, 4, 7, 7.5 },
    long = normal(70001), image = normal { 150, 170 },
  }
end

-- Lua, and then Python. Each may give several values.
local cases = {
  { "m:full_like(2), m:empty_like():fill(1)", "np.full_like(m, 2), np.ones_like(m)" },
  { "cl.logspace(0, 2, 5), cl.logspace(1, 3, 3, {base = 2})", "np.logspace(0, 2, 5), np.logspace(1, 3, 3, base=2)" },
  { "cl.indices{2, 3}, cl.eye(2, 3), cl.eye(2, 1, 'int8')", "np.indices((2, 3)) + 1, np.eye(2, 3), np.eye(2, 1)" },
  { "m:diag(1), v:diag(-2), t:tril(), gaps:triu(1)", "np.diag(m, 1), np.diag(v, -2), np.tril(t), np.triu(gaps, 1)" },
  { "cl.meshgrid(v, i, k[1])", "np.meshgrid(v, i, k[0])" },
  { "cl.meshgrid(v, k[1], {indexing = 'ij'})", "np.meshgrid(v, k[0], indexing='ij')" },
  { "t:moveaxis(1, -1), t:swapaxes(1, 2), t:matrix_transpose()",
    "np.moveaxis(t, 0, -1), t.swapaxes(0, 1), t.swapaxes(1, 2)" },
  { "v:tile(2), m:tile{2, 1, 3}, none:tile(2), one:tile(0)",
    "np.tile(v, 2), np.tile(m, (2, 1, 3)), np.tile(none, 2), np.tile(one, 0)" },
  { "m:repeat_elements(2), m:repeat_elements({1, 0, 3, 2}, 1)", "m.repeat(2), m.repeat([1, 0, 3, 2], 0)" },
  { "unpack(m:split(2))", "np.split(m, 2)" },
  { "unpack(m:split({3, 3, 9}, {axis = 2}))", "np.split(m, [2, 2, 8], 1)" },
  { "unpack(k:unstack(2))", "list(k.T)" },
  { "t:diagonal(), m:diagonal(-1), t:diagonal{axes = {1, 3}}",
    "t.diagonal(0, 1, 2), m.diagonal(-1), t.diagonal(0, 0, 2)" },
  { "cl.broadcast_arrays(v, k:reshape{6, 1}, 2)", "np.broadcast_arrays(v, k.reshape(6, 1), 2)" },
  { "m:windows(2, {axis = 1, step = 2}), long:windows(5):sum(2)",
    "f = np.lib.stride_tricks.sliding_window_view\nf(m, 2, 0)[::2], f(long, 5).sum(1)" },
  { "m[{i, -i}], t[{{}, i, i:reshape{7, 1}}], t[{i:minimum(3), {2, 3}, i}], t[{2, i, i}]",
    "j = i - 1\nm[j, -i], t[:, j, j.reshape(7, 1)], t[j.clip(0, 2), 1:3, j], t[1, j, j]" },
  { "(function(a) a[{i, i}] = i return a end)(m:transpose():copy():transpose())",
    "m = m.copy(); m[i - 1, i - 1] = i\nm," },
  { "m:take_along_axis(m:argsort()), m:copy():put_along_axis(m:argmax{axis = 1, keepdims = true}, 0, 1)",
    "np.sort(m), np.where(m == m.max(0), 0, m)" },
  { "v:take({-3, 0, 9}, {mode = 'clip'}), v:take({-3, 0, 9}, {mode = 'wrap'})",
    "v.take([-4, -1, 8], mode='clip'), v.take([-4, -1, 8], mode='wrap')" },
  { "m:copy():add_at(i, v, {axis = 2}), w:copy():min_at(i, v), w:copy():max_at(i, v)",
    "a, b, c = m.copy(), w.copy(), w.copy()\nnp.add.at(a, (slice(None), i - 1), v)\n"
      .. "np.minimum.at(b, i - 1, v); np.maximum.at(c, i - 1, v)\na, b, c" },
  { "cl.zeros(9):max_at(long:abs():astype 'int32' + 1, long)",
    "a = np.zeros(9); np.maximum.at(a, abs(long).astype(int), long)\na," },
  { "(gaps / m:floor():abs()):nan_to_num{posinf = 9}, gaps:isclose(gaps + 1e-7, {equal_nan = true}), i:isclose(4), "
      .. "v:nextafter(0):eq(v)",
    "np.nan_to_num(gaps / abs(np.floor(m)), posinf=9), np.isclose(gaps, gaps + 1e-7, equal_nan=True), i == 4, v != v" },
  { "v:median(), t:median{axis = {1, 3}}, gaps:median(2), i:median(), none:median(1), one:median(), long:median()",
    "[np.median(*a) for a in [(v,), (t, (0, 2)), (gaps, 1), (i,), (none, 0), (one,), (long,)]]" },
  { "m:quantile(0.3, {axis = 1, keepdims = true}), long:quantile{0, 0.011, 1}, image:quantile({0.25, 0.75}, 2)",
    "np.quantile(m, 0.3, 0, keepdims=True), np.quantile(long, [0, 0.011, 1]), np.quantile(image, [0.25, 0.75], 1)" },
  { "long:topk(50)", "j = np.argsort(-long, kind='stable')[:50]\nlong[j], j + 1" },
  { "m:topk(2, {axis = 1, smallest = true})", "np.sort(m, 0)[:2], np.argsort(m, 0)[:2] + 1" },
  { "gaps:nansum(), gaps:nanmean(2), gaps:nanvar{axis = 1, ddof = 1}, gaps:nanstd(), gaps:nanmin(2), gaps:nanmax(), "
      .. "i:nanmean()",
    "np.nansum(gaps), np.nanmean(gaps, 1), np.nanvar(gaps, 0, ddof=1), np.nanstd(gaps), np.nanmin(gaps, 1), "
      .. "np.nanmax(gaps), i.mean()" },
  { "m:cov(), m:cov{rowvar = false, ddof = 0}, v:cov(w), v:cov(), z:cov(), m:corrcoef()",
    "np.cov(m), np.cov(m.T, ddof=0), np.cov(v, w), np.cov(v), np.cov(z), np.corrcoef(m)" },
  { "(m * 500):logsumexp(2), v:logsumexp(), (v - math.huge):logsumexp(), (m * 50):softmax(1), m:softmax()",
    "sp.logsumexp(m * 500, 1), sp.logsumexp(v), -np.inf, sp.softmax(m * 50, 0), sp.softmax(m)" },
  { "i:bincount(), i:bincount{weights = v, minlength = 6}, i:isin{4, 3, 9}, gaps:isin(gaps[3]), i:isin(none)",
    "np.bincount(i - 1), np.bincount(i - 1, v, 6), np.isin(i, [4, 3]), np.isin(gaps, gaps[2]), i < 0" },
  { "v:histogram{bins = 3, weights = w}", "np.histogram(v, 3, weights=w)" },
  { "v:histogram2d(w, {bins = {2, 3}, range = {{-1, 1}, {-2, 2}}})",
    "np.histogram2d(v, w, (2, 3), ((-1, 1), (-2, 2)))" },
  { "i:unique{inverse = true}", "u, j, c = np.unique(i, return_inverse=True, return_counts=True)\nu, c, j + 1" },
  { "v:norm{ord = 1}, m:norm{ord = math.huge, axis = 2}, i:norm{ord = 0}, z:norm{ord = 3, axis = 1}",
    "f = np.linalg.norm\nf(v, 1), f(m, np.inf, 1), f(i, 0), f(z, 3, 0)" },
  { "m:diff(), m:diff{axis = 1, n = 2}, i:diff{prepend = 0}, i:gt(2):diff(), v:diff{n = 9}",
    "np.diff(m), np.diff(m, 2, 0), np.diff(i, prepend=0), np.diff(i > 2), np.diff(v, 9)" },
  { "m:gradient(0.5)", "np.gradient(m, 0.5)" },
  { "v:gradient(x), t:gradient{axis = 2}, k:gradient{axis = 2}",
    "np.gradient(v, x), np.gradient(t, axis=1), np.gradient(k, axis=1)" },
  { "v:trapezoid(), v:trapezoid(x), m:trapezoid{axis = 1, dx = 2}, m:trapezoid(2)",
    "from scipy.integrate import trapezoid as f\nf(v), f(v, x), f(m, dx=2, axis=0), f(m)" },
  { "cl.interp(gaps * 5, x, v), cl.interp(3, x, v), cl.interp({-1, 0, 7.5, 9}, x, i, {left = -5, right = 5})",
    "np.interp(gaps * 5, x, v), np.interp(3, x, v), np.interp([-1, 0, 7.5, 9], x, i, -5, 5)" },
  { "cl.polyval(v, m), cl.polyval({1, 2, 3}, 2), cl.polyfit(x, v, 2)", "np.polyval(v, m), 11, np.polyfit(x, v, 2)" },
  { "v:convolve{1, 2, 3, 4}, m:convolve(k, {size = 'full'}), m:correlate(k, {size = 'valid'}), t:correlate(k), "
      .. "z:correlate(z[{{1, 2}}])",
    "sg.convolve(v, [1, 2, 3, 4], 'same'), sg.convolve(m, k), sg.correlate(m, k, 'valid'), "
      .. "sg.correlate(t, k[None], 'same'), "
      .. "sg.correlate(z, z[:2], 'same')" },
  { "image:correlate(m, {mode = 'wrap'}), image:correlate(v:outer(w), {mode = 'reflect'}), i:convolve{1, -1}, "
      .. "t:correlate(t, {value = 2})",
    "nd.correlate(image, m, mode='wrap'), nd.correlate(image, np.outer(v, w), mode='mirror'), "
      .. "sg.convolve(i, [1, -1], 'same'), "
      .. "nd.correlate(t, t, mode='constant', cval=2)" },
  { "image:correlate(cl.outer(long[{{1, 31}}], long[{{40, 70}}]) / 99), long:convolve(long[{{1, 9001}}] / 99)",
    "sg.correlate(image, np.outer(long[:31], long[39:70]) / 99, 'same'), sg.convolve(long, long[:9001] / 99, 'same')" },
  { "image:gaussian_filter(1.5), t:gaussian_filter({3, 0}, {axes = {2, 1}, mode = 'edge'})",
    "nd.gaussian_filter(image, 1.5), nd.gaussian_filter(t, (0, 3, 0), mode='nearest')" },
  { "m:sample{x, v + 2}, m:sample({x, v * 9}, {mode = 'wrap'}), m:sample({v * 3, 2}, "
      .. "{order = 0, mode = 'symmetric'}), t:sample{2, 1.5}",
    "f = nd.map_coordinates\nf(m, [x - 1, v + 1], order=1, mode='grid-constant'), "
      .. "f(m, [x - 1, v * 9 - 1], order=1, mode='grid-wrap'), "
      .. "f(m, [v * 3 - 1, v * 0 + 1], order=0, mode='reflect'), t[1, :2].mean(0)" },
  { "z:hfft(), m:ihfft{axis = 1, norm = 'forward'}", "np.fft.hfft(z), np.fft.ihfft(m, axis=0, norm='forward')" },
  { "v:outer(k), k:cross(k:flip(), 1), t[{{}, {}, {1, 3}}]:cross{1, 2, 3}, m:trace(1), t:trace()",
    "np.outer(v, k), np.cross(k, np.flip(k), axis=0), np.cross(t[..., :3], [1, 2, 3]), m.trace(1), t.trace(0, 1, 2)" },
  { "t:tensordot(m), t:tensordot(t, {{1, 3}, {1, 3}}), v:tensordot(k, 0)",
    "np.tensordot(t, m), np.tensordot(t, t, ([0, 2], [0, 2])), np.tensordot(v, k, 0)" },
}

for _, case in ipairs {
  { "ij,kj->ik", "m, m" }, { "ij,ij", "m, z" }, { "bij,bkj->bki", "t, t" },
    { "ii->i", "m:matmul(m:transpose())", "m @ m.T" },
  { "...j,j", "t, m[1]", "t, m[0]" }, { "ia,ijk,jk->a", "k, t, m" }, { "i,j->ji", "v, i" }, { "ba", "m" },
    { "ijk->", "t" },
  { "i...,...->i...", "t, m" }, { "ij,jk", "none, k" }, { "iji,k->jk", "t[{{}, {}, {1, 3}}], v", "t[..., :3], v" },
} do
  cases[#cases + 1] = { ("cl.einsum('%s', %s)"):format(case[1], case[2]),
    ("np.einsum('%s', %s),"):format(case[1], case[3] or case[2]) }
end

local function check(ctx, inputs, case)
  local scope = setmetatable({ cl = ctx, math = math, unpack = table.unpack }, { __index = inputs })
  local results, given = { assert(load("return " .. case[1], "=case", "t", scope))() }, {}
  for name, array in pairs(inputs) do given[name] = case[2]:find("%f[%w]" .. name .. "%f[%W]") and array or nil end
  local before, last = case[2]:match "^(.-)([^\n]*)$"
  local code = PRELUDE .. before .. "wanted = [np.asarray(value) for value in (" .. last .. ")]\n"
  assert.equal(#results, T.numpy(code .. "len(wanted)", given))
  for k, result in ipairs(results) do
    given.got = type(result) == "userdata" and result or ctx.array(result)
    T.numpy(code .. ("want = wanted[%d]\nassert got.shape == want.shape, (%d, got.shape, want.shape)\n"):format(k - 1,
      k)
      .. ("np.testing.assert_allclose(got * 1, want * 1, 2e-4, 2e-5, err_msg='result %d')"):format(k), given)
  end
end

describe("the library", function()
  local inputs = inputs_in(cl)
  for _, case in ipairs(cases) do
    it("agrees on " .. case[1], function() check(cl, inputs, case) end)
  end

  it("selects, scatters and filters in GPU-shaped kernels", function()
    local ctx = T.context { kernel_shape = "gpu", small_arrays = true }
    local own = inputs_in(ctx)
    for _, case in ipairs(cases) do
      if case[1]:find "^long:topk" or case[1]:find "^cl.zeros" or case[1]:find "^image:correlate%(m" then
        check(ctx, own, case)
      end
    end
  end)

  it("builds one kernel for Gaussians of any width", function()
    inputs.image:gaussian_filter(1):sum()
    local counts = T.counted(cl, function()
      for sigma = 2, 5 do inputs.image:gaussian_filter(sigma):sum() end
    end)
    assert.equal(0, counts.compiles + counts.cache_hits)
  end)

  it("does not wait where no size depends on the values", function()
    assert.equal(0, T.counted(cl, function()
      local long, image = inputs.long, inputs.image
      cl.eval(long:median { axis = "all" }, long:topk(3), image:nanmean(1), image:gaussian_filter(2), long:isin(image),
        image:sample { long, long }, cl.interp(long, inputs.x, inputs.v), cl.rng(1):choice(7, 9,
          { weights = inputs.x:exp() }))
    end).downloads)
    cl.sync()
  end)

  it("knows dtypes", function()
    assert.same({ 2 ^ -23, 2 ^ -1022, -128, math.maxinteger, 255 },
      { cl.finfo("complex64").eps, cl.finfo("float64").smallest_normal, cl.iinfo("int8").min, cl.iinfo("int64").max,
        cl.iinfo("uint8").max })
    assert.same({ "int16", "float32" }, { cl.result_type("int8", "uint8", 3), cl.result_type(inputs.i, 0.5) })
    local names, casts = { "bool", "int8", "uint8", "int16", "uint32", "int64", "float32", "float64", "complex64",
      "complex128" }, {}
    for k = 0, 99 do casts[k + 1] = cl.can_cast(names[k // 10 + 1], names[k % 10 + 1]) end
    assert.same(T.numpy(("n = '%s'.split(); [np.can_cast(a, b) for a in n for b in n]")
      :format(table.concat(names, " "))), casts)
  end)

  it("names the cause of bad input, at the caller's line", function()
    local v, m, i = inputs.v, inputs.m, inputs.i
    for cause, call in pairs {
      ["from 0 to 1"] = function() v:quantile(50) end,
      ["index 5 is out of range"] = function() local _ = m[{ i + 1, i }] end,
      ["does not divide into 2"] = function() v:split(2) end,
      ["start at 1; got 0"] = function() (i - 1):bincount() end,
      ["do not fit in shape"] = function() v:convolve(inputs.long, { size = "valid" }) end,
      ["has sizes 5 and 4"] = function() cl.einsum("ij,jk", m, m) end,
      ["cannot pick 9 of 7"] = function() cl.rng(1):choice(v, 9, { replace = false }) end,
      ["before the default context's first use"] = function() cl.configure { float = "float64" } end,
    } do
      T.assert_error(call, "library_spec.lua:" .. debug.getinfo(call).linedefined, cause)
    end
    T.assert_error(function() cl.rng(1):choice(7, 2, { weights = v }):sum() end, "not negative")
  end)

  it("configures the default context", function()
    local code = "print(cl.array{0.5}.dtype)"
    assert.equal("float64\n", T.clune({ "-e", "cl.configure{float = 'float64'} " .. code }).out)
    assert.equal("float64\n", T.clune({ "-e", code }, { env = { CLUNE_FLOAT = "float64" } }).out)
  end)
end)

describe("a generator", function()
  local rng = cl.rng(8)

  it("shuffles and picks", function()
    local order = rng:permutation(5000)
    assert.is_true(order:sort():equal(cl.range(1, 5000)) and order:eq(cl.range(1, 5000)):sum() < 9)
    assert.same({ 3, 7 }, rng:permutation({ { 1, 2 }, { 3, 4 } }):sum(2):sort():totable())
    T.assert_array(rng:choice(4, 100000, { weights = { 0, 1, 3, 0 } }):bincount() / 100000, { 0, 0.25, 0.75 },
      { atol = 0.01 })
    assert.same({ 10, 30 }, rng:choice({ 10, 20, 30 }, 2, { weights = { 1, 0, 5 }, replace = false }):sort():totable())
  end)

  it("draws waiting times and counts with the right moments", function()
    local times = rng:exponential(200000, { scale = 2 })
    T.assert_array(cl.array { times:mean(), times:std() }, { 2, 2 }, { rtol = 0.02 })
    local means = cl.array { 0.5, 9, 30, 1e5 }
    local counts = rng:poisson({ 100000, 4 }, { mean = means })
    T.assert_array(counts:mean(1), means, { rtol = 0.02 })
    T.assert_array(counts:var(1), means, { rtol = 0.03 })
  end)
end)
