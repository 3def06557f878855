# What `cmake --install` gives. Everything finds the rest by relative paths, so the tree can move.
# The component `libraries` is what a Lua interpreter needs.
include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/notices.cmake)

set(CLUNE_MODULE_DIR "" CACHE STRING "Where to install the Lua module, if not LIBDIR/lua/5.4")
set(module_folder ${CMAKE_INSTALL_LIBDIR}/lua/5.4)
if(CLUNE_MODULE_DIR)
  set(module_folder ${CLUNE_MODULE_DIR})
endif()
set(generated ${PROJECT_BINARY_DIR}/package)

# The path from one installed folder to another. Each is absolute, or starts at the prefix.
function(clune_path_between result from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/" NORMALIZE)
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/" NORMALIZE)
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY "${from}")
  set(${result} "${to}" PARENT_SCOPE)
endfunction()

function(clune_find_libraries_from target folder)
  clune_path_between(path "${folder}" "${CMAKE_INSTALL_LIBDIR}")
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${path}")
endfunction()

function(clune_write_pkg_config name description requires)
  clune_path_between(to_libraries ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_LIBDIR})
  clune_path_between(to_headers ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Does nothing for a library that is not being built.
function(clune_install_library target headers description requires)
  if(NOT TARGET ${target})
    return()
  endif()
  clune_find_libraries_from(${target} ${CMAKE_INSTALL_LIBDIR})
  install(TARGETS ${target} EXPORT clune
          LIBRARY COMPONENT libraries NAMELINK_COMPONENT Unspecified
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${headers}/ TYPE INCLUDE)
  get_target_property(name ${target} OUTPUT_NAME)
  clune_write_pkg_config(${name} "${description}" "${requires}")
endfunction()

function(clune_install_lua_modules)
  # The loader takes $ORIGIN from the link's folder.
  clune_find_libraries_from(clune_lua ${module_folder})
  clune_path_between(path ${module_folder} ${CMAKE_INSTALL_LIBDIR})
  get_target_property(soversion clune_lua SOVERSION)
  file(CREATE_LINK ${path}/libclune-lua.so.${soversion} ${generated}/clune.so SYMBOLIC)
  install(FILES ${generated}/clune.so DESTINATION ${module_folder} COMPONENT libraries)

  clune_find_targets(modules MODULE_LIBRARY ${PROJECT_SOURCE_DIR})
  foreach(module IN LISTS modules)
    clune_find_libraries_from(${module} ${module_folder}/clune)
    install(TARGETS ${module} DESTINATION ${module_folder}/clune COMPONENT libraries)
  endforeach()
endfunction()

clune_install_library(clune_engine engine/include "${PROJECT_DESCRIPTION}" "")
clune_install_library(clune_viewer engine/viewer/include "A window for clune's arrays" clune)
clune_install_library(clune_lua bindings/include "clune for programs that embed Lua"
                      "clune ${CLUNE_HOST_LUA_MODULE_NAME}")
clune_install_library(clune_script bindings/include "clune's scripts, with a private Lua 5.4" clune)

if(TARGET clune_script)
  set(luajit_folder ${CMAKE_INSTALL_DATADIR}/lua/5.1/clune)
  clune_path_between(to_libraries ${luajit_folder} ${CMAKE_INSTALL_LIBDIR})
  configure_file(bindings/script/host.lua ${generated}/host.lua @ONLY)
  install(FILES ${generated}/host.lua DESTINATION ${luajit_folder})
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clune)
install(EXPORT clune NAMESPACE clune:: FILE clune-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${generated}/clune-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/clune-config.cmake ${CMAKE_CURRENT_LIST_DIR}/host_lua.cmake
              ${generated}/clune-config-version.cmake DESTINATION ${package_folder})

set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/clune)
clune_write_notices(${generated}/copyright)
install(FILES ${generated}/copyright DESTINATION ${documents} COMPONENT libraries)
install(DIRECTORY docs/ DESTINATION ${documents} PATTERN "*.1" EXCLUDE)

if(CLUNE_LUA)
  clune_install_lua_modules()
  clune_find_libraries_from(clune_program ${CMAKE_INSTALL_BINDIR})
  install(TARGETS clune_program)
  install(DIRECTORY bindings/types DESTINATION ${CMAKE_INSTALL_DATADIR}/lua/5.4/clune)
  install(DIRECTORY bindings/lib DESTINATION ${CMAKE_INSTALL_DATADIR}/lua/5.4/clune/types)
  install(DIRECTORY demos DESTINATION ${CMAKE_INSTALL_DATADIR}/clune)
  install(FILES docs/clune.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
