# libFuzzer comes with Clang, so these programs are compiled apart from the rest, by any Clang that
# is installed.
find_program(CLUNE_FUZZ_COMPILER clang)
if(CLUNE_FUZZ_COMPILER)
  execute_process(COMMAND ${CLUNE_FUZZ_COMPILER} --print-runtime-dir OUTPUT_VARIABLE runtimes
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  file(GLOB libfuzzer "${runtimes}/libclang_rt.fuzzer*")
endif()
if(NOT libfuzzer)
  message(STATUS "Clang with libFuzzer was not found: nothing will be fuzzed")
  return()
endif()

set(engine ${PROJECT_SOURCE_DIR}/engine)
set(base base/dtype.c base/error.c base/layout.c base/scalar.c base/text.c)
set(npy_sources io/npy_header.c)
set(table_sources base/decode.c base/hash.c io/cells.c io/encoding.c io/number.c io/table_layout.c
                  io/table_names.c io/table_parse.c io/units.c io/words.c)
file(GLOB headers CONFIGURE_DEPENDS ${engine}/base/*.h ${engine}/io/*.h ${engine}/include/clune/*.h)

foreach(parser npy table)
  set(sources ${base} ${${parser}_sources})
  list(TRANSFORM sources PREPEND ${engine}/)
  list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/${parser}.c)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/fuzz_${parser})
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${CLUNE_FUZZ_COMPILER} -std=c11 -D_XOPEN_SOURCE=700 -O1 -g1
            -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
            -I${engine} -I${engine}/include ${sources} -lxxhash -lm -o ${program}
    DEPENDS ${sources} ${headers}
    VERBATIM)
  add_custom_target(fuzzer_${parser} ALL DEPENDS ${program})
  add_test(NAME fuzz_${parser} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${program} ${parser})
  set_tests_properties(fuzz_${parser} PROPERTIES LABELS "seeded;lengthy")
endforeach()

# Not built: this gives editors and linters the compiler's options for the two files.
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL npy.c table.c)
target_include_directories(fuzz_sources PRIVATE ${engine} ${engine}/include)

add_subdirectory(cuda)
