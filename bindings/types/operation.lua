---@meta

---@class clune.Context
local cl = {}

---Snippets are OpenCL C. They see the inputs, the flat 0-based position `i`, and the size `n`.
---@class clune.OperationDescription
---@field inputs string Such as `"float x, const int *table"`.
---@field preamble? string Functions and types for the snippets.
---@field defines? table<string, string|number|boolean>
---@field name? string For errors and profiles.

---@class clune.MapDescription: clune.OperationDescription
---@field outputs? string Such as `"float r, int k"`.
---@field body string Statements that set the outputs.

---@class clune.ReduceDescription: clune.OperationDescription
---@field type? string By default the first input's. A vector type adds a last axis.
---@field map? string An element's value; by default the first input.
---@field combine string An expression in `a` and `b`.
---@field neutral string|integer|boolean

---@class clune.ScanDescription: clune.ReduceDescription
---@field segment? string True where the scan starts afresh.
---@field store? string Statements that write `item` or `previous` through pointer inputs.

---@class clune.LuaFold
---@field map? function An element's value, from the inputs; by default the first of them.
---@field combine function
---@field neutral number|boolean
---@field segment? function For a scan: true where it starts afresh.

---Call it with one argument an input, and for a reduction or a scan then the options.
---@class clune.Operation
---@field name string
---@overload fun(...: any): ...: any

---Runs `f` on the device for each index of a shape, in parallel. It may store into the arrays that
---it captures.
---@param shape clune.Shape
---@param f function
---@param options? { check?: boolean }
function cl.each(shape, f, options) end

---An elementwise operation.
---@param description clune.MapDescription|function
---@param options? { check?: boolean } for Lua functions
---@return clune.Operation
function cl.map(description, options) end

---A reduction, whose calls take `{axis, keepdims}`. `combine` is associative and commutative.
---@param description clune.ReduceDescription|clune.LuaFold
---@param options? { check?: boolean } for Lua functions
---@return clune.Operation
function cl.reduce(description, options) end

---A scan, whose calls take `{axis, exclusive, out}`. `combine` is associative.
---@param description clune.ScanDescription|clune.LuaFold
---@param options? { check?: boolean } for Lua functions
---@return clune.Operation
function cl.scan(description, options) end
