---@meta

---@class clune.Context
local cl = {}

---@class clune.Array
local Array = {}

---The matrix product over the last two axes; the others broadcast. A vector is a row on the left
---and a column on the right.
---@param a clune.ArrayLike
---@param b clune.ArrayLike
---@param options? { precision?: "full"|"fast" } "fast" lets a GPU round float32 factors to 11 bits
---@return clune.Array
function cl.matmul(a, b, options) end

Array.matmul = cl.matmul
