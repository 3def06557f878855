# clune_embed(TARGET BASE FILE...) compiles text files into TARGET as zero-terminated strings.
# BASE/sort/move.cl becomes `const char embedded_sort_move_cl[]`.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${INPUT}" bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(WRITE "${OUTPUT}" "const char ${SYMBOL}[] = {${bytes} 0};\n")
  return()
endif()

function(clune_embed target base)
  foreach(input IN LISTS ARGN)
    file(RELATIVE_PATH name "${base}" "${input}")
    string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.c")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DINPUT=${input}" "-DOUTPUT=${output}" "-DSYMBOL=${symbol}"
              -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS "${input}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endforeach()
endfunction()
