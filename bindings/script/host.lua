-- clune.host: runs clune's Lua 5.4 scripts from LuaJIT, through libclune-script. It is one file, so
-- that a game can carry a copy. docs/embedding.md is its manual.

local has_ffi, ffi = pcall(require, "ffi")
if not has_ffi then error('clune.host needs LuaJIT; in Lua 5.4, require "clune"', 0) end

-- Compiled code must not call a C function that calls back, as `print` does.
require("jit").off(true, true)

-- Declarations outlast a reload of the module, and cannot be repeated.
if not pcall(ffi.typeof, "clune_reading") then
  ffi.cdef [[
    typedef struct clune_context clune_context;
    typedef struct clune_array clune_array;
    typedef struct clune_script clune_script;
    typedef struct clune_reading clune_reading;
    typedef struct { char text[1024]; } clune_message;
    typedef struct { int kind; int64_t integer; double real, imag; } clune_scalar;
    typedef struct { clune_array *array; clune_scalar scalar; } clune_operand;
    typedef struct { int ndim; int64_t dims[8]; } clune_shape;
    typedef void clune_print_function(void *user, const char *line, size_t length);
    typedef struct {
      const char *device; uint64_t memory_limit; size_t max_group; const char *cache_dir;
      int disk_cache, default_float, fuse, small_arrays, kernel_shape;
      void *log, *log_user, *opencl_queue; uint64_t reserved[8];
    } clune_context_desc;
    typedef struct {
      bool restricted, allow_source; size_t lua_memory_limit; uint64_t instruction_limit;
      clune_print_function *print; void *print_user;
      double time_limit; bool allow_lua_kernels; uint64_t reserved[6];
    } clune_script_desc;

    int clune_open(const clune_context_desc *, clune_context **, clune_message *);
    void clune_close(clune_context *);
    void clune_release(clune_context *);
    const char *clune_error(const clune_context *);

    int clune_dtype_named(const char *);
    const char *clune_dtype_name(int);
    size_t clune_dtype_size(int);
    int clune_dtype_kind(int);
    int clune_full(clune_context *, const clune_shape *, clune_scalar, int, clune_array **);
    int clune_write(clune_array *, const void *, size_t);
    void clune_array_release(clune_array *);
    clune_context *clune_array_context(const clune_array *);
    int clune_array_dtype(const clune_array *);
    const clune_shape *clune_array_shape(const clune_array *);
    int64_t clune_array_size(const clune_array *);

    int clune_read_begin(clune_array *, clune_reading **);
    bool clune_read_ready(clune_reading *);
    int clune_read_wait(clune_reading *, const void **);
    int clune_read_end(clune_reading *, void *, size_t);

    int clune_script_new(clune_context *, const clune_script_desc *, clune_script **,
                         clune_message *);
    void clune_script_release(clune_script *);
    const char *clune_script_error(const clune_script *);
    int clune_script_load(clune_script *, const char *, const char *, size_t);
    int clune_script_load_file(clune_script *, const char *);
    int clune_script_reload(clune_script *);
    int clune_script_set(clune_script *, const char *, clune_operand);
    bool clune_script_has(clune_script *, const char *);
    int clune_script_call_any(clune_script *, const char *, const clune_operand *, size_t,
                              clune_operand *, size_t, size_t *);
  ]]
end

local OK, BOOL, SIGNED, UNSIGNED, FLOAT, COMPLEX = 0, 0, 1, 2, 3, 4
local MOST_AXES, MOST_RESULTS, GARBAGE_BYTES = 8, 64, 64 * 2 ^ 20

---The library that was built or installed with this file; for a copy, the system's.
---@return any
local function load_library()
  local name = "libclune-script.so.0"
  local folder = debug.getinfo(1, "S").source:match "^@(.*)/"
  local beside = folder and package.searchpath("", folder .. "/@to_libraries@/" .. name)
  return ffi.load(beside or name)
end

local C = load_library()

-- Errors ------------------------------------------------------------------------------------------

---Raises at the first line outside this file.
---@param format string
---@param ... any
local function fail(format, ...)
  local here, level = debug.getinfo(1, "S").source, 2
  while (debug.getinfo(level, "S") or {}).source == here do
    level = level + 1
  end
  error(format:format(...), level)
end

---@param value any
---@param wanted string
---@param what string
local function check_type(value, wanted, what)
  if type(value) ~= wanted then fail("%s must be a %s, got %s", what, wanted, type(value)) end
end

---@param value any
---@param what string
local function check_amount(value, what)
  check_type(value, "number", what)
  if value ~= value or value < 0 then fail("%s must be zero or more, got %s", what, value) end
end

---@param context any
---@param status integer
local function check_status(context, status)
  if status ~= OK then fail("%s", ffi.string(C.clune_error(context))) end
