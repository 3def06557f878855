-- From the top of a checkout: luarocks --lua-version=5.4 make scripts/package/clune-dev-1.rockspec
-- `luarocks install` fetches the source, so it needs a git URL here: scripts/rockspec writes one in.
rockspec_format = "3.0"
package = "clune"
version = "dev-1"
source = { url = "git+file://a URL for luarocks install comes from scripts/rockspec" }

description = {
  summary = "GPU arrays and kernels for Lua",
  detailed = "Arrays, reductions, scans and your own OpenCL C or CUDA C kernels on any OpenCL device.",
  license = "MIT",
  labels = { "gpu", "opencl", "numerical" },
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5" }
external_dependencies = { OPENCL = { header = "CL/cl.h" } }

-- LuaRocks moves all of LIBDIR to its folder of modules, so the libraries go there too. It breaks
-- symbolic links, so each library takes its soname, and clune.so is a stub that depends on one.
build = {
  type = "command",
  build_command = [[
    cmake -S . -B build-rock -DCLUNE_TESTS=OFF -DCLUNE_SCRIPT_LIBRARY=OFF \
      -DCMAKE_INSTALL_LIBDIR=lib -DCLUNE_MODULE_DIR=lib &&
    cmake --build build-rock --parallel "`nproc`"]],
  install_command = [[
    cmake --install build-rock --prefix "$(PREFIX)" --component libraries && cd "$(LIBDIR)" &&
    rm clune.so && for file in *.so.0.*; do mv "$file" "${file%.*.*}" || exit; done &&
    $(CC) -shared -o clune.so -Wl,--no-as-needed,-rpath,'$ORIGIN' libclune-lua.so.0]],
}
