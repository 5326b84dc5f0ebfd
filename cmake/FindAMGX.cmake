# Finds AmgX's shared library, under AMGX_ROOT if that is set, and defines the target AMGX::AMGX.
include(FindPackageHandleStandardArgs)

find_path(AMGX_INCLUDE_DIR amgx_c.h)
find_library(AMGX_LIBRARY amgxsh)
mark_as_advanced(AMGX_INCLUDE_DIR AMGX_LIBRARY)
find_package_handle_standard_args(AMGX REQUIRED_VARS AMGX_LIBRARY AMGX_INCLUDE_DIR)
if(AMGX_FOUND AND NOT TARGET AMGX::AMGX)
  add_library(AMGX::AMGX UNKNOWN IMPORTED)
  set_target_properties(AMGX::AMGX PROPERTIES
    IMPORTED_LOCATION ${AMGX_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${AMGX_INCLUDE_DIR})
endif()
