# Never sanitized, so that it can stand under a program that is not.
add_library(driver_layer SHARED driver_layer.c)
target_include_directories(driver_layer PUBLIC .)
target_compile_definitions(driver_layer PRIVATE LAYER_PATH="$<TARGET_FILE:driver_layer>")
target_compile_options(driver_layer PRIVATE -fno-sanitize=all)
target_link_options(driver_layer PRIVATE -fno-sanitize=all)

# The engine and the bindings once more, linked so that their calls into libc pass through inject.c.
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
set(wrapped
  malloc calloc realloc aligned_alloc strdup strndup free
  open64 read linkat fstat64 fopen64 fdopen fread fwrite fflush fsync fclose rename mkdir opendir)
list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")
function(add_fault_host host)
  add_executable(${host} host.c embedding.c inject.c
    $<TARGET_OBJECTS:clune_lua> $<TARGET_OBJECTS:clune_binding> $<TARGET_OBJECTS:clune_view_module>)
  target_include_directories(${host} PRIVATE
    ${PROJECT_SOURCE_DIR}/bindings/include ${PROJECT_SOURCE_DIR}/bindings/core)
  target_link_libraries(${host} PRIVATE clune_objects driver_layer PkgConfig::LUA ${CMAKE_DL_LIBS})
  target_link_options(${host} PRIVATE ${wrapped})
endfunction()

add_fault_host(fault_host)
if(TARGET clune_viewer)
  pkg_check_modules(SDL2 REQUIRED IMPORTED_TARGET sdl2)
  pkg_check_modules(VIEWER_STB REQUIRED IMPORTED_TARGET stb)
  target_sources(fault_host PRIVATE $<TARGET_OBJECTS:clune_viewer> $<TARGET_OBJECTS:clune_window_module>)
  target_compile_definitions(fault_host PRIVATE WITH_VIEWER)
  target_link_libraries(fault_host PRIVATE PkgConfig::SDL2 PkgConfig::VIEWER_STB)
endif()

# A host of its own, because MPI's libraries hook memory and signals as they load. The program keeps
# to this machine by settings that only MPICH is known to follow.
if(TARGET clune_mpi_module)
  find_package(MPI REQUIRED COMPONENTS C)
endif()
if(TARGET clune_mpi_module AND MPI_C_LIBRARIES MATCHES "mpich")
  add_fault_host(fault_host_mpi)
  target_sources(fault_host_mpi PRIVATE $<TARGET_OBJECTS:clune_mpi_module>)
  target_compile_definitions(fault_host_mpi PRIVATE WITH_MPI)
  target_link_libraries(fault_host_mpi PRIVATE MPI::MPI_C)
endif()

function(add_fault_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77)
  if(name MATCHES "^(odd_device|soak)")
    set_property(TEST ${name} APPEND PROPERTY LABELS lengthy)
  endif()
endfunction()

file(GLOB programs CONFIGURE_DEPENDS programs/*.lua)
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  set(host fault_host)
  if(TARGET fault_host_${name})
    set(host fault_host_${name})
  endif()
  add_fault_test(faults_${name} "faults;seeded" ${host} sweep.lua ${name})
  add_fault_test(odd_device_${name} "odd;seeded" ${host} odd_devices.lua ${name})
endforeach()
add_fault_test(soak seeded fault_host soak.lua)
add_fault_test(collections "" fault_host collections.lua)
