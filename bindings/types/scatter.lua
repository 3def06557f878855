---@meta

---@class clune.Context
local cl = {}

---@class clune.Array
local Array = {}

---@class clune.IndexOptions
---@field mode? "check"|"skip"|"clip"|"wrap" What indices outside 1..size do. Only "check" may wait.
---@field axis? number Without it, indices are flat.

---A copy of the elements at `indices`. A skipped index reads 0.
---@param a clune.ArrayLike
---@param indices clune.ArrayLike|number
---@param options? clune.IndexOptions|integer
---@return clune.Array
function cl.take(a, indices, options) end

---Writes at flat indices. Of duplicates, the last wins.
---@param a clune.Array
---@param indices clune.ArrayLike|number
---@param values clune.Operand
---@param options? clune.IndexOptions
---@return clune.Array a
function cl.put(a, indices, values, options) end

---Adds at flat indices, once for each duplicate.
---@param a clune.Array
---@param indices clune.ArrayLike|number
---@param values clune.Operand
---@param options? clune.IndexOptions
---@return clune.Array a
function cl.add_at(a, indices, values, options) end

---Keeps the least of each element and the values at its index. NaN wins.
---@param a clune.Array
---@param indices clune.ArrayLike|number
---@param values clune.Operand
---@param options? clune.IndexOptions
---@return clune.Array a
function cl.min_at(a, indices, values, options) end

---Keeps the greatest of each element and the values at its index. NaN wins.
---@param a clune.Array
---@param indices clune.ArrayLike|number
---@param values clune.Operand
---@param options? clune.IndexOptions
---@return clune.Array a
function cl.max_at(a, indices, values, options) end

Array.min_at = cl.min_at
Array.max_at = cl.max_at
Array.take = cl.take
Array.put = cl.put
Array.add_at = cl.add_at
