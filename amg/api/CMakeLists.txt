find_package(nlohmann_json REQUIRED)
cairn_layer(cairn_api USES cairn_solver)
target_include_directories(cairn_api PUBLIC include)
target_link_libraries(cairn_api PRIVATE nlohmann_json::nlohmann_json)

# The commit is read when CMake runs, and CMake runs again when the commit changes.
set(commit unknown)
if(EXISTS ${PROJECT_SOURCE_DIR}/.git)
  execute_process(COMMAND git rev-parse --git-path logs/HEAD --short HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    OUTPUT_VARIABLE answer ERROR_QUIET)
  if(answer MATCHES "^([^\n]+)\n([0-9a-f]+)")
    set(commit ${CMAKE_MATCH_2})
    cmake_path(ABSOLUTE_PATH CMAKE_MATCH_1 BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE log)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${log})
  endif()
endif()
set_source_files_properties(build_info.cpp PROPERTIES
  COMPILE_DEFINITIONS "CAIRN_VERSION=\"${PROJECT_VERSION}\";CAIRN_COMMIT=\"${commit}\"")

# The library is the objects of every layer. Callers get it shared, so that it brings its own C++,
# OpenMP and CUDA runtimes into C and Fortran programs.
get_property(layers GLOBAL PROPERTY CAIRN_LAYERS)
add_library(cairn_shared SHARED)
add_library(Cairn::cairn ALIAS cairn_shared)
target_link_libraries(cairn_shared PUBLIC $<BUILD_INTERFACE:MPI::MPI_CXX> PRIVATE ${layers})
target_include_directories(cairn_shared PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/linalg/exec/include>)
target_link_options(cairn_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(cairn_shared PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  OUTPUT_NAME cairn EXPORT_NAME cairn SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The programs and tests link it statically, and also use the layers' own headers.
add_library(cairn STATIC EXCLUDE_FROM_ALL)
target_link_libraries(cairn PRIVATE ${layers})
add_library(cairn_internal INTERFACE)
target_link_libraries(cairn_internal INTERFACE cairn ${layers})
