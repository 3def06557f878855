-- Linear algebra on the last two axes. The others are a batch.

local cl = require "clune"
---@class clune.Linalg
local linalg = require "clune.linalg"
local blocks = require "lib.blocks"
local check = require "lib.check"
local dtypes = require "lib.dtypes"
local internal = require "clune.internal"
local layout = require "lib.layout"

---@param a clune.Array
---@param square? boolean
---@return clune.Array # of floats or complex numbers
local function matrices(a, square)
  local shape = a.shape
  check.that(a.ndim >= 2 and (not square or shape[a.ndim] == shape[a.ndim - 1]), "the input",
    square and "a square matrix, or a batch of them" or "a matrix, or a batch of them", a)
  return dtypes.inexact(a)
end

---@param a clune.Array
---@return integer[]
local function batch_of(a) return layout.part(a.shape, 1, a.ndim - 2) end

---With three axes, for lib.blocks.
---@param a clune.Array
---@param batch integer[]
---@return clune.Array
local function stacked(a, batch)
  local sides = layout.part(a.shape, a.ndim - 1, a.ndim)
  return a:broadcast_to(layout.join(batch, sides)):reshape(layout.join({ layout.product(batch) },
    sides))
end

---A number for one matrix.
---@param values clune.Array
---@return any
local function one_or_each(values) return values.ndim == 0 and values:item() or values end

---@param faulty clune.Array for each element of each diagonal
---@param batch integer[]
---@param fault string
local function refuse(faulty, batch, fault)
  if internal.is_capturing() then
    return internal.require(~faulty, "linalg: a matrix is " .. fault)
  end
  if not faulty:any() then return end
  if #batch == 0 then check.fail("the matrix is %s", fault) end
  local position, place = (faulty:argmax() - 1) // faulty.shape[2], {}
  for axis = #batch, 1, -1 do
    place[axis], position = position % batch[axis] + 1, position // batch[axis]
  end
  check.fail("matrix %s of the batch is %s", #batch == 1 and place[1] or check.shape_text(place),
    fault)
end

---Does `solve` for operands of one dtype and batch, with three axes.
---@param a clune.Array
---@param b clune.Array
---@param solve fun(a: clune.Array, b: clune.Array, batch: integer[]): clune.Array
---@return clune.Array
local function solve_with(a, b, solve)
  local dtype, is_vector = cl.result_type(matrices(a, true), b), b.ndim == 1
  if is_vector then b = b:expand_dims(2) end
  if b.ndim < 2 or b.shape[b.ndim - 1] ~= a.shape[a.ndim] then
    check.fail("a right side of shape %s does not fit shape %s",
      check.shape_text((is_vector and b:squeeze(2) or b).shape),
      check.shape_text(a.shape))
  end
  local batch = cl.broadcast_shapes(batch_of(a), batch_of(b))
  local x = solve(stacked(dtypes.as(a, dtype), batch), stacked(dtypes.as(b, dtype), batch), batch)
  return x:reshape(layout.join(batch, layout.part(x.shape, 2, is_vector and 2 or 3)))
end

-- A batch of so many systems this small repays a kernel built for their size.
local LEAST_BATCH, SMALL = 1024, 8

---@param a clune.Array
---@param b clune.Array? nothing for the identity
---@param batch integer[]
---@return clune.Array
local function solve_by_lu(a, b, batch)
  local n, columns = a.shape[2], (b or a).shape[3]
  if #a >= LEAST_BATCH and math.min(n, columns) > 0 and math.max(n, columns) <= SMALL then
    local x, singular = internal.solve_small(a, b)
    refuse(singular:expand_dims(2), batch, "singular")
    return x
  end
  local factors, rows = internal.lu(a)
  local right = b and blocks.permute(b, rows)
    or rows:expand_dims(3):eq(cl.range(0, n - 1)):astype(a.dtype)
  local x = internal.solve_triangular(factors,
    internal.solve_triangular(factors, right, false, true), true, false)
  refuse(factors:diagonal():eq(0), batch, "singular")
  return x
end

---The x for which matmul(a, x) is `b`, a vector or matrices. Waits, to see that `a` is not
---singular.
---@param a clune.ArrayLike
---@param b clune.ArrayLike
---@return clune.Array
function linalg.solve(a, b) return solve_with(a, b, solve_by_lu) end

---The inverse. `solve` is faster and more exact than a product with it.
---@param a clune.ArrayLike
---@return clune.Array
function linalg.inv(a)
  a = matrices(a, true)
  return solve_by_lu(stacked(a, batch_of(a)), nil, batch_of(a)):reshape(a.shape)
end

