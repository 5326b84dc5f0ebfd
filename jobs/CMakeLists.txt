# cairn-study and the batch scripts.
include(GNUInstallDirs)
find_package(Python3 3.9 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(STATUS "No Python 3.9 or later: cairn-study is left out")
  return()
endif()

# The first Python on the path is often not the one that the system's matplotlib belongs to.
if(NOT CAIRN_STUDY_PYTHON)
  set(CAIRN_STUDY_PYTHON ${Python3_EXECUTABLE})
  foreach(python ${Python3_EXECUTABLE} /usr/bin/python3)
    execute_process(COMMAND ${python} -c "import sys, matplotlib; sys.exit(sys.version_info < (3, 9))"
      RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      set(CAIRN_STUDY_PYTHON ${python} CACHE FILEPATH "The Python that runs cairn-study")
      unset(CAIRN_STUDY_PYTHON)
      break()
    endif()
  endforeach()
endif()
set(CAIRN_STUDY_PYTHON ${CAIRN_STUDY_PYTHON} PARENT_SCOPE)

function(write_launcher file bin package)
  file(RELATIVE_PATH package_from_bin ${bin} ${package})
  configure_file(cairn-study.in ${file} @ONLY)
endfunction()
write_launcher(${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cairn-study
  ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_CURRENT_SOURCE_DIR})
write_launcher(installed/cairn-study ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/cairn/jobs)

install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/installed/cairn-study TYPE BIN)
install(DIRECTORY cairn_study templates ready DESTINATION ${CMAKE_INSTALL_DATADIR}/cairn/jobs
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
