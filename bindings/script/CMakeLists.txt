# libclune-script: the bindings once more, with a static Lua whose names nobody else can see. A shared
# one would not do: once a host has loaded it beside LuaJIT, its calls to itself go to LuaJIT.
option(CLUNE_SCRIPT_LIBRARY "Build libclune-script if a static Lua 5.4 is found" ON)
if(NOT CLUNE_SCRIPT_LIBRARY)
  return()
endif()
find_library(CLUNE_STATIC_LUA NAMES liblua5.4.a liblua-5.4.a liblua54.a liblua.a
             HINTS ${LUA_LIBDIR} DOC "The static Lua 5.4 for libclune-script")
if(NOT CLUNE_STATIC_LUA)
  message(STATUS "libclune-script will not be built: set CLUNE_STATIC_LUA to a static Lua 5.4")
  return()
endif()

add_library(clune_script SHARED private_lua.c
  "$<FILTER:$<TARGET_OBJECTS:clune_lua>,EXCLUDE,/host/state\\.c>")
add_library(clune::script ALIAS clune_script)
add_dependencies(clune_script clune_lua)
target_include_directories(clune_script PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../include>)
get_target_property(module_libraries clune_lua LINK_LIBRARIES)
target_link_libraries(clune_script PUBLIC clune::engine PRIVATE ${module_libraries} ${CLUNE_STATIC_LUA} m)

set(wrapped stdin stdout stderr dlopen dlerror)
list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")
# Its calls to itself must not reach a libclune-lua in the same process. LuaJIT may unload a library
# before it runs the finalizers that call it.
target_link_options(clune_script PRIVATE ${wrapped} LINKER:-Bsymbolic LINKER:-z,nodelete)
set_target_properties(clune_script PROPERTIES
  OUTPUT_NAME clune-script EXPORT_NAME script VERSION ${PROJECT_VERSION} SOVERSION 0
  CLUNE_EXPORTS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# With LUA_PATH set to BUILD/luajit/?.lua, LuaJIT can require clune.host.
file(RELATIVE_PATH to_libraries ${PROJECT_BINARY_DIR}/luajit/clune ${CMAKE_CURRENT_BINARY_DIR})
configure_file(host.lua ${PROJECT_BINARY_DIR}/luajit/clune/host.lua @ONLY)