---`solve` for the upper triangle of `a`, or with `lower` for that one.
---@param a clune.ArrayLike
---@param b clune.ArrayLike
---@param options? { lower?: boolean, unit_diagonal?: boolean }
---@return clune.Array
function linalg.solve_triangular(a, b, options)
  ---@cast options -nil
  return solve_with(a, b, function(left, right, batch)
    if not options.unit_diagonal then refuse(left:diagonal():eq(0), batch, "singular") end
    return internal.solve_triangular(left, right, not options.lower,
      options.unit_diagonal or false)
  end)
end

---The lower triangular l for which `a` is l times its conjugate transpose. Reads the lower
---triangle.
---@param a clune.ArrayLike
---@param options? { upper?: boolean }
---@return clune.Array
function linalg.cholesky(a, options)
  ---@cast options -nil
  a = matrices(a, true)
  local factors = blocks.cholesky(stacked(options.upper and blocks.adjoint(a) or a, batch_of(a)))
  refuse(factors:diagonal():isnan(), batch_of(a), "not positive definite")
  return (options.upper and blocks.adjoint(factors) or factors):reshape(a.shape)
end

---@param a clune.Array
---@return clune.Array diagonals
---@return clune.Array signs
local function pivots(a)
  local batch = batch_of(matrices(a, true))
  local factors, _, signs = internal.lu(stacked(dtypes.inexact(a), batch))
  return factors:diagonal():reshape(layout.join(batch, { a.shape[a.ndim] })), signs:reshape(batch)
end

---@param a clune.Array
---@return clune.Array signs
---@return clune.Array logarithms
---@return clune.Array products
local function determinants(a)
  local diagonals, signs = pivots(a)
  return diagonals:sign():prod(-1) * signs, diagonals:abs():log():sum(-1),
    diagonals:prod(-1) * signs
end

---The determinant: a number for one matrix.
---@param a clune.ArrayLike
---@return any
function linalg.det(a)
  local signs, logarithms, products = determinants(a)
  -- A product may leave the dtype's range on its way to a value within it.
  return one_or_each(cl.where(products:isfinite() & products:ne(0), products,
    signs * logarithms:exp()))
end

---The determinant's sign, and the logarithm of its magnitude.
---@param a clune.ArrayLike
---@return any sign
---@return any logarithm
function linalg.slogdet(a)
  local signs, logarithms = determinants(a)
  return one_or_each(signs), one_or_each(logarithms)
end

---q with orthonormal columns, and upper triangular r.
---@param a clune.ArrayLike
---@param options? { mode?: "reduced"|"complete" }
---@return clune.Array q
---@return clune.Array r
function linalg.qr(a, options)
  ---@cast options -nil
  return internal.decompose(matrices(a), "qr", options.mode == "complete")
end

---u, the singular values from the largest, and vh.
---@param a clune.ArrayLike
---@param options? { full_matrices?: boolean }
---@return clune.Array u
---@return clune.Array s
---@return clune.Array vh
function linalg.svd(a, options)
  ---@cast options -nil
  return internal.decompose(matrices(a), "svd", options.full_matrices)
end

---The singular values, from the largest.
---@param a clune.ArrayLike
---@return clune.Array
function linalg.svdvals(a) return internal.decompose(matrices(a), "svdvals") end

---A Hermitian matrix's eigenvalues from the least, and its vectors as columns. Reads the lower
---triangle.
---@param a clune.ArrayLike
---@return clune.Array values
---@return clune.Array vectors
function linalg.eigh(a) return internal.decompose(matrices(a, true), "eigh") end

---The eigenvalues of `eigh` alone.
---@param a clune.ArrayLike
---@return clune.Array
function linalg.eigvalsh(a) return internal.decompose(matrices(a, true), "eigvalsh") end

---@param a clune.Array
---@param values clune.Array
---@return boolean
local function are_real(a, values) return not dtypes.is_complex(a) and not values:imag():any() end

---Eigenvalues, and vectors as columns: real if the matrix and all its eigenvalues are. Runs on the
---host.
---@param a clune.ArrayLike
---@return clune.Array values
---@return clune.Array vectors
function linalg.eig(a)
  local values, vectors = internal.decompose(matrices(a, true), "eig")
  if are_real(a, values) then return values:real(), vectors:real() end
  return values, vectors
end

---The eigenvalues of `eig` alone.
---@param a clune.ArrayLike
---@return clune.Array
function linalg.eigvals(a)
  local values = internal.decompose(matrices(a, true), "eigvals")
  return are_real(a, values) and values:real() or values
end

