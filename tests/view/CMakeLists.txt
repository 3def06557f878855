# What needs SDL. The rest of the viewer's tests are in spec/.
if(NOT TARGET clune::viewer)
  return()
endif()

add_executable(viewer_test viewer_test.c)
target_link_libraries(viewer_test PRIVATE clune::viewer PkgConfig::CMOCKA m)
add_test(NAME viewer_test COMMAND viewer_test)

foreach(name window plot video reload flat_memory desktop)
  add_test(NAME view_${name}_spec COMMAND clune_program tests/support/run.lua tests/view/${name}_spec.lua
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(view_${name}_spec PROPERTIES ENVIRONMENT "SDL_VIDEODRIVER=dummy;CLUNE_SCALE=1")
endforeach()
# A sanitizer holds on to freed memory, and Xlib never frees some of its own.
set_tests_properties(view_flat_memory_spec view_desktop_spec PROPERTIES LABELS unsanitized)
set_property(TEST view_flat_memory_spec APPEND PROPERTY LABELS lengthy)
