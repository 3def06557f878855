local T = require "support"
local packaging = require "embed.packaging"
local run, shell, quote = packaging.run, packaging.shell, T.quote

local function cached(name)
  return T.read_file(packaging.build .. "/CMakeCache.txt"):match("\n" .. name .. ":%u+=([^\n]*)")
end

local libdir = cached("CMAKE_INSTALL_LIBDIR")

local function check_tree(prefix)
  packaging.check_julia(prefix .. "/bin/clune")
  packaging.check_stock_lua(("%s/%s/lua/5.4"):format(prefix, libdir))
  if T.has_program("luajit") then
    local code = [[local script = require("clune.host").new(); script:load "print(cl.ones(7):sum())"]]
    assert.equal("7.0\n", run({ "luajit", "-e", code }, { LUA_PATH = prefix .. "/share/lua/5.1/?.lua" }))
  end
  local hosts, sources = T.temp_dir(), prefix .. "/share/clune/demos/embed"
  run { "cmake", "-S", sources, "-B", hosts, "-DCMAKE_PREFIX_PATH=" .. prefix }
  run { "cmake", "--build", hosts }
  packaging.check_hosts(hosts, sources .. "/rules.lua")
end

describe("an installation that has been moved", function()
  local prefix = T.temp_dir() .. "/moved"
  local lib = prefix .. "/" .. libdir
  local function with_pkg_config()
    return { PKG_CONFIG_PATH = lib .. "/pkgconfig", LD_LIBRARY_PATH = lib }
  end

  setup(function()
    local first = T.temp_dir() .. "/first"
    run { "cmake", "--install", packaging.build, "--prefix", first }
    assert(os.rename(first, prefix))
  end)

  it("runs a demo, stock Lua and the hosts", function()
    check_tree(prefix)
  end)

  it("builds the hosts through pkg-config", function()
    local hosts, sources = T.temp_dir(), prefix .. "/share/clune/demos/embed"
    shell(([[cc %s/plain.c $(pkg-config --cflags --libs clune) -o plain
      cc %s/simulation.c $(pkg-config --cflags --libs clune-lua OpenCL) -o simulation
      cc %s/worker.c $(pkg-config --cflags --libs clune-script) -pthread -o worker]]):format(
      quote(sources), quote(sources), quote(sources)), with_pkg_config(), hosts)
    packaging.check_hosts(hosts, sources .. "/rules.lua", with_pkg_config())
    assert.equal(require("clune").version .. "\n", run({ "pkg-config", "--modversion", "clune" }, with_pkg_config()))
  end)

  it("runs scripts in a host that hides a Lua of its own", function()
    local folder = T.temp_dir()
    T.write_file(folder .. "/host.c", [[#include <clune_lua.h>
      #include <lauxlib.h>
      int main(void) {
        clune_context *context;
        clune_script *script;
        if (!luaL_newstate() || clune_open(NULL, &context, NULL) || clune_script_new(context, NULL, &script, NULL))
          return 1;
        return clune_script_lua(script) || clune_script_load(script, NULL, "io.stdout:write(#cl.ones(3))", 0);
      }]])
    assert.equal("3", shell(([[cc host.c $(pkg-config --cflags clune-lua) $(pkg-config --libs clune-script) \
      %s -Wl,--exclude-libs,ALL -lm && ./a.out]]):format(quote(cached "CLUNE_STATIC_LUA")), with_pkg_config(), folder))
  end)

  it("has headers that each compile alone, as C11 and C++17", function()
    shell([[headers=$(find . -name '*.h')
      flags="-Wall -Wextra -Wpedantic -Werror -fsyntax-only -I."
      for header in $headers; do echo "#include <$header>
        int unit;" | cc -std=c11 $flags -x c -; done
      c++ -std=c++17 $flags -Wno-pragma-once-outside-header -x c++ $headers]], nil, prefix .. "/include")
    shell([[printf '#include <clune_lua.h>\nint main() { return !clune_version() || !luaopen_clune; }' > a.cpp
      c++ -std=c++17 -w a.cpp $(pkg-config --cflags --libs clune-lua) && ./a.out]], with_pkg_config())
  end)

  it("exports all that its headers declare and only its own names, under versioned sonames", function()
    local exported = {}
    for file in shell("find " .. quote(lib) .. " -type f -name '*.so*'"):gmatch("[^\n]+") do
      for symbol in run { "nm", "-D", "--defined-only", file }:gmatch("(%S+)\n") do
        assert(symbol:find("^clune_") or symbol:find("^luaopen_"), file .. " exports " .. symbol)
        exported[symbol] = true
      end
      local dynamic = run { "readelf", "-d", file }
      assert(file:find("/lua/5.4/") or dynamic:find("soname: %[libclune[%a-]*%.so%.%d+%]"), file)
      assert(not dynamic:find("liblua") and not dynamic:find(T.root, 1, true), dynamic)
    end
    assert.is_true(exported.clune_open)
    for name in shell("cat $(find . -name '*.h')", nil, prefix .. "/include"):gmatch("\nCLUNE_API[^(]-([%w_]+)%(") do
      assert(exported[name], name .. " is declared but not exported")
    end
  end)

  it("has an engine that cannot print, exit or set the locale", function()
    local imports = run { "nm", "-D", "--undefined-only", lib .. "/libclune.so" }
    assert.matches(" malloc@", imports)
    for name in ("stdout stderr printf __printf_chk puts putchar perror exit _exit abort __assert_fail setlocale")
      :gmatch("%S+") do
      assert(not imports:find(" " .. name .. "@", 1, true), "the engine uses " .. name)
    end
  end)

  it("has the notices of the libraries that are compiled in", function()
    assert.matches("^MIT License.*Shaw Research.*SUCH DAMAGE.*Tolmachev.*Sean Barrett"
      .. ".*Moreland.*Google LLC.*PUC%-Rio.\n%*\n%* Permission",
                   T.read_file(prefix .. "/share/doc/clune/copyright"))
  end)

  it("has type definitions, and a man page with every command and variable of the help", function()
    assert.matches("function cl.kernel", T.read_file(prefix .. "/share/lua/5.4/clune/types/kernel.lua"))
    local page, help = T.read_file(prefix .. "/share/man/man1/clune.1"):gsub("\\%-", "-"), T.clune { "--help" }.out
    for _, pattern in ipairs { "%-%-%l+", "CLUNE_[%u_]+", "\n  clune (%l+)" } do
      for word in help:gmatch(pattern) do assert(page:find(word, 1, true), "the man page lacks " .. word) end
    end
  end)
end)

describe("the Debian package", function()
  if not T.has_program("dpkg-shlibdeps") then return pending("needs dpkg-dev") end

  it("names its dependencies, and works when unpacked", function()
    local folder = T.temp_dir()
    run { "cpack", "--config", packaging.build .. "/CPackConfig.cmake", "-B", folder }
    local depends = shell("dpkg-deb --field clune_*.deb Depends; dpkg-deb -x clune_*.deb root", nil, folder)
    for _, name in ipairs { "libc6", "liblua5.4-0", "ocl-icd-libopencl1", "pocl-opencl-icd | opencl-icd" } do
      assert(depends:find(name, 1, true), name .. " is not in " .. depends)
    end
    assert.is_nil(depends:find("clune"))
    check_tree(folder .. "/root/usr")
  end)
end)
