# Finds hypre, under HYPRE_ROOT if that is set, and defines the target HYPRE::HYPRE.
#
# Debian's package and hypre's `configure` install no CMake package, so this looks for the files. A
# hypre built by CMake brings a package that knows its dependencies, and that is used where it exists.
include(FindPackageHandleStandardArgs)

find_path(HYPRE_INCLUDE_DIR HYPRE_config.h PATH_SUFFIXES hypre)
find_library(HYPRE_LIBRARY HYPRE)
mark_as_advanced(HYPRE_INCLUDE_DIR HYPRE_LIBRARY)
if(HYPRE_INCLUDE_DIR)
  file(READ ${HYPRE_INCLUDE_DIR}/HYPRE_config.h hypre_config)
  string(REGEX MATCH "\n#define HYPRE_RELEASE_VERSION +\"([0-9.]+)" hypre_version "${hypre_config}")
  set(HYPRE_VERSION ${CMAKE_MATCH_1})
  set(hypre_unusable "")
  if(hypre_config MATCHES "\n#define (HYPRE_SINGLE|HYPRE_LONG_DOUBLE|HYPRE_COMPLEX|HYPRE_SEQUENTIAL) ")
    set(hypre_unusable "Cairn needs a hypre with MPI and real doubles, and this one has ${CMAKE_MATCH_1}")
  endif()
  string(COMPARE EQUAL "${hypre_unusable}" "" HYPRE_USABLE)
endif()
find_package_handle_standard_args(HYPRE REQUIRED_VARS HYPRE_LIBRARY HYPRE_INCLUDE_DIR HYPRE_USABLE
  VERSION_VAR HYPRE_VERSION REASON_FAILURE_MESSAGE "${hypre_unusable}")
if(NOT HYPRE_FOUND OR TARGET HYPRE::HYPRE)
  return()
endif()

get_filename_component(hypre_folder ${HYPRE_LIBRARY} DIRECTORY)
if(EXISTS ${hypre_folder}/cmake/HYPRE/HYPREConfig.cmake)
  find_package(HYPRE CONFIG REQUIRED PATHS ${hypre_folder}/cmake/HYPRE NO_DEFAULT_PATH)
  return()
endif()
add_library(HYPRE::HYPRE UNKNOWN IMPORTED)
set_target_properties(HYPRE::HYPRE PROPERTIES
  IMPORTED_LOCATION ${HYPRE_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${HYPRE_INCLUDE_DIR})
if(hypre_config MATCHES "\n#define HYPRE_USING_CUDA ")
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(HYPRE::HYPRE INTERFACE CUDA::cudart CUDA::cusparse CUDA::curand CUDA::cublas CUDA::cusolver)
endif()