---Which singular values count. NaN does, so that it spreads.
---@param a clune.Array
---@param s clune.Array
---@param ratio? number to the largest
---@return clune.Array
local function significant(a, s, ratio)
  if s.size == 0 then return s:gt(0) end
  ratio = ratio or math.max(a.shape[a.ndim], a.shape[a.ndim - 1]) * cl.finfo(s).eps
  return ~s:le(layout.slice(s, s.ndim, 1, 1) * ratio)
end

---@param a clune.Array
---@param ratio? number
---@return clune.Array left
---@return clune.Array right whose product is the pseudo-inverse
---@return clune.Array s
---@return clune.Array counts whether each of those does
local function inverse_factors(a, ratio)
  local u, s, vh = linalg.svd(a)
  local counts = significant(a, s, ratio)
  return blocks.adjoint(vh) * cl.where(counts, 1 / s, 0):expand_dims(-2), blocks.adjoint(u), s,
    counts
end

---The pseudo-inverse. Singular values up to `rtol` times the largest count as zero.
---@param a clune.ArrayLike
---@param options? { rtol?: number, rcond?: number }
---@return clune.Array
function linalg.pinv(a, options)
  ---@cast options -nil
  local left, right = inverse_factors(a, options.rtol or options.rcond)
  return left:matmul(right)
end

---The shortest x that brings matmul(a, x) nearest to `b`; the sums of the squared residuals, if `a`
---is tall and of full rank; the rank; and the singular values.
---@param a clune.ArrayLike
---@param b clune.ArrayLike
---@param options? { rcond?: number }
---@return clune.Array x
---@return clune.Array residuals
---@return any rank
---@return clune.Array s
function linalg.lstsq(a, b, options)
  ---@cast options -nil
  a = dtypes.as(a, cl.result_type(matrices(a), b))
  local m, n, columns = a.shape[a.ndim - 1], a.shape[a.ndim], b.ndim == 1 and b:expand_dims(2) or b
  if b.ndim == 0 or columns.shape[columns.ndim - 1] ~= m then
    check.fail("a right side of shape %s does not fit shape %s", check.shape_text(b.shape),
      check.shape_text(a.shape))
  end
  local left, right, s, counts = inverse_factors(a, options.rcond)
  local x, rank = left:matmul(right:matmul(columns)), counts:count_nonzero(-1)
  local residuals = cl.empty(0, s.dtype)
  if m > n and rank:eq(n):all() then residuals = (columns - a:matmul(x)):norm(-2) ^ 2 end
  return b.ndim == 1 and x:squeeze(-1) or x, residuals, one_or_each(rank), s
end

---How many singular values are above `tol`, or above `rtol` times the largest.
---@param a clune.ArrayLike
---@param options? { tol?: number, rtol?: number }
---@return any
function linalg.matrix_rank(a, options)
  ---@cast options -nil
  if a.ndim == 1 then a = a:expand_dims(1) end
  local s = linalg.svdvals(a)
  if s:isnan():any() then check.fail "a matrix that is not finite has no rank" end
  return one_or_each((options.tol and s:gt(options.tol) or significant(a, s, options.rtol))
    :count_nonzero(-1))
end

---A matrix times itself `n` times. A negative `n` takes the inverse.
---@param a clune.ArrayLike
---@param n integer
---@return clune.Array
function linalg.matrix_power(a, n)
  matrices(a, true)
  if n == 0 then return cl.eye(a.shape[a.ndim], a.dtype):broadcast_to(a.shape):copy() end
  local square, product = n < 0 and linalg.inv(a) or a, nil
  n = math.abs(n)
  while n ~= 0 do
    if n & 1 == 1 then product = product and product:matmul(square) or square:copy() end
    n = n >> 1
    if n ~= 0 then square = square:matmul(square) end
  end
  return product --[[@as clune.Array]]
end

---A matrix norm, as in NumPy: "fro" by default. It is a number for one matrix.
---@param a clune.ArrayLike
---@param options? { ord?: number|"fro"|"nuc", keepdims?: boolean }
---@return any
function linalg.matrix_norm(a, options)
  ---@cast options -nil
  a = matrices(a)
  local ord = options.ord or "fro"
  local norms
  if ord == "fro" then
    norms = a:norm { axis = { -2, -1 } }
  elseif ord == "nuc" then
    norms = linalg.svdvals(a):sum(-1)
  else
    local size = math.abs(ord --[[@as number]])
    check.that(size == 1 or size == 2 or size == math.huge, "option 'ord'",
      "'fro', 'nuc', or 1, 2 or math.huge with any sign", ord)
    local values = size == 2 and linalg.svdvals(a) or a:abs():sum(size == 1 and -2 or -1)
    norms = (values.size == 0 and cl.sum or ord == size and cl.max or cl.min)(values, -1)
  end
  return options.keepdims and norms:expand_dims(-1):expand_dims(-1) or one_or_each(norms)
end
