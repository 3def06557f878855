# Tests of clune inside a host. They link the real libraries, and see only public headers.
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
foreach(topic limits opencl script state)
  add_executable(embed_${topic}_test ${topic}_test.c)
  target_link_libraries(embed_${topic}_test
    PRIVATE clune::lua OpenCL::OpenCL driver_layer PkgConfig::CMOCKA Threads::Threads)
  add_test(NAME embed_${topic} COMMAND embed_${topic}_test)
endforeach()

# Each uses clune from other programs, which a sanitized library cannot be loaded into.
set(topics install fetch)
if(TARGET clune_script)
  list(APPEND topics luajit)
endif()
foreach(topic IN LISTS topics)
  add_test(NAME embed_${topic} COMMAND clune_program tests/support/run.lua tests/embed/${topic}_spec.lua
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(embed_${topic} PROPERTIES LABELS unsanitized)
endforeach()
set_tests_properties(embed_fetch PROPERTIES COST 1000 LABELS "unsanitized;lengthy")
