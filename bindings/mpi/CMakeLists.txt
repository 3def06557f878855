# clune.mpi is built if MPI is installed. Nothing else links MPI, or knows of this module.
option(CLUNE_MPI "Build clune.mpi if MPI is found" ON)
if(CLUNE_MPI)
  find_package(MPI COMPONENTS C QUIET)
endif()
if(NOT CLUNE_MPI OR NOT MPI_C_FOUND)
  message(STATUS "clune.mpi will not be built")
  target_sources(clune_lua PRIVATE absent.c)
  return()
endif()

find_package(OpenCL REQUIRED)
clune_lua_module(mpi farewell.c functions.c job.c transfer.c)
target_link_libraries(clune_mpi_module PRIVATE MPI::MPI_C OpenCL::OpenCL)
# For on_exit, whose handler also needs the module to stay mapped after lua_close.
target_compile_definitions(clune_mpi_module PRIVATE _DEFAULT_SOURCE)
target_link_options(clune_mpi_module PRIVATE LINKER:-z,nodelete)
