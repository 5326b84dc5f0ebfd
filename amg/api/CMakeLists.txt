find_package(nlohmann_json REQUIRED)
cairn_layer(cairn_api SOURCES build_info.cpp options.cpp room.cpp solver.cpp USES cairn_solver)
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

# The library is the objects of every layer.
get_property(layers GLOBAL PROPERTY CAIRN_LAYERS)
add_library(cairn)
add_library(Cairn::cairn ALIAS cairn)
target_link_libraries(cairn PUBLIC MPI::MPI_CXX)
foreach(layer IN LISTS layers)
  target_link_libraries(cairn PRIVATE $<BUILD_INTERFACE:${layer}>)
endforeach()
target_include_directories(cairn PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/amg/core/include>)

# For the programs and tests, which also use the layers' own headers.
add_library(cairn_internal INTERFACE)
target_link_libraries(cairn_internal INTERFACE cairn ${layers})
