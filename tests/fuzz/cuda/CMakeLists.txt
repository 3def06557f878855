file(GLOB sources CONFIGURE_DEPENDS ${engine}/cuda/*.c)
file(GLOB headers CONFIGURE_DEPENDS ${engine}/base/*.h ${engine}/cuda/*.h)
file(GLOB prelude CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/cuda/*
     ${PROJECT_SOURCE_DIR}/kernels/array/narrow.cl)
list(APPEND sources ${engine}/base/error.c ${engine}/base/hash.c ${engine}/base/lexer.c ${engine}/base/text.c
     ${CMAKE_CURRENT_SOURCE_DIR}/translate.c)

add_library(fuzz_cuda_prelude STATIC)
clune_embed(fuzz_cuda_prelude ${PROJECT_SOURCE_DIR}/kernels ${prelude})
# Clang links this, and cannot take another compiler's sanitizer hooks.
target_compile_options(fuzz_cuda_prelude PRIVATE -fno-sanitize=all)

set(program ${CMAKE_CURRENT_BINARY_DIR}/fuzz_cuda)
add_custom_command(
  OUTPUT ${program}
  COMMAND ${CLUNE_FUZZ_COMPILER} -std=c11 -D_XOPEN_SOURCE=700 -O1 -g1 -DCUDA_EXACT_ARENA
          -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
          -fno-sanitize-coverage=trace-cmp -I${engine} -I${engine}/include ${XXHASH_CFLAGS} ${sources}
          $<TARGET_FILE:fuzz_cuda_prelude> ${XXHASH_LDFLAGS} -lm -o ${program}
  DEPENDS ${sources} ${headers} fuzz_cuda_prelude
  VERBATIM)
add_custom_target(fuzzer_cuda ALL DEPENDS ${program})
add_test(NAME fuzz_cuda COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${program})
set_tests_properties(fuzz_cuda PROPERTIES LABELS "seeded;lengthy")

# Not built: this gives editors and linters the compiler's options for the file.
add_library(fuzz_cuda_source OBJECT EXCLUDE_FROM_ALL translate.c)
target_include_directories(fuzz_cuda_source PRIVATE ${engine} ${engine}/include)
