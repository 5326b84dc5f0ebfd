# How a folder becomes a target.

# Sets `result` to the sources in and below the current folder. nvcc, if there is one, compiles those that
# include linalg/exec/launch.hpp. A subfolder named cuda counts only with CUDA, and no_cuda only without.
function(cairn_sources result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
  if(CAIRN_CUDA)
    list(FILTER sources EXCLUDE REGEX "^no_cuda/")
    foreach(source IN LISTS sources)
      file(STRINGS ${source} launches REGEX "^#include \"linalg/exec/launch.hpp\"")
      if(launches)
        set_source_files_properties(${source} PROPERTIES LANGUAGE CUDA)
      endif()
    endforeach()
  else()
    list(FILTER sources EXCLUDE REGEX "^cuda/")
  endif()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# One layer of the library.
function(cairn_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  cairn_sources(sources)
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC ${arg_USES})
  set_property(GLOBAL APPEND PROPERTY CAIRN_LAYERS ${name})
endfunction()
