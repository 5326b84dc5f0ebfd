# Finds MPI, makes it usable by nvcc, and tells whether a library was built for another MPI.

# Given a wrapper such as /opt/mpi/bin/mpicxx or Debian's mpicxx.mpich, take mpicc and mpiexec from beside it.
foreach(wrapper ${CMAKE_CXX_COMPILER} ${MPI_CXX_COMPILER})
  if(NOT DEFINED MPI_HOME AND NOT DEFINED MPI_EXECUTABLE_SUFFIX AND wrapper MATCHES "^(.*/|)mpi(cxx|c\\+\\+|CC)([^/]*)$")
    set(MPI_HOME "${CMAKE_MATCH_1}")
    set(MPI_EXECUTABLE_SUFFIX "${CMAKE_MATCH_3}")
  endif()
endforeach()

set(MPI_CXX_SKIP_MPICXX ON)
if(SKBUILD)
  include(${PROJECT_SOURCE_DIR}/amg/bindings/python/one_process/OptionalMPI.cmake)  # pip builds with or without MPI.
else()
  find_package(MPI REQUIRED COMPONENTS C CXX)
endif()

if(CAIRN_CUDA AND MPI_CXX_FOUND)
  # The wrapper's flags are the host compiler's, and nvcc does not know them.
  get_property(options TARGET MPI::MPI_CXX PROPERTY INTERFACE_COMPILE_OPTIONS)
  set_property(TARGET MPI::MPI_CXX PROPERTY INTERFACE_COMPILE_OPTIONS "$<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:${options}>")
  # Where the C++ compiler is itself a wrapper, only it knows where mpi.h is.
  find_path(wrapped_mpi_folder mpi.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH NO_CACHE)
  if(NOT MPI_CXX_INCLUDE_DIRS AND wrapped_mpi_folder)
    set_property(TARGET MPI::MPI_CXX APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${wrapped_mpi_folder})
  endif()
endif()

# Sets `result` to the shared MPI libraries that a program or library loads.
function(cairn_loaded_mpi file result)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${file} OUTPUT_VARIABLE headers ERROR_QUIET)
  string(REGEX MATCHALL "NEEDED +libmpi[^\n]*" names "${headers}")
  list(TRANSFORM names REPLACE "NEEDED +" "")
  set(${result} "${names}" PARENT_SCOPE)
endfunction()

# Sets `result` to a sentence if the shared `library` loads another MPI than Cairn does, and else to nothing.
# Such a library links without complaint, and crashes at its first call of MPI.
function(cairn_other_mpi library result)
  set(trial ${PROJECT_BINARY_DIR}/CMakeFiles/mpi_trial)
  if(NOT DEFINED CAIRN_LOADED_MPI)
    file(WRITE ${trial}.cpp "#include <mpi.h>\nint main() { return MPI_Finalize(); }\n")
    try_compile(CAIRN_MPI_LINKS ${trial}.build ${trial}.cpp LINK_LIBRARIES MPI::MPI_CXX COPY_FILE ${trial})
    cairn_loaded_mpi(${trial} ours)
    set(CAIRN_LOADED_MPI "${ours}" CACHE INTERNAL "")
  endif()
  cairn_loaded_mpi(${library} theirs)
  set(${result} "" PARENT_SCOPE)
  foreach(name IN LISTS theirs)
    if(name IN_LIST CAIRN_LOADED_MPI)
      return()
    endif()
  endforeach()
  if(theirs AND CAIRN_LOADED_MPI)
    set(${result} "${library} is built for another MPI: it loads ${theirs}, and Cairn loads ${CAIRN_LOADED_MPI}" PARENT_SCOPE)
  endif()
endfunction()
