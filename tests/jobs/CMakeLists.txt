if(NOT CAIRN_STUDY_PYTHON)
  return()
endif()
# Studies start ranks with the first mpirun on the path, which must be of this build's MPI.
if(IS_ABSOLUTE "${MPIEXEC_EXECUTABLE}")
  set(launcher ${CMAKE_CURRENT_BINARY_DIR}/bin/mpirun)
  file(CONFIGURE OUTPUT ${launcher} CONTENT "#!/bin/sh\nexec '@MPIEXEC_EXECUTABLE@' \"$@\"\n" @ONLY)
  file(CHMOD ${launcher} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()

foreach(name benchpark bootstrap scripts study slurm)
  add_test(NAME jobs.${name} COMMAND ${CAIRN_STUDY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py -v)
  set_tests_properties(jobs.${name} PROPERTIES LABELS jobs SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "${CAIRN_TEST_ENVIRONMENT};CAIRN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};CAIRN_SHARED_DIR=${CAIRN_SHARED_DIR}"
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}/bin)
endforeach()
