-- cl.linalg, by residuals and against NumPy.
local cl = require "clune"
local T = require "support"

local function random(ctx, shape, dtype, seed)
  local rng = ctx.rng(seed or 1)
  local real = rng:normal(shape)
  return ctx.eval((dtype:find "complex" and ctx.complex(real, rng:normal(shape)) or real):astype(dtype))
end

-- The largest magnitude of what `code` gives must be small beside `scale`.
local function assert_small(code, inputs, scale)
  local eps = cl.finfo(inputs.a).eps
  local worst = T.numpy("H = lambda m: m.conj().swapaxes(-1, -2)\nfloat(np.abs(" .. code .. ").max(initial=0))", inputs)
  assert(worst <= 50 * eps * (scale or 1), code .. " is " .. worst)
end

local plans = {
  cpu = { float32 = { { 1, 1 }, { 50, 4, 4 }, { 300, 300 }, { 0, 0 }, { 0, 3, 3 } },
    complex128 = { { 2, 3, 20, 20 } } },
  gpu = { float32 = { { 70, 3, 3 }, { 2, 130, 130 } }, complex64 = { { 2, 40, 40 } } },
}

for shape_name, ctx in T.kernel_shapes { small_arrays = true } do
  for _, dtype in ipairs(T.dtypes { "float32", "complex64", "complex128" }) do
    for _, shape in ipairs(plans[shape_name][dtype] or {}) do
      it(("%s kernels factorise %s of %s"):format(shape_name, dtype, table.concat(shape, " x ")), function()
        local linalg, n = ctx.linalg, shape[#shape]
        local a, b = random(ctx, shape, dtype):matrix_transpose(), random(ctx, { n, 2 }, dtype, 2)
        assert_small("(a @ x - b) / abs(x).max(initial=1)", { a = a, b = b, x = linalg.solve(a, b) }, n)
        assert_small("(a @ x - np.eye(a.shape[-1])) / abs(x).max(initial=1)", { a = a, x = linalg.inv(a) }, n)
        local sign, size = linalg.slogdet(a)
        assert_small("np.array(np.linalg.slogdet(a.astype(complex))) - [sign, size]",
          { a = a, sign = sign, size = size }, 10 * n)
        local positive = a:matmul(a:matrix_transpose():conj()) + ctx.eye(n)
        local l = linalg.cholesky(positive:tril())
        assert_small("np.triu(l, 1) + (l @ H(l) - a)", { a = positive, l = l }, n)
        assert_small("l @ x - b", { a = a, l = l, b = b, x = linalg.solve_triangular(l, b, { lower = true }) }, n)
      end)
    end
  end
end

local on_gpu = cl.device().type == "gpu" and it or pending
on_gpu("a GPU solves a system that outgrows its cache", function()
  local a, b = random(cl, { 4500, 4500 }, "float32"), random(cl, { 4500, 3 }, "float32", 2)
  local x = cl.linalg.solve(a, b)
  assert.is_true((a:matmul(x) - b):abs():max() <= 4500 * 10 * cl.finfo(a).eps * x:abs():max())
end)

describe("cl.linalg", function()
  local linalg = cl.linalg

  for _, dtype in ipairs(T.dtypes { "float32", "complex128" }) do
    it("decomposes " .. dtype, function()
      for _, shape in ipairs { { 1, 1 }, { 7, 4 }, { 2, 3, 6 }, { 3, 0 } } do
        local a = random(cl, shape, dtype)
        for _, whole in ipairs { false, true } do
          local q, r = linalg.qr(a, { mode = whole and "complete" or "reduced" })
          assert_small("np.append(q @ np.triu(r) - a, H(q) @ q - np.eye(q.shape[-1]))", { a = a, q = q, r = r })
          local u, s, vh = linalg.svd(a, { full_matrices = whole })
          assert_small("u[..., :s.shape[-1]] * s[..., None, :] @ vh[..., :s.shape[-1], :] - a",
            { a = a, u = u, s = s, vh = vh })
          assert.equal(whole and shape[#shape - 1] or s.shape[s.ndim], u.shape[u.ndim])
          T.assert_array(linalg.svdvals(a), s, { rtol = 1e-6 })
        end
        assert_small("p - np.linalg.pinv(a)", { a = a, p = linalg.pinv(a) }, 10)
      end
      local a = random(cl, { 2, 6, 6 }, dtype)
      local w, v = linalg.eig(a)
      assert_small("a @ v - v * w[:, None]", { a = a, w = w, v = v }, 5)
      T.assert_array(linalg.eigvals(a), w, { rtol = 1e-5 })
      w, v = linalg.eigh(a)
      assert_small("np.append(w - np.linalg.eigvalsh(a), H(v) @ v - np.eye(6))", { a = a, w = w, v = v }, 5)
      T.assert_array(linalg.eigvalsh(a), w, { rtol = 1e-5 })
    end)
  end

  for dtype, shapes in pairs {
    float32 = { { 5, 3 }, T.long and { 1, 1 }, T.long and { 16, 16 } }, complex64 = { { 3, 4 } },
    complex128 = T.long and { { 4, 4 } } or nil,
  } do
    it("decomposes a batch of small " .. dtype .. " matrices on the device, awkward ones too", function()
      for _, sides in pairs(T.has(dtype) and shapes or {}) do
        local m, n = table.unpack(sides or shapes[1])
        local scales = cl.ones { 40, 1, 1 }
        local unit = random(cl, { 40, m, n }, dtype):copy()
        unit[1], unit[2], unit[3] = 0, 1, cl.eye(m, n)
        unit[{ 4, {}, 1 }], unit[5] = 0, unit[5] * cl.logspace(0, -9, n)
        scales[6], scales[7] = 2.0 ^ 100, 2.0 ^ -100
        local a, q, r, u, s, vh = (unit * scales):eval(), nil, nil, nil, nil, nil
        assert.equal(0, T.counted(cl, function()
          q, r = linalg.qr(a, { mode = "complete" })
          u, s, vh = linalg.svd(a)
        end).downloads)
        local found = { a = unit, q = q, r = r / scales, u = u, s = s / scales:squeeze(3), vh = vh }
        assert_small("np.append(q @ r - a, H(q) @ q - np.eye(q.shape[-1]))", found)
        assert_small("(r - np.linalg.qr(a, 'complete')[1])[7:]", found, 20)
        assert_small("np.append(u * s[:, None] @ vh - a, s - np.linalg.svd(a, compute_uv=False))", found, 2)
        assert_small("np.append(H(u) @ u - np.eye(s.shape[1]), vh @ H(vh) - np.eye(s.shape[1]))", found)
        T.assert_array(linalg.svdvals(a), s)
        local square = { {}, { 1, math.min(m, n) }, { 1, math.min(m, n) } }
        local w, v = linalg.eigh(a[square])
        found = { a = unit[square], w = w / scales:squeeze(3), v = v }
        assert_small("np.append(w - np.linalg.eigvalsh(a), H(v) @ v - np.eye(w.shape[1]))", found, 2)
        assert_small("np.tril(v * w[:, None] @ H(v) - a, -1)", found, 2)
        T.assert_array(linalg.eigvalsh(a[square]), w)
        a[{ 9, 1, 1 }] = 0 / 0
        assert.same({ 9 }, linalg.svdvals(a):isnan():all(2):nonzero():totable())
      end
    end)

    it("solves a large batch of small " .. dtype .. " systems", function()
      if not T.has(dtype) then return pending "needs float64" end
      local a, b = random(cl, { 2, 600, 3, 3 }, dtype):copy(), random(cl, { 3, 2 }, dtype, 2)
      a[{ 1, {}, 1, 1 }] = 0
      local of_each = "abs(x).max((-1, -2), keepdims=True)"
      assert_small("(a @ x - b) / " .. of_each, { a = a, b = b, x = linalg.solve(a, b) })
      assert_small("(a @ x - np.eye(3)) / " .. of_each, { a = a, x = linalg.inv(a) })
      a[{ 2, 7, 2 }] = 0
      T.assert_error(function() linalg.inv(a) end, "matrix {2, 7}", "singular")
    end)
  end

  it("fits by least squares, of any rank", function()
    local a, b = random(cl, { 9, 3 }, "float32"), random(cl, 9, "float32", 2)
    for rank, matrix in pairs { [3] = a, [2] = a:take({ 1, 2, 1 }, 2) } do
      local x, residuals, found, s = linalg.lstsq(matrix, b)
      assert.same({ rank, rank }, { found, linalg.matrix_rank(matrix) })
      assert_small("np.hstack([x, r, rank, s]) - np.hstack(np.linalg.lstsq(a, b, 1e-6))",
        { a = matrix, b = b, x = x, r = residuals, s = s, rank = rank }, 10)
    end
  end)

  it("fits a polynomial of degree 9", function()
    if not T.has "float64" then return pending "needs float64" end
    local x = cl.linspace(-1, 2, 200, "float64")
    T.assert_numpy(cl.polyfit(x, (3 * x):sin(), 9), "np.polyfit(x, np.sin(3 * x), 9)", { x = x }, { atol = 1e-8 })
  end)

  it("gives determinants, powers and norms", function()
    local a = cl.array { { 2, 1 }, { 7, 3 } }
    assert.near(-1, linalg.det(a), 1e-5)
    assert.near(1, linalg.det(cl.array({ 1e30, 1e30, 1e-30, 1e-30 }):diag()), 1e-4)
    assert.same({ 0, 0, -math.huge }, { linalg.det { { 1, 2 }, { 2, 4 } }, linalg.slogdet { { 1, 2 }, { 2, 4 } } })
    assert.same({ { 57, 26 }, { 182, 83 } }, linalg.matrix_power(a, 3):totable())
    T.assert_array(linalg.matrix_power(a, -2), { { 16, -5 }, { -35, 11 } }, { rtol = 1e-4 })
    for python, ord in pairs { ["'fro'"] = "fro", ["'nuc'"] = "nuc", [1] = 1, [-1] = -1, [2] = 2,
      ["-np.inf"] = -math.huge } do
      assert.near(T.numpy(("np.linalg.norm(a, %s)"):format(python), { a = a }), linalg.matrix_norm(a, { ord = ord }),
        1e-5)
    end
    assert.equal("float32", linalg.eigvals(a).dtype)
  end)

  it("says which matrix is at fault", function()
    local batch = cl.eye(2):tile { 2, 3, 1, 1 }
    batch[{ 2, 1, 2, 2 }] = 0
    T.assert_error(function() linalg.inv(batch) end, "matrix {2, 1} of the batch is singular")
    T.assert_error(function() linalg.cholesky(batch[2]) end, "matrix 1 of the batch is not positive definite")
    T.assert_error(function() linalg.solve(batch[2][1], { 1, 2 }) end, "the matrix is singular")
    T.assert_error(function() linalg.solve(batch, { 1, 2, 3 }) end, "{3} does not fit")
    T.assert_error(function() linalg.det(cl.ones { 2, 3 }) end, "a square matrix")
  end)

  it("gives NaN for NaN", function()
    local a = cl.array { { 1, 0 / 0 }, { 0 / 0, 1 } }
    for _, name in ipairs { "inv", "qr", "svd", "eigh", "eig", "pinv" } do
      assert.is_true(linalg[name](a):isnan():any())
    end
  end)
end)
