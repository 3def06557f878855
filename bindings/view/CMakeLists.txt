# clune.view draws into files by itself, and loads clune.window, and with it SDL, only when needed.
include(GNUInstallDirs)

file(GLOB view_files CONFIGURE_DEPENDS *.lua)
set(view_rows "")
foreach(file IN LISTS view_files)
  get_filename_component(name ${file} NAME_WE)
  string(APPEND view_rows " ROW(${name})")
endforeach()
file(CONFIGURE OUTPUT generated/view_files.h CONTENT "#define VIEW_FILES(ROW)${view_rows}\n")

clune_lua_module(view process.c raster.c view.c watch.c)
file(GLOB view_kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/view/*.cl)
clune_embed(clune_view_module ${PROJECT_SOURCE_DIR}/kernels ${view_kernels})
clune_embed(clune_view_module ${CMAKE_CURRENT_SOURCE_DIR} ${view_files})
target_include_directories(clune_view_module PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(clune_view_module PRIVATE ${CMAKE_DL_LIBS})

file(RELATIVE_PATH installed_demos
  ${CMAKE_INSTALL_FULL_LIBDIR}/lua/5.4/clune ${CMAKE_INSTALL_FULL_DATADIR}/clune/demos)
target_compile_definitions(clune_view_module PRIVATE INSTALLED_DEMOS="${installed_demos}")
# A link, so that editing a demo needs no build.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/demos ${PROJECT_BINARY_DIR}/lua/demos SYMBOLIC)

if(TARGET clune::viewer)
  clune_lua_module(window window.c)
  target_link_libraries(clune_window_module PRIVATE clune::viewer)
endif()
