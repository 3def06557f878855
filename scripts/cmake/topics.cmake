# Writes OUTPUT, a header that lists every TOPIC(name) in the folders of BASE. It is touched only
# when the list changes.
file(GLOB sources "${BASE}/*/*.c")
set(rows "")
foreach(source IN LISTS sources)
  file(STRINGS "${source}" lines REGEX "^TOPIC\\(")
  string(REGEX MATCHALL "\\([a-z_0-9]+\\)" names "${lines}")
  foreach(name IN LISTS names)
    string(APPEND rows " ROW${name}")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "#define TOPIC_TABLE(ROW)${rows}\n")
