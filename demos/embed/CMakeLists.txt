# Hosts in C. This folder also builds by itself, against an installed clune.
cmake_minimum_required(VERSION 3.20)
project(clune_hosts LANGUAGES C)

if(NOT TARGET clune::engine)
  find_package(clune REQUIRED COMPONENTS lua)
endif()
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

add_executable(plain plain.c)
target_link_libraries(plain PRIVATE clune::engine)

add_executable(simulation simulation.c)
target_link_libraries(simulation PRIVATE clune::lua OpenCL::OpenCL)

if(TARGET clune::script)
  add_executable(worker worker.c)
  target_link_libraries(worker PRIVATE clune::script Threads::Threads)
endif()
