# Finds MPI. Without it the library compiles against a stand-in, and only the Python package can be linked.
find_package(MPI COMPONENTS C CXX)
if(NOT TARGET MPI::MPI_CXX)
  add_library(MPI::MPI_CXX INTERFACE IMPORTED)
  target_include_directories(MPI::MPI_CXX INTERFACE ${CMAKE_CURRENT_LIST_DIR}/include)
endif()
