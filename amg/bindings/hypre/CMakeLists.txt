# The adapter is a library of its own, so that Cairn::cairn does not need hypre.
add_library(cairn_hypre SHARED adapter.cpp)
add_library(Cairn::hypre ALIAS cairn_hypre)
target_link_libraries(cairn_hypre PUBLIC cairn_shared HYPRE::HYPRE)
target_include_directories(cairn_hypre PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(cairn_hypre PROPERTIES
  EXPORT_NAME hypre SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
