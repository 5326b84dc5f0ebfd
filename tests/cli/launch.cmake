# Runs `cairn solve` under the launcher in LAUNCH.
function(expect status once)
  execute_process(COMMAND ${LAUNCH} solve --device cpu ${ARGN}
    RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE output)
  string(REGEX MATCHALL "${once}" found "${output}")
  list(LENGTH found times)
  if(NOT result STREQUAL status OR NOT times EQUAL 1)
    message(SEND_ERROR "${ARGN}: wanted status ${status} and '${once}' once, got ${result} and:\n${output}")
  endif()
endfunction()

expect(0 "converged in" --problem laplace -n 12)
expect(1 "NOT converged" --problem laplace -n 12 --max-iterations 1)
expect(2 "cairn: error" --problem laplace -n 12 -P 3 1 1)
expect(3 "cairn: error" --problem laplace -n 100000)

# A report that is lost is status 2, and the results are still written. A launcher would take the report itself.
function(expect_lost_report)
  set(json ${CMAKE_CURRENT_BINARY_DIR}/lost_report.json)
  execute_process(COMMAND ${ARGN} ${json} OUTPUT_FILE /dev/full RESULT_VARIABLE result ERROR_VARIABLE output)
  if(NOT result STREQUAL 2 OR NOT output MATCHES "standard output" OR NOT EXISTS ${json})
    message(SEND_ERROR "${ARGN} >/dev/full: wanted status 2 and the JSON file, got ${result} and:\n${output}")
  endif()
  file(REMOVE ${json})
endfunction()

expect_lost_report(${PROGRAMS}/cairn solve --problem laplace -n 4 --device cpu --json)
expect_lost_report(${PROGRAMS}/amg2006 -laplace -device cpu -json)
expect_lost_report(${PROGRAMS}/amg2023 -n 4 4 4 -device cpu -json)

# Without OMP_NUM_THREADS, two ranks take at most half of the cores each.
unset(ENV{OMP_NUM_THREADS})
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(allowed 1)
math(EXPR half "${cores} / 2")
foreach(threads RANGE ${half})
  string(APPEND allowed "|${threads}")
endforeach()
expect(0 "2 ranks of (${allowed}) thread" --problem laplace -n 4)
