# find_package(clune [COMPONENTS engine lua script viewer]) gives clune::engine and, where they were
# built, clune::lua, clune::script and clune::viewer. Only clune::lua needs anything else: Lua 5.4.
if(NOT TARGET clune::engine)
  include("${CMAKE_CURRENT_LIST_DIR}/clune-targets.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/host_lua.cmake")
  if(TARGET clune::lua)
    clune_supply_lua(clune::lua)
  endif()
endif()

foreach(clune_component IN LISTS clune_FIND_COMPONENTS)
  if(TARGET clune::${clune_component})
    set(clune_${clune_component}_FOUND TRUE)
  elseif(clune_FIND_REQUIRED_${clune_component})
    set(clune_FOUND FALSE)
    set(clune_NOT_FOUND_MESSAGE "this clune was built without its component '${clune_component}'")
  endif()
endforeach()
