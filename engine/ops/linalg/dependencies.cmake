clune_optional_library(lapacke lapacke.h ${CMAKE_CURRENT_LIST_DIR}/lapack.c)
