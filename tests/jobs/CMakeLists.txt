if(NOT CAIRN_STUDY_PYTHON)
  return()
endif()
foreach(name benchpark bootstrap scripts study slurm)
  add_test(NAME jobs.${name} COMMAND ${CAIRN_STUDY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py -v)
  set_tests_properties(jobs.${name} PROPERTIES LABELS jobs SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "${CAIRN_TEST_ENVIRONMENT};CAIRN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};CAIRN_SHARED_DIR=${CAIRN_SHARED_DIR}")
endforeach()
