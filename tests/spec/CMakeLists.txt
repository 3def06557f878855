# Each NAME_spec.lua is a busted file that runs inside the clune program. A first line such as
# "-- labels: seeded unsanitized" gives its test those CTest labels.
file(GLOB specs CONFIGURE_DEPENDS *_spec.lua)
foreach(spec IN LISTS specs)
  get_filename_component(name ${spec} NAME_WE)
  add_test(NAME ${name} COMMAND clune_program tests/support/run.lua ${spec}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  file(STRINGS ${spec} labels LIMIT_COUNT 1 REGEX "^-- labels: ")
  string(REPLACE "-- labels: " "" labels "${labels}")
  string(REPLACE " " ";" labels "${labels}")
  set_tests_properties(${name} PROPERTIES LABELS "spec;${labels}")
endforeach()

add_test(NAME selftest COMMAND clune_program selftest)