end

-- Handles -----------------------------------------------------------------------------------------

---@class clune.host.Owner
---@field package handle any
---@field package release fun(handle: any)

---@param owner clune.host.Owner
---@param class table
---@param noun string
---@return any
local function handle_of(owner, class, noun)
  if getmetatable(owner) ~= class then fail("needs the %s: call a method with ':'", noun) end
  if not owner.handle then fail("the %s has been released", noun) end
  return owner.handle
end

---@param owner clune.host.Owner
local function release(owner)
  local handle = owner.handle
  owner.handle = nil
  if handle then owner.release(ffi.gc(handle, nil)) end
end

---The device memory behind a script's handles here, which LuaJIT's collector cannot see.
---@class clune.host.Account
---@field bytes number
---@field kept number The least that `bytes` has been since the last collection.
---@field slack number

---@generic T: clune.host.Owner
---@param owner T
---@param account clune.host.Account
---@param bytes number
---@param handle any
---@param finalizer fun(handle: any)
---@return T
local function own(owner, account, bytes, handle, finalizer)
  account.bytes = account.bytes + bytes
  local function settle(released)
    account.bytes = account.bytes - bytes
    account.kept = math.min(account.kept, account.bytes)
    finalizer(released)
  end
  local fields = owner --[[@as clune.host.Owner]]
  fields.handle, fields.release = ffi.gc(handle, settle), settle
  return owner
end

---@param account clune.host.Account
local function collect_if_due(account)
  if account.bytes <= account.kept + account.slack then return end
  collectgarbage()
  account.kept = account.bytes
end

-- Fetches and arrays ------------------------------------------------------------------------------

---@param memory any
---@param bytes any
---@param wanted integer
local function check_memory(memory, bytes, wanted)
  if type(memory) ~= "cdata" and type(memory) ~= "userdata" or memory == nil then
    fail("the memory must be an FFI array or pointer, got %s", tostring(memory))
  end
  check_type(bytes, "number", "the size of the memory in bytes")
  if bytes ~= wanted then fail("the array has %d bytes, but the memory has %s", wanted, bytes) end
end

---@param name string
---@return string
local function element_type(name)
  local dtype = C.clune_dtype_named(name)
  local kind, size = C.clune_dtype_kind(dtype), tonumber(C.clune_dtype_size(dtype))
  if kind == COMPLEX then return size == 8 and "complex float" or "complex double" end
  if kind == FLOAT and size > 2 then return size == 4 and "float" or "double" end
  return ("%sint%d_t"):format(kind == SIGNED and "" or "u", 8 * size)
end

---A download that is under way.
---@class clune.host.Fetch: clune.host.Owner
---@field package context any
---@field package dtype string
---@field package size integer
---@field package bytes integer
local Fetch = {}
Fetch.__index = Fetch

---Whether `get` would return without waiting. Never waits.
---@return boolean
function Fetch:ready() return C.clune_read_ready(handle_of(self, Fetch, "fetch")) end

---Copies the elements to `memory`, or to a new FFI array, and releases the fetch.
---@param memory? any
---@param bytes? integer The size of `memory`, which must be that of the array.
---@return any memory
function Fetch:get(memory, bytes)
  local handle, elements = handle_of(self, Fetch, "fetch"), ffi.new "const void *[1]"
  if type(memory) == "nil" then
    memory = ffi.new(element_type(self.dtype) .. "[?]", self.size)
  else
    check_memory(memory, bytes, self.bytes)
  end
  check_status(self.context, C.clune_read_wait(handle, elements))
  ffi.copy(memory, elements[0], self.bytes)
  release(self)
  return memory
end

Fetch.free = release

---@param reading any
local function end_reading(reading) C.clune_read_end(reading, nil, 0) end

---@class clune.host.Array: clune.host.Owner
---@field shape integer[]
---@field dtype string
---@field size integer
---@field bytes integer
---@field package account clune.host.Account
local Array = {}
Array.__index = Array

---@param handle any
---@param account clune.host.Account
---@return clune.host.Array
local function wrap_array(handle, account)
  local dtype, size = C.clune_array_dtype(handle), tonumber(C.clune_array_size(handle))
  local bytes = size * tonumber(C.clune_dtype_size(dtype))
  local array = { shape = {}, size = size, bytes = bytes, account = account }
  array.dtype = ffi.string(C.clune_dtype_name(dtype))
  local shape = C.clune_array_shape(handle)
  for axis = 1, shape.ndim do
    array.shape[axis] = tonumber(shape.dims[axis - 1])
  end
  return own(setmetatable(array, Array), account, bytes, handle, C.clune_array_release)
end

