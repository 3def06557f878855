local T = require "support"
local packaging = require "embed.packaging"
local run, shell = packaging.run, packaging.shell

local parent = T.root .. "/tests/embed/parent"
local jobs = run { "nproc" }:match("%d+")

-- The working tree, which need not be a checkout, as a repository of its own.
local function new_repository()
  local folder = T.temp_dir()
  shell(([[for name in CMakeLists.txt LICENSE engine bindings kernels demos scripts docs; do cp -R %s/$name .; done
    git init -q -b main && git add . && git -c user.name=test -c user.email=test@localhost commit -qm copy]])
    :format(T.quote(T.root)), nil, folder)
  return folder
end

-- ThreadSanitizer cannot start under some kernels' address space layouts.
local function has_thread_sanitizer()
  return T.run({ "sh", "-c", [[echo 'int main(void) { return 0; }' | cc -fsanitize=thread -x c - &&
    for try in 1 2 3 4 5 6 7 8; do ./a.out || exit; done]] }, { cwd = T.temp_dir() }).status == 0
end

-- One build serves for all of this, so it is unoptimised, has no optional part and is instrumented.
describe("clune through FetchContent", function()
  local build, sanitized = T.temp_dir(), has_thread_sanitizer()
  local clune = build .. "/_deps/clune-build"
  local function env()
    return { TSAN_OPTIONS = "ignore_noninstrumented_modules=1 detect_deadlocks=0" }
  end

  setup(function()
    run { "cmake", "-S", parent, "-B", build, "-DCLUNE_URL=file://" .. new_repository(),
          "-DCLUNE_VIEWER=OFF", "-DCLUNE_MPI=OFF", "-DCLUNE_CLBLAST=OFF",
          "-DCMAKE_C_FLAGS=" .. (sanitized and "-fsanitize=thread -g1" or "") }
    run { "cmake", "--build", build, "--parallel", jobs }
  end)

  it("runs a demo, stock Lua and the hosts", function()
    packaging.check_julia(clune .. "/clune", env())
    packaging.check_hosts(build .. "/hosts", build .. "/_deps/clune-src/demos/embed/rules.lua", env())
    local preloaded = env()
    preloaded.LD_PRELOAD = sanitized and run { "cc", "-print-file-name=libtsan.so" }:match("[^\n]+")
    packaging.check_stock_lua(clune .. "/lua", preloaded)
  end)

  it("says what adds clune.mpi", function()
    local result = T.run({ clune .. "/clune", "-e", "require 'clune.mpi'" }, { env = env() })
    assert.matches("clune.mpi was not built: .*libmpich%-dev", result.err)
  end)

  it("runs contexts on separate threads, and interrupts them, with no race", function()
    run({ build .. "/threads" }, env())
    if not sanitized then return pending("ThreadSanitizer does not run here") end
    assert.matches("data race.*clune_retain", T.run({ build .. "/threads", "race" }, { env = env() }).err)
  end)
end)

describe("other ways in", function()
  it("add_subdirectory configures, and leaves the parent's settings alone", function()
    local build = T.temp_dir()
    run { "cmake", "-S", parent, "-B", build, "-DCLUNE_URL=" .. T.root }
    local cache = T.read_file(build .. "/CMakeCache.txt")
    assert.matches("\nCMAKE_BUILD_TYPE:STRING=\n", cache)
    assert.matches("\nCLUNE_TESTS:BOOL=OFF\n", cache)
  end)

  it("the engine configures without Lua", function()
    local build = T.temp_dir()
    run { "cmake", "-S", T.root, "-B", build, "-DCLUNE_LUA=OFF" }
    assert.is_nil(T.read_file(build .. "/CMakeCache.txt"):find("LUA_FOUND"))
  end)
end)

describe("LuaRocks", function()
  if not T.has_program("luarocks") then return pending("needs luarocks") end

  -- An empty folder is the only server.
  local function luarocks(cwd, tree, ...)
    return run({ "luarocks", "--lua-version=5.4", "--only-server=" .. T.temp_dir(), "--tree", tree, ... },
               { CMAKE_BUILD_TYPE = "None" }, cwd)
  end

  local function write_rockspec(...)
    local folder = T.temp_dir()
    run({ T.root .. "/scripts/rockspec", ... }, nil, folder)
    return folder
  end

  it("gets a rockspec for each form of git URL", function()
    for given, url in pairs {
      ["https://example.org/clune.git"] = "git+https://example.org/clune.git",
      ["git@example.org:a/clune"] = "git+ssh://git@example.org:a/clune",
      ["git://example.org/clune/"] = "git://example.org/clune",
      ["/usr/share/.."] = "git+file:///usr",
    } do
      local rockspec = {}
      assert(loadfile(write_rockspec(given, "v1") .. "/clune-dev-1.rockspec", "t", rockspec))()
      assert.same({ url = url, branch = "v1" }, rockspec.source)
    end
    assert.matches("neither a git URL nor a folder", T.run { T.root .. "/scripts/rockspec", "absent" }.err)
  end)

  it("fetches the source from a git URL", function()
    local folder = write_rockspec("file://" .. new_repository(), "main")
    luarocks(folder, T.temp_dir(), "unpack", "clune-dev-1.rockspec")
    assert.matches("project%(clune", shell("cat clune-dev-1/*/CMakeLists.txt", nil, folder))
  end)

  local it = T.long and it or pending

  it("installs the module from a git URL", function()
    local tree = T.temp_dir()
    luarocks(write_rockspec("file://" .. new_repository()), tree, "install", "clune-dev-1.rockspec")
    packaging.check_stock_lua(tree .. "/lib/lua/5.4")
  end)

  it("installs the module from a checkout", function()
    local tree = T.temp_dir()
    luarocks(new_repository(), tree, "make", "scripts/package/clune-dev-1.rockspec")
    packaging.check_stock_lua(tree .. "/lib/lua/5.4")
  end)
end)
