# stb is compiled in, not linked: its library has global settings that a host program may change.
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
target_include_directories(clune_objects SYSTEM PRIVATE ${STB_INCLUDE_DIR})
# Its JPEG code shifts bits out of signed integers.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/image_codecs.c PROPERTIES COMPILE_OPTIONS -fwrapv)

find_package(ZLIB REQUIRED)
target_link_libraries(clune_objects PUBLIC ZLIB::ZLIB)

clune_optional_library(zip zip.h ${CMAKE_CURRENT_LIST_DIR}/npz.c)
clune_optional_library(sndfile sndfile.h ${CMAKE_CURRENT_LIST_DIR}/sound.c)
