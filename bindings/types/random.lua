---@meta

---@class clune.Context
local cl = {}

---@class clune.Generator
local Generator = {}

---Floats from `low` (0) up to but not including `high` (1).
---@param shape clune.Shape
---@param options? { low?: number, high?: number, dtype?: clune.Dtype }
---@return clune.Array
function Generator:uniform(shape, options) end

---@param shape clune.Shape
---@param options? { mean?: number, std?: number, dtype?: clune.Dtype }
---@return clune.Array
function Generator:normal(shape, options) end

---Integers from `low` (1) to `high`, both included.
---@param shape clune.Shape
---@param options { low?: number, high: number, dtype?: clune.Dtype }
---@return clune.Array
function Generator:integers(shape, options) end

---Counts of events whose `mean` (1) is a number, or an array that broadcasts to the shape.
---@param shape clune.Shape
---@param options? { mean?: clune.Operand, lam?: clune.Operand, dtype?: clune.Dtype }
---@return clune.Array
function Generator:poisson(shape, options) end

---A Philox4x32-10 generator. Without a seed, the system gives one.
---@param seed? number
---@param options? { stream?: number }
---@return clune.Generator
---@overload fun(options: { stream?: number }): clune.Generator
function cl.rng(seed, options) end
