---@meta

---@class clune.Context
local cl = {}

---@class clune.Array
local Array = {}

---Without `axis` or `keepdims` the result is a Lua value. With either it is an array.
---@class clune.ReduceOptions
---@field axis? clune.Axes|"all"
---@field keepdims? boolean Leave the reduced axes in, with size 1.
---@field dtype? clune.Dtype

---@class clune.SpreadOptions: clune.ReduceOptions
---@field ddof? number Divide by the count less this.

---Integers and bools give 64-bit integers.
---@param a clune.ArrayLike
---@param options? clune.ReduceOptions|integer
---@return any result A number, or an array.
function cl.sum(a, options) end
Array.sum = cl.sum

---Integers and bools give 64-bit integers.
---@param a clune.ArrayLike
---@param options? clune.ReduceOptions|integer
---@return any result A number, or an array.
function cl.prod(a, options) end
Array.prod = cl.prod

---@param a clune.ArrayLike
---@param options? clune.ReduceOptions|integer
---@return any result A number, or an array.
function cl.mean(a, options) end
Array.mean = cl.mean

---The mean squared deviation.
---@param a clune.ArrayLike
---@param options? clune.SpreadOptions
---@return any result A number, or an array.
function cl.var(a, options) end
Array.var = cl.var

---The square root of `var`.
---@param a clune.ArrayLike
---@param options? clune.SpreadOptions
---@return any result A number, or an array.
function cl.std(a, options) end
Array.std = cl.std

---@class clune.NormOptions: clune.ReduceOptions
---@field ord? number the power: 2 by default, and 0, 1 and math.huge as in NumPy

---The square root of the sum of squared magnitudes, or another norm of the elements as a vector.
---@param a clune.ArrayLike
---@param options? clune.NormOptions|clune.Axes
---@return any result A number, or an array.
function cl.norm(a, options) end
Array.norm = cl.norm

---NaN if any element is.
---@param a clune.ArrayLike
---@param options? clune.ReduceOptions|integer
---@return any result A number, or an array.
function cl.min(a, options) end
Array.min = cl.min

---NaN if any element is.
---@param a clune.ArrayLike
---@param options? clune.ReduceOptions|integer
---@return any result A number, or an array.
function cl.max(a, options) end
Array.max = cl.max

---The position of the first minimum, or of the first NaN.
---@param a clune.ArrayLike
---@param options? clune.ReduceOptions|integer
---@return any result An integer, or an array.
function cl.argmin(a, options) end
Array.argmin = cl.argmin

---The position of the first maximum, or of the first NaN.
---@param a clune.ArrayLike
---@param options? clune.ReduceOptions|integer
---@return any result An integer, or an array.
function cl.argmax(a, options) end
Array.argmax = cl.argmax

---@param a clune.ArrayLike
---@param options? clune.ReduceOptions|integer
---@return any result A boolean, or an array.
function cl.any(a, options) end
Array.any = cl.any

---@param a clune.ArrayLike
---@param options? clune.ReduceOptions|integer
---@return any result A boolean, or an array.
function cl.all(a, options) end
Array.all = cl.all

---@param a clune.ArrayLike
---@param options? clune.ReduceOptions|integer
---@return any result An integer, or an array.
function cl.count_nonzero(a, options) end
Array.count_nonzero = cl.count_nonzero

---The sum of `conj(a) * b`, over equal shapes. It is never a matrix product.
---@param a clune.ArrayLike
---@param b clune.ArrayLike
---@param options? clune.ReduceOptions|integer
---@return any result A number, or an array.
function cl.dot(a, b, options) end
Array.dot = cl.dot

---Whether the shapes and all elements are equal.
---@param a clune.ArrayLike
---@param b clune.ArrayLike
---@return boolean
function cl.equal(a, b) end
Array.equal = cl.equal

---Whether `abs(a - b) <= atol + rtol * abs(b)` everywhere. The defaults are 1e-8 and 1e-5.
---@param a clune.Operand
---@param b clune.Operand
---@param options? { rtol?: number, atol?: number }
---@return boolean
function cl.allclose(a, b, options) end
Array.allclose = cl.allclose
