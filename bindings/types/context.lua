---@meta clune

---The module, which is the default context, or a context from `open`.
---@class clune.Context: clune.Methods
---@field linalg clune.Linalg
---@field version string
---@field null lightuserdata A null pointer, as a kernel's argument.
local cl = {}

---The `clune` program loads the module under this name.
---@type clune.Context
_G.cl = cl

---@class clune.OpenContext: clune.Context
---@field close fun() Waits for the queue and frees everything on the device; `<close>` does too.

---@class clune.Device
---@field name string
---@field platform string
---@field driver string its version
---@field type "gpu"|"cpu"|"other"
---@field memory integer in bytes
---@field max_group integer the largest work-group size
---@field float64 boolean

---@class clune.OpenOptions
---@field device? integer|string a position in `devices()`, "gpu", "cpu" or part of a name
---@field memory_limit? number|string bytes, or a size such as "512M"
---@field max_group? integer caps every work-group size
---@field cache_dir? string|false where built kernels are kept; false for nowhere
---@field float? "float32"|"float64" the default float
---@field fuse? boolean false runs each operation at once
---@field small_arrays? boolean false treats small arrays like large ones
---@field kernel_shape? "gpu"|"cpu" use the kernels shaped for this type of device

---@class clune.Stats
---@field launches integer
---@field traces integer recordings by compiled functions
---@field compiles integer builds from source
---@field cache_hits integer programs loaded from disk
---@field allocations integer driver allocations
---@field bytes_live integer
---@field bytes_pooled integer
---@field bytes_peak integer
---@field uploads integer
---@field downloads integer

---@class clune.ProfileEntry
---@field name string
---@field calls integer
---@field seconds number on the device

---@class clune.Array
local Array = {}

---Every OpenCL device.
---@return clune.Device[]
function cl.devices() end

---The device in use.
---@return clune.Device
function cl.device() end

---The module's functions, bound to a new context with its own queue.
---@param options? clune.OpenOptions
---@return clune.OpenContext
function cl.open(options) end

---Opens the default context with these options. It must not have been used yet.
---@param options? clune.OpenOptions
function cl.configure(options) end

---A copy in another context.
---@param a clune.ArrayLike
---@param context clune.Context
---@return clune.Array
function cl.to(a, context) end
Array.to = cl.to

---Computes these arrays now, together, without waiting. Returns them.
---@param ... clune.Array
---@return clune.Array ...
function cl.eval(...) end
Array.eval = cl.eval

---Waits for all queued work.
function cl.sync() end

---Returns pooled memory to the driver.
function cl.trim() end

---@return clune.Stats
function cl.stats() end

---Monotonic seconds.
---@return number
function cl.now() end

---The OpenCL C that would compute the array, or that of a Lua kernel for arguments like these.
---@param a clune.ArrayLike|function
---@param ... any
---@return string
function cl.explain(a, ...) end
Array.explain = cl.explain

---Runs a function, and lists the kernels that it launched, slowest first. The list prints.
---@param fn function
---@return clune.ProfileEntry[]
function cl.profile(fn) end

return cl