---Starts a download of the values as they are now, and does not wait for it.
---@return clune.host.Fetch
function Array:fetch()
  local handle, made = handle_of(self, Array, "array"), ffi.new "clune_reading *[1]"
  local context = C.clune_array_context(handle)
  collect_if_due(self.account)
  check_status(context, C.clune_read_begin(handle, made))
  local fetch = { context = context, dtype = self.dtype, size = self.size, bytes = self.bytes }
  return own(setmetatable(fetch, Fetch), self.account, self.bytes, made[0], end_reading)
end

---Replaces all elements, in row-major order.
---@param memory any An FFI array or pointer, or a string.
---@param bytes? integer The size of `memory`, unless that is a string.
---@return clune.host.Array self
function Array:write(memory, bytes)
  local handle = handle_of(self, Array, "array")
  if type(memory) == "string" then
    bytes = #memory
  else
    check_memory(memory, bytes, self.bytes)
  end
  check_status(C.clune_array_context(handle), C.clune_write(handle, memory, bytes))
  return self
end

Array.free = release

-- Values on their way to and from a script --------------------------------------------------------

---@alias clune.host.Value any A number, boolean, array, or an FFI 64-bit integer or complex number.

---@param operand any
---@param value clune.host.Value
---@param what string
local function store_operand(operand, value, what)
  local scalar = operand.scalar
  if type(value) == "number" then
    scalar.kind, scalar.real = FLOAT, value
  elseif type(value) == "boolean" then
    scalar.kind, scalar.integer = BOOL, value and 1 or 0
  elseif ffi.istype("int64_t", value) or ffi.istype("uint64_t", value) then
    scalar.kind, scalar.integer = SIGNED, value
  elseif ffi.istype("complex", value) or ffi.istype("complex float", value) then
    scalar.kind, scalar.real, scalar.imag = COMPLEX, value.re, value.im
  elseif getmetatable(value) == Array then
    operand.array = handle_of(value, Array, "array")
  else
    fail("%s must be a number, a boolean or an array, got %s", what, type(value))
  end
end

---@param operand any
---@param account clune.host.Account
---@return clune.host.Value
local function load_operand(operand, account)
  if operand.array ~= nil then return wrap_array(operand.array, account) end
  local kind, integer = operand.scalar.kind, operand.scalar.integer
  if kind == BOOL then return integer ~= 0 end
  if kind == SIGNED or kind == UNSIGNED then
    return -2 ^ 53 <= integer and integer <= 2 ^ 53 and tonumber(integer) or integer
  end
  if kind == FLOAT then return operand.scalar.real end
  return ffi.new("complex", operand.scalar.real, operand.scalar.imag)
end

-- Scripts -----------------------------------------------------------------------------------------

---@class clune.host.Script: clune.host.Owner
---@field package context any
---@field package account clune.host.Account
---@field package print? fun(line: string)
local Script = {}
Script.__index = Script

