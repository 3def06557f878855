# Tests of engine/runtime. They watch the driver, and change how it behaves, through a layer.
add_library(runtime_fixture OBJECT fixture.c)
target_link_libraries(runtime_fixture PUBLIC clune_objects driver_layer PkgConfig::CMOCKA)

foreach(topic context pool transfer kernel cache process hidden_driver deferred)
  add_executable(runtime_${topic}_test ${topic}_test.c)
  target_link_libraries(runtime_${topic}_test PRIVATE runtime_fixture clune_objects)
  add_test(NAME runtime_${topic} COMMAND runtime_${topic}_test)
endforeach()
target_link_options(runtime_hidden_driver_test PRIVATE LINKER:--wrap=access LINKER:--wrap=dlopen)
