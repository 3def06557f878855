pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)

# The helpers that all bindings share. They see Lua's headers but link no Lua: the program that
# loads a module supplies its own, and two copies in one process would corrupt each other.
file(GLOB core_sources CONFIGURE_DEPENDS core/*.c)
add_library(clune_binding STATIC ${core_sources})
target_include_directories(clune_binding PUBLIC core include)
target_include_directories(clune_binding SYSTEM PUBLIC ${LUA_INCLUDE_DIRS})
# A small call is mostly calls into Lua and the engine, so the jump through the PLT shows.
target_compile_options(clune_binding PUBLIC -fno-plt)
target_link_libraries(clune_binding PUBLIC clune::engine m)

# A folder without a CMakeLists.txt holds the module's sources, and Lua files to embed:
# FOLDER/NAME.lua becomes embedded_FOLDER_NAME_lua.
file(GLOB folder_files CONFIGURE_DEPENDS */*.c */*.lua)
file(GLOB subprojects CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM subprojects REPLACE "/CMakeLists.txt$" "")
set(folder_sources "")
set(lua_sources "")
foreach(file IN LISTS folder_files)
  get_filename_component(folder ${file} DIRECTORY)
  if(folder IN_LIST subprojects OR folder MATCHES "/(core|types)$")
    continue()
  elseif(file MATCHES "\\.c$")
    list(APPEND folder_sources ${file})
  else()
    list(APPEND lua_sources ${file})
  endif()
endforeach()

set(lister ${PROJECT_SOURCE_DIR}/scripts/cmake/list_functions.cmake)
set(lists ${CMAKE_CURRENT_BINARY_DIR}/generated/function_lists.h)
add_custom_command(OUTPUT ${lists} DEPENDS ${folder_files} ${lister} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DBASE=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=${lists} -P ${lister})

add_library(clune_lua SHARED ${lists} ${folder_sources})
add_library(clune::lua ALIAS clune_lua)
clune_embed(clune_lua ${CMAKE_CURRENT_SOURCE_DIR} ${lua_sources})
clune_embed(clune_lua ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/kernels/array/narrow.cl)
target_include_directories(clune_lua
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE . ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(clune_lua SYSTEM PUBLIC "$<BUILD_INTERFACE:${LUA_INCLUDE_DIRS}>")
target_link_libraries(clune_lua PUBLIC clune::engine PRIVATE clune_binding)
set_target_properties(clune_lua PROPERTIES
  OUTPUT_NAME clune-lua EXPORT_NAME lua VERSION ${PROJECT_VERSION} SOVERSION 0)

# With LUA_CPATH set to BUILD/lua/?.so, any Lua 5.4 can require clune and its optional modules.
set(module_folder ${PROJECT_BINARY_DIR}/lua)
file(MAKE_DIRECTORY ${module_folder})
add_custom_command(TARGET clune_lua POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -E create_symlink ../bindings/$<TARGET_SONAME_FILE_NAME:clune_lua>
          ${module_folder}/clune.so)

# clune_lua_module(NAME SOURCE...) makes the target clune_NAME_module, which exports
# luaopen_clune_NAME and is loaded only by require "clune.NAME".
function(clune_lua_module name)
  add_library(clune_${name}_module MODULE ${ARGN})
  target_link_libraries(clune_${name}_module PRIVATE clune_binding clune::lua)
  set_target_properties(clune_${name}_module PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${module_folder}/clune)
endfunction()

foreach(subproject IN LISTS subprojects)
  add_subdirectory(${subproject})
endforeach()
