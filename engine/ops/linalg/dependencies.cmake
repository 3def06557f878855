# Only the header is needed here. The library is loaded on first use.
find_path(LAPACKE_INCLUDE_DIR lapacke.h PATH_SUFFIXES lapacke openblas)
if(LAPACKE_INCLUDE_DIR)
  target_include_directories(clune_objects SYSTEM PRIVATE ${LAPACKE_INCLUDE_DIR})
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/lapack.c PROPERTIES COMPILE_DEFINITIONS HAS_LAPACKE)
  target_link_libraries(clune_objects PUBLIC ${CMAKE_DL_LIBS})
endif()
