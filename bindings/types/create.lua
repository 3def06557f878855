---@meta

---@class clune.Context
local cl = {}

---@class clune.Array
local Array = {}

---A new array of these values: int64, the default float or bool, unless a dtype is given.
---@param values clune.Operand
---@param dtype? clune.Dtype
---@return clune.Array
function cl.array(values, dtype) end

---@param shape clune.Shape
---@param dtype? clune.Dtype
---@return clune.Array
function cl.zeros(shape, dtype) end

---@param shape clune.Shape
---@param dtype? clune.Dtype
---@return clune.Array
function cl.ones(shape, dtype) end

---An array whose values are not yet set.
---@param shape clune.Shape
---@param dtype? clune.Dtype
---@return clune.Array
function cl.empty(shape, dtype) end

---@param shape clune.Shape
---@param value clune.Scalar
---@param dtype? clune.Dtype
---@return clune.Array
function cl.full(shape, value, dtype) end

---@param a clune.ArrayLike
---@param dtype? clune.Dtype
---@return clune.Array
function cl.zeros_like(a, dtype) end
Array.zeros_like = cl.zeros_like

---@param a clune.ArrayLike
---@param dtype? clune.Dtype
---@return clune.Array
function cl.ones_like(a, dtype) end
Array.ones_like = cl.ones_like

---The values that Lua's `for` takes, `last` included. The step may be left out before a dtype.
---@param first number
---@param last number
---@param step? number|clune.Dtype
---@param dtype? clune.Dtype
---@return clune.Array
function cl.range(first, last, step, dtype) end

---Evenly spaced values, both ends included.
---@param first number
---@param last number
---@param count number
---@param dtype? clune.Dtype
---@return clune.Array
function cl.linspace(first, last, count, dtype) end

---The identity matrix.
---@param rows number
---@param columns? number
---@param dtype? clune.Dtype
---@return clune.Array
---@overload fun(size: number, dtype: clune.Dtype): clune.Array
function cl.eye(rows, columns, dtype) end

---A grid for each array: for two, of shape {#y, #x}. A last `{indexing = "ij"}` makes it {#x, #y}.
---@param ... clune.ArrayLike
---@return clune.Array ...
function cl.meshgrid(...) end
Array.meshgrid = cl.meshgrid

---Elements in row-major order and the machine's byte order.
---@param bytes string
---@param dtype clune.Dtype
---@param shape? clune.Shape
---@return clune.Array
function cl.frombytes(bytes, dtype, shape) end
