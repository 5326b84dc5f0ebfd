add_library(cairn_fortran SHARED cairn.f90)
add_library(Cairn::fortran ALIAS cairn_fortran)
target_link_libraries(cairn_fortran PUBLIC cairn_shared)
target_include_directories(cairn_fortran PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
set_target_properties(cairn_fortran PROPERTIES
  EXPORT_NAME fortran SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
