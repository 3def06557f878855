---@meta

---@class clune.Context
local cl = {}

---@class clune.Array
local Array = {}

---@class clune.SortOptions
---@field axis? number The last by default.
---@field descending? boolean

---@class clune.HistogramOptions
---@field weights? clune.ArrayLike to add up in place of counts
---@field bins? number|clune.ArrayLike How many (10 by default), or their edges.
---@field range? number[] The first and last edge; by default the finite extremes.

---A stably sorted copy. NaN is largest.
---@param a clune.ArrayLike
---@param options? clune.SortOptions
---@return clune.Array
function cl.sort(a, options) end

---The indices that would sort each line.
---@param a clune.ArrayLike
---@param options? clune.SortOptions
---@return clune.Array
function cl.argsort(a, options) end

---The distinct values in order, and how often each occurs. Waits.
---@param a clune.ArrayLike
---@param options? { inverse?: boolean } asks for each element's index among the values
---@return clune.Array values
---@return clune.Array counts
---@return clune.Array inverse
function cl.unique(a, options) end

---The index that each value would have if it were inserted into `sorted`.
---@param sorted clune.ArrayLike
---@param values clune.ArrayLike
---@param options? { side: "left"|"right" }
---@return clune.Array
---@overload fun(sorted: clune.ArrayLike, values: clune.Scalar, options?: { side: "left"|"right" }): integer
function cl.searchsorted(sorted, values, options) end

---@param a clune.ArrayLike
---@param options? clune.HistogramOptions
---@return clune.Array counts
---@return clune.Array edges
function cl.histogram(a, options) end

Array.sort = cl.sort
Array.argsort = cl.argsort
Array.unique = cl.unique
Array.searchsorted = cl.searchsorted
Array.histogram = cl.histogram
