# The adapter is a library of its own, so that Cairn::cairn does not need hypre.
add_library(cairn_hypre_objects OBJECT adapter.cpp)
if(CAIRN_CUDA)
  set_source_files_properties(adapter.cpp PROPERTIES LANGUAGE CUDA)
endif()
target_include_directories(cairn_hypre_objects PUBLIC include)
target_link_libraries(cairn_hypre_objects PUBLIC cairn_api HYPRE::HYPRE)

add_library(cairn_hypre SHARED)
add_library(Cairn::hypre ALIAS cairn_hypre)
target_link_libraries(cairn_hypre PUBLIC cairn_shared HYPRE::HYPRE PRIVATE cairn_hypre_objects)
target_include_directories(cairn_hypre PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(cairn_hypre PROPERTIES
  EXPORT_NAME hypre SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
