---@meta

---@alias clune.Dtype
---| "bool"
---| "int8"
---| "uint8"
---| "int16"
---| "uint16"
---| "int32"
---| "uint32"
---| "int64"
---| "uint64"
---| "float16"
---| "bfloat16"
---| "float32"
---| "float64"
---| "complex64"
---| "complex128"

---@alias clune.Complex { re: number?, im: number? }
---@alias clune.Scalar number|boolean|clune.Complex
---@alias clune.Shape number|number[]
---@alias clune.Axes integer|integer[]
---@alias clune.ArrayLike clune.Array|table
---@alias clune.Operand clune.ArrayLike|clune.Scalar

---@class clune.Context
local cl = {}

---The functions of bindings/lib that are also methods.
---@class clune.Methods

---An array on the device. Index it with a number, a table with an entry for each axis, a mask or an
---array of indices.
---@class clune.Array: clune.Methods
---@field shape integer[]
---@field ndim integer
---@field size integer
---@field dtype clune.Dtype
---@field flat table<any, any> indexes the array as if it were flattened
---@field [number|table|clune.Array] any
---@operator add(clune.Operand): clune.Array
---@operator sub(clune.Operand): clune.Array
---@operator mul(clune.Operand): clune.Array
---@operator div(clune.Operand): clune.Array
---@operator idiv(clune.Operand): clune.Array
---@operator mod(clune.Operand): clune.Array
---@operator pow(clune.Operand): clune.Array
---@operator band(clune.Operand): clune.Array
---@operator bor(clune.Operand): clune.Array
---@operator bxor(clune.Operand): clune.Array
---@operator shl(clune.Operand): clune.Array
---@operator shr(clune.Operand): clune.Array
---@operator unm: clune.Array
---@operator bnot: clune.Array
---@operator len: integer
local Array = {}

---The values as nested tables. Waits.
---@param a clune.ArrayLike
---@return any
function cl.totable(a) end
Array.totable = cl.totable

---The elements in row-major order and the machine's byte order. Waits.
---@param a clune.ArrayLike
---@return string
function cl.tobytes(a) end
Array.tobytes = cl.tobytes

---The value of an array of one element. Waits.
---@param a clune.ArrayLike
---@return any
function cl.item(a) end
Array.item = cl.item

---Broadcasts `source` into the array, reading all of it first. Returns the array.
---@param a clune.Array
---@param source clune.Operand
---@return clune.Array
function cl.assign(a, source) end
Array.assign = cl.assign

---Sets every element. Returns the array.
---@param a clune.Array
---@param value clune.Scalar|clune.Array
---@return clune.Array
function cl.fill(a, value) end
Array.fill = cl.fill

---@param a clune.ArrayLike
---@return clune.Array
function cl.copy(a) end
Array.copy = cl.copy

---A converted copy. Floats become integers by truncation.
---@param a clune.ArrayLike
---@param dtype clune.Dtype
---@return clune.Array
function cl.astype(a, dtype) end
Array.astype = cl.astype

---Lets go of the memory now, without waiting for the collector. Later use is an error.
---@param a clune.Array
function cl.free(a) end
Array.free = cl.free
