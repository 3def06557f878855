# Compiler settings that every target of the project shares.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64 CL_TARGET_OPENCL_VERSION=120)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers -ffp-contract=off)
# Recording an operation makes dozens of short calls into Lua and the engine.
add_compile_options(-fno-plt -fno-semantic-interposition)
if(CLUNE_WERROR)
  add_compile_options(-Werror)
endif()
if(CLUNE_SANITIZE)
  add_compile_options(-fsanitize=${CLUNE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CLUNE_SANITIZE})
endif()

# The targets of a TYPE, such as SHARED_LIBRARY, in a folder and those below it.
function(clune_find_targets result type folder)
  set(found "")
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(target_type ${target} TYPE)
    if(target_type MATCHES "^(${type})$")
      list(APPEND found ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    clune_find_targets(below "${type}" ${child})
    list(APPEND found ${below})
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Hidden visibility alone still exports the linker's own symbols, such as _end. A library
# may name a list of its own in the property CLUNE_EXPORTS.
function(clune_limit_exports)
  clune_find_targets(libraries "SHARED_LIBRARY|MODULE_LIBRARY" ${PROJECT_SOURCE_DIR})
  foreach(library IN LISTS libraries)
    get_target_property(exports ${library} CLUNE_EXPORTS)
    if(NOT exports)
      set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    endif()
    target_link_options(${library} PRIVATE "LINKER:--version-script=${exports}")
  endforeach()
endfunction()