-- An error must not unwind the script's C frames, so the host's function gets the lines afterwards.
local printed = {} ---@type string[]
local keep_line = ffi.cast("clune_print_function *", function(_, line, length)
  printed[#printed + 1] = ffi.string(line, length)
end)

---@param script clune.host.Script
---@param status integer
local function finish(script, status)
  local cause = status ~= OK and ffi.string(C.clune_script_error(script.handle))
  local lines = printed
  printed = {}
  for _, line in ipairs(lines) do
    script.print(line)
  end
  if cause then error(cause, 0) end
end

---Runs Lua 5.4 code with fresh globals. After an error, the earlier functions still work.
---@param code string
---@param name? string Stands for the file in errors.
function Script:load(code, name)
  local handle = handle_of(self, Script, "script")
  check_type(code, "string", "the code")
  check_type(name or "", "string", "the name")
  finish(self, C.clune_script_load(handle, name, code, #code))
end

---@param path string
function Script:load_file(path)
  local handle = handle_of(self, Script, "script")
  check_type(path, "string", "the path")
  finish(self, C.clune_script_load_file(handle, path))
end

---Loads again the file last given to `load_file`.
function Script:reload() finish(self, C.clune_script_reload(handle_of(self, Script, "script"))) end

---@param name string
---@return boolean
function Script:has(name)
  local handle = handle_of(self, Script, "script")
  check_type(name, "string", "the function's name")
  local found = C.clune_script_has(handle, name)
  finish(self, OK)
  return found
end

---Sets a global that this and every later load can see.
---@param name string
---@param value clune.host.Value
function Script:set(name, value)
  local handle, operand = handle_of(self, Script, "script"), ffi.new "clune_operand"
  check_type(name, "string", "the name")
  store_operand(operand, value, "the value")
  finish(self, C.clune_script_set(handle, name, operand))
end

---Calls a function of the script, and gives all its results. Arrays are shared, not copied.
---@param name string
---@param ... clune.host.Value
---@return clune.host.Value ...
function Script:call(name, ...)
  local handle, count = handle_of(self, Script, "script"), select("#", ...)
  check_type(name, "string", "the function's name")
  collect_if_due(self.account)
  local operands, given = ffi.new("clune_operand[?]", count + MOST_RESULTS), ffi.new "size_t[1]"
  for i = 1, count do
    store_operand(operands[i - 1], select(i, ...), "argument " .. i)
  end
  local status =
    C.clune_script_call_any(handle, name, operands, count, operands + count, MOST_RESULTS, given)
  local results = {}
  for i = 1, tonumber(given[0]) do
    results[i] = load_operand(operands[count + i - 1], self.account)
  end
  finish(self, status)
  return unpack(results) ---@diagnostic disable-line: deprecated
end

---A new array of zeros on the script's device.
---@param shape integer|integer[]
---@param dtype? string "float32" by default.
---@return clune.host.Array
function Script:zeros(shape, dtype)
  handle_of(self, Script, "script")
  if type(shape) == "number" then shape = { shape } end
  check_type(shape, "table", "the shape")
  if #shape > MOST_AXES then fail("an array has at most %d axes, got %d", MOST_AXES, #shape) end
  local sizes, made = ffi.new("clune_shape", #shape), ffi.new "clune_array *[1]"
  for axis = 1, #shape do
    local size = shape[axis]
    check_amount(size, "a size")
    if size % 1 ~= 0 then fail("a size must be a whole number, got %s", size) end
    sizes.dims[axis - 1] = size
  end
  dtype = dtype or "float32"
  check_type(dtype, "string", "the dtype")
  local known = C.clune_dtype_named(dtype)
  if known == 0 then fail("there is no dtype '%s'", dtype) end
  collect_if_due(self.account)
  check_status(self.context, C.clune_full(self.context, sizes, ffi.new "clune_scalar", known, made))
  return wrap_array(made[0], self.account)
end

---Waits for the device, and frees all that the script has on it.
function Script:close()
  if not self.handle then return end
  release(self)
  C.clune_close(ffi.gc(self.context, nil))
end

---@class clune.host.Options
---@field device? string "gpu", "cpu", part of a name, or a position from "1".
---@field memory_limit? number Bytes on the device.
---@field cache_dir? string
---@field restricted? boolean
---@field allow_source? boolean
---@field allow_lua_kernels? boolean
---@field lua_memory_limit? number
---@field instruction_limit? number
---@field time_limit? number Seconds for each load or call.
---@field print? fun(line: string) Gets what the script printed, after each load or call.

local context_options = { device = "string", memory_limit = "number", cache_dir = "string" }
local script_options = {
  restricted = "boolean",
  allow_source = "boolean",
  allow_lua_kernels = "boolean",
  lua_memory_limit = "number",
  instruction_limit = "number",
  time_limit = "number",
  print = "function",
}

---@param options clune.host.Options
---@return any context_desc
---@return any script_desc
local function describe(options)
  local context_desc, script_desc = ffi.new "clune_context_desc", ffi.new "clune_script_desc"
  for key, value in pairs(options) do
    local wanted, what = context_options[key] or script_options[key], ("option '%s'"):format(key)
    if not wanted then fail("unknown %s", what) end
    check_type(value, wanted, what)
    if wanted == "number" then
      check_amount(value, what)
      value = math.min(value, 2 ^ 62)
    end
    local desc = context_options[key] and context_desc or script_desc
    desc[key] = key == "print" and keep_line or value
  end
  return context_desc, script_desc
end

local host = {}

---A script without code yet, on a context of its own.
---@param options? clune.host.Options
---@return clune.host.Script
function host.new(options)
  options = options or {}
  check_type(options, "table", "the options")
  local context_desc, script_desc = describe(options)
  local opened, made = ffi.new "clune_context *[1]", ffi.new "clune_script *[1]"
  local why = ffi.new "clune_message"
  if C.clune_open(context_desc, opened, why) ~= OK then fail("%s", ffi.string(why.text)) end
  local context = ffi.gc(opened[0], C.clune_release)
  if C.clune_script_new(context, script_desc, made, why) ~= OK then
    fail("%s", ffi.string(why.text))
  end
  local limit = options.memory_limit or 0
  local slack = limit > 0 and math.min(limit / 8, GARBAGE_BYTES) or GARBAGE_BYTES
  local account = { bytes = 0, kept = 0, slack = slack }
  local script = { context = context, account = account, print = options.print }
  return own(setmetatable(script, Script), account, 0, made[0], C.clune_script_release)
end

return host
