# Random123's Philox is also compiled by the device. It is preprocessed as OpenCL C now and embedded, so
# nothing needs its headers at run time and its macros stay out of kernels.
find_path(RANDOM123_DIRECTORY philox.h PATH_SUFFIXES Random123 REQUIRED)
target_include_directories(clune_objects SYSTEM PRIVATE ${RANDOM123_DIRECTORY})
set(philox ${CMAKE_CURRENT_BINARY_DIR}/random123/philox.cl)
add_custom_command(
  OUTPUT ${philox}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_CURRENT_BINARY_DIR}/random123
  COMMAND ${CMAKE_C_COMPILER} -E -P -x c -undef -nostdinc -D__OPENCL_VERSION__=120
          "-DR123_STATIC_INLINE=static inline" -DR123_USE_64BIT=1 -DR123_USE_PHILOX_64BIT=0
          -Duint8_t=philox_uchar -Duint32_t=philox_uint -Duint64_t=philox_ulong
          ${RANDOM123_DIRECTORY}/philox.h -o ${philox}
  DEPENDS ${RANDOM123_DIRECTORY}/philox.h
  VERBATIM)
clune_embed(clune_objects ${CMAKE_CURRENT_BINARY_DIR} ${philox})
