-- Files and other processes.

local system = {}

function system.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

local function first_line(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read("l")
end

local here = debug.getinfo(1, "S").source:match("^@(.*)system%.lua$")

-- The project's folder, and the clune program that is running.
system.root = first_line("cd " .. system.quote(here .. "../..") .. " && pwd")
system.program = first_line("readlink /proc/$PPID/exe")

function system.has_program(name)
  return first_line("command -v " .. system.quote(name)) ~= nil
end

local python = os.getenv("CLUNE_TEST_PYTHON")

-- The first Python that has NumPy: the one on PATH may be a bare virtual environment.
function system.python()
  local probe = "import importlib.util as u; print(u.find_spec('numpy') is not None)"
  for _, candidate in ipairs { "/usr/bin/python3", "python3" } do
    if python then break end
    if first_line(('%s -c "%s" 2>/dev/null'):format(candidate, probe)) == "True" then
      python = candidate
    end
  end
  return assert(python, "the tests need Python 3 with NumPy; CLUNE_TEST_PYTHON may name one")
end

local temp_root
local temp_count = 0

-- A new empty folder, which is removed when the run ends.
function system.temp_dir()
  temp_root = temp_root or assert(first_line("mktemp -d"))
  temp_count = temp_count + 1
  local path = temp_root .. "/" .. temp_count
  assert(os.execute("mkdir " .. system.quote(path)))
  return path
end

function system.remove_temp_dirs()
  if not temp_root then return end
  os.execute(("chmod -R u+rwx %s; rm -rf %s"):format(system.quote(temp_root), system.quote(temp_root)))
  temp_root = nil
end

function system.read_file(path)
  local file <close> = assert(io.open(path, "rb"))
  return assert(file:read("a"))
end

function system.write_file(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  assert(file:close())
  return path
end

local function environment_words(variables)
  local removed, set = {}, {}
  for name, value in pairs(variables or {}) do
    if value then
      set[#set + 1] = system.quote(name .. "=" .. value)
    else
      removed[#removed + 1] = "-u " .. name
    end
  end
  return table.concat(removed, " ") .. " " .. table.concat(set, " ")
end

-- Runs a list of words, and returns { status, out, err }; death by a signal is 128 plus its number.
-- Options: env (false removes a variable), stdin (text), cwd, timeout (seconds; 300 by default).
function system.run(words, options)
  options = options or {}
  local folder, quoted = system.temp_dir(), {}
  for i, word in ipairs(words) do quoted[i] = system.quote(word) end
  system.write_file(folder .. "/in", options.stdin or "")
  local _, how, code = os.execute(("cd %s && exec timeout -k 5 %s env %s %s <%s/in >%s/out 2>%s/err"):format(
    system.quote(options.cwd or "."), options.timeout or 300, environment_words(options.env),
    table.concat(quoted, " "), system.quote(folder), system.quote(folder), system.quote(folder)))
  return {
    status = how == "signal" and 128 + code or code,
    out = system.read_file(folder .. "/out"),
    err = system.read_file(folder .. "/err"),
  }
end

-- The same, for the clune program with these arguments.
function system.clune(arguments, options)
  return system.run({ system.program, table.unpack(arguments) }, options)
end

-- Options for system.run that put the program on a simulated device, such as "float64=0".
function system.on_device(limits)
  local layer = system.program:gsub("[^/]*$", "tests/faults/libdriver_layer.so")
  return { env = { OPENCL_LAYERS = layer, CLUNE_TEST_DEVICE = limits } }
end

--- A copy of the program away from its build has no layer beside it.
function system.has_driver_layer()
  return system.run { "test", "-f", system.on_device("").env.OPENCL_LAYERS }.status == 0
end

-- The environment in which os.setlocale("") gives a decimal comma; nil if it cannot be built.
function system.comma_locale()
  local folder = system.temp_dir()
  local built = system.run { "localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder .. "/de_DE" }
  return built.status == 0 and { LOCPATH = folder, LC_ALL = "de_DE" } or nil
end

-- NVIDIA's compiler counts its errors and warnings on stderr, whatever it is told.
function system.without_driver_noise(text)
  if not require("clune").device().platform:find("NVIDIA") then return text end
  return (text:gsub("%d[%w ]* generated%.\n", ""))
end

local function expect_success(result)
  if result.status == 0 then return result.out end
  error(("exit status %d\n%s%s"):format(result.status, result.out, result.err), 0)
end

local function write_script(code)
  local tests = system.root .. "/tests/"
  local path = ("package.path = %q .. package.path; "):format(tests .. "?.lua;" .. tests .. "?/init.lua;")
  return system.write_file(system.temp_dir() .. "/script.lua", path .. code)
end

-- Runs Lua in a fresh clune process, asserts that it succeeds, and returns what it printed. The code
-- may require "support.compare".
function system.script(code, options)
  return expect_success(system.clune({ write_script(code) }, options))
end

-- The same under Oclgrind, with small arrays sent through the real kernels, and asserts that it finds
-- no bad access or race. Further options: max_group, kernel_shape, flags (a list for Oclgrind).
-- Guard the test with T.has_oclgrind().
function system.oclgrind(code, options)
  options = options or {}
  local log = system.temp_dir() .. "/log"
  local env = {
    CLUNE_DEVICE = "Oclgrind",
    CLUNE_SMALL_ARRAYS = "0",
    CLUNE_MAX_GROUP = options.max_group,
    CLUNE_KERNEL_SHAPE = options.kernel_shape,
  }
  for name, value in pairs(options.env or {}) do env[name] = value end
  local words = { "oclgrind", "--log", log, table.unpack(options.flags or { "--data-races" }) }
  words[#words + 1] = system.program
  words[#words + 1] = write_script(code)
  local result = system.run(words, { env = env, timeout = options.timeout, cwd = options.cwd })
  local out = expect_success(result)
  local findings = system.read_file(log)
  if findings ~= "" then error("Oclgrind found:\n" .. findings:sub(1, 3000), 2) end
  return out
end

-- Oclgrind preloads itself, which the sanitizers and the simulated small device do not allow.
function system.has_oclgrind()
  return system.has_program("oclgrind") and not os.getenv("CLUNE_TEST_PRELOAD")
    and not os.getenv("CLUNE_TEST_DEVICE")
end

return system
