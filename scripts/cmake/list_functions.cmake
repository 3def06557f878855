# Writes OUTPUT, a header that lists what the Lua module is made of: every TOPIC(name) in the folders
# of BASE, the files of BASE/lib, and their functions. It is touched only when a list changes.

# The first group of `pattern`, wherever it matches at the start of a line.
function(find_all result pattern text)
  string(REGEX MATCHALL "\n${pattern}" found "\n${text}")
  list(TRANSFORM found REPLACE "\n${pattern}" "\\1")
  set(${result} ${found} PARENT_SCOPE)
endfunction()

file(GLOB sources "${BASE}/*/*.c")
foreach(source IN LISTS sources)
  file(READ "${source}" text)
  find_all(names "TOPIC\\(([a-z_0-9]+)\\)" "${text}")
  foreach(name IN LISTS names)
    string(APPEND topics " ROW(${name})")
  endforeach()
endforeach()

file(GLOB sources "${BASE}/lib/*.lua")
foreach(source IN LISTS sources)
  get_filename_component(file "${source}" NAME_WE)
  string(APPEND files " ROW(${file})")
  file(READ "${source}" text)
  find_all(owners "local ([A-Za-z_]+) = require \"clune" "${text}")
  foreach(owner IN LISTS owners)
    find_all(names "function ${owner}\\.([a-z_0-9]+)" "${text}")
    foreach(name IN LISTS names)
      string(APPEND functions " ROW(${file}, ${owner}, ${name})")
    endforeach()
  endforeach()
endforeach()

file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "#define TOPIC_TABLE(ROW)${topics}
#define LIBRARY_FILE_TABLE(ROW)${files}
#define COMPOSITE_TABLE(ROW)${functions}
")
