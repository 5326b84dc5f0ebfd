cmake_minimum_required(VERSION 3.22)
project(Cairn VERSION 0.1.0 DESCRIPTION "Algebraic multigrid for GPU clusters" LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
option(CAIRN_PROGRAMS "Build cairn, amg2006 and amg2023" ${PROJECT_IS_TOP_LEVEL})
option(CAIRN_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

# Each folder is a target that includes only from the folders before it.
add_subdirectory(amg/core)
add_subdirectory(amg/sparse)
add_subdirectory(amg/dist)
add_subdirectory(coarsen)
add_subdirectory(relax)
add_subdirectory(interp)
add_subdirectory(amg/solver)
add_subdirectory(amg/api)

if(CAIRN_PROGRAMS)
  add_subdirectory(drivers)
endif()
if(CAIRN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
