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
