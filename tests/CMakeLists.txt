# Open MPI refuses to run as root or on more ranks than cores without these; other MPIs ignore them.
set(CAIRN_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
  OMP_NUM_THREADS=1 ASAN_OPTIONS=detect_leaks=0)
# Studies and scripts start ranks with the first launcher on the path, which must be of this build's MPI.
if(IS_ABSOLUTE "${MPIEXEC_EXECUTABLE}")
  foreach(name mpirun mpiexec)
    set(launcher ${CMAKE_CURRENT_BINARY_DIR}/launcher/${name})
    file(CONFIGURE OUTPUT ${launcher} CONTENT "#!/bin/sh\nexec '@MPIEXEC_EXECUTABLE@' \"$@\"\n" @ONLY)
    file(CHMOD ${launcher} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  endforeach()
  list(APPEND CAIRN_TEST_ENVIRONMENT CAIRN_LAUNCHER_DIR=${CMAKE_CURRENT_BINARY_DIR}/launcher)
endif()
set(CAIRN_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "Outside test files; their tests skip without it")

# The tests' own code takes far longer to optimise than to run. The sanitizers would make it too slow without.
if(NOT CAIRN_SANITIZE)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
endif()

add_library(cairn_test_main STATIC support/backends.cpp support/main.cpp)
target_link_libraries(cairn_test_main PUBLIC cairn_internal GTest::gtest GTest::gmock)

# Runs a GoogleTest program on each of RANKS ranks, as the tests NAME.1, NAME.2, ... A run in which
# every selected test skips shows as skipped.
function(cairn_mpi_test name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "FILTER" "RANKS;LABELS")
  if(NOT arg_FILTER)
    set(arg_FILTER *)
  endif()
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${name}.${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
      $<TARGET_FILE:${program}> --gtest_filter=${arg_FILTER})
    set_tests_properties(${name}.${ranks} PROPERTIES LABELS "${arg_LABELS}" SKIP_RETURN_CODE 77 TIMEOUT 900
      PROCESSORS ${ranks} ENVIRONMENT "${CAIRN_TEST_ENVIRONMENT};CAIRN_SHARED_DIR=${CAIRN_SHARED_DIR}")
  endforeach()
endfunction()

# Shows as skipped in place of tests that cannot be built.
function(cairn_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
