---@meta

---@class clune.Context
local cl = {}

---@class clune.Array
local Array = {}

---@class clune.PadOptions
---@field mode? "constant"|"edge"|"wrap"|"reflect"|"symmetric"
---@field value? clune.Scalar for the mode "constant"; 0 by default

---A view where the strides allow it, else a copy. One size may be -1.
---@param a clune.ArrayLike
---@param shape clune.Shape
---@return clune.Array
function cl.reshape(a, shape) end
Array.reshape = cl.reshape

---A view with the axes in this order; reversed by default.
---@param a clune.ArrayLike
---@param axes? clune.Axes
---@return clune.Array
function cl.transpose(a, axes) end
Array.transpose = cl.transpose

---A copy with one axis.
---@param a clune.ArrayLike
---@return clune.Array
function cl.flatten(a) end
Array.flatten = cl.flatten

---A view without these axes of size 1; without all such by default.
---@param a clune.ArrayLike
---@param axes? clune.Axes
---@return clune.Array
function cl.squeeze(a, axes) end
Array.squeeze = cl.squeeze

---A view with a new axis of size 1 at this place.
---@param a clune.ArrayLike
---@param axis integer
---@return clune.Array
function cl.expand_dims(a, axis) end
Array.expand_dims = cl.expand_dims

---A view that cannot be written to.
---@param a clune.ArrayLike
---@param shape clune.Shape
---@return clune.Array
function cl.broadcast_to(a, shape) end
Array.broadcast_to = cl.broadcast_to

---A view that runs backwards along these axes; along all by default.
---@param a clune.ArrayLike
---@param axes? clune.Axes
---@return clune.Array
function cl.flip(a, axes) end
Array.flip = cl.flip

---Moves elements towards the end, and round to the start. Without axes, as if flattened.
---@param a clune.ArrayLike
---@param shift integer|integer[]
---@param axes? clune.Axes
---@return clune.Array
function cl.roll(a, shift, axes) end
Array.roll = cl.roll

---@param a clune.ArrayLike
---@param width integer|integer[]|integer[][] a number, {before, after}, or a pair an axis
---@param options? clune.PadOptions
---@return clune.Array
function cl.pad(a, width, options) end
Array.pad = cl.pad

---A read-only view of every run of `size` elements along an axis (the last), in a new last axis.
---@param a clune.ArrayLike
---@param size integer
---@param options? integer|{ axis?: integer, step?: integer }
---@return clune.Array
function cl.windows(a, size, options) end
Array.windows = cl.windows

---Joins along an existing axis.
---@param arrays clune.ArrayLike[]
---@param axis? integer 1 by default
---@return clune.Array
function cl.concat(arrays, axis) end

---Joins along a new axis.
---@param arrays clune.ArrayLike[]
---@param axis? integer 1 by default
---@return clune.Array
function cl.stack(arrays, axis) end
