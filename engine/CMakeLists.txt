find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c runtime/*.c array/*.c ops/*.c cuda/*.c io/*.c)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
list(FILTER kernels EXCLUDE REGEX "/kernels/view/[^/]*$") # those belong to clune.view

# Only tests link these objects directly. Everything else links the library and sees include/ alone.
add_library(clune_objects OBJECT ${sources})
clune_embed(clune_objects ${PROJECT_SOURCE_DIR}/kernels ${kernels})
target_include_directories(clune_objects PUBLIC include .)
target_link_libraries(clune_objects PUBLIC OpenCL::OpenCL Threads::Threads m)

# A folder that needs a library of its own finds it in a dependencies.cmake beside its sources.
file(GLOB_RECURSE dependency_files CONFIGURE_DEPENDS dependencies.cmake)
foreach(dependency_file IN LISTS dependency_files)
  include(${dependency_file})
endforeach()

add_library(clune_engine SHARED)
add_library(clune::engine ALIAS clune_engine)
target_link_libraries(clune_engine PRIVATE clune_objects)
target_include_directories(clune_engine PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# Drivers keep threads running, so the library must stay mapped after a dlclose.
target_link_options(clune_engine PRIVATE LINKER:-z,nodelete)
set_target_properties(clune_engine PROPERTIES
  OUTPUT_NAME clune EXPORT_NAME engine VERSION ${PROJECT_VERSION} SOVERSION 0)

add_subdirectory(viewer)
