# The libraries that Cairn is built with. All that are missing are named at once, with how to get them.

find_package(OpenMP REQUIRED COMPONENTS CXX)

# The name that CMake knows, then Debian's, Spack's and conda-forge's, and then options for find_package.
macro(cairn_need package debian spack conda)
  find_package(${package} QUIET ${ARGN})
  if(NOT ${package}_FOUND)
    string(APPEND missing_packages " ${package}")
    string(APPEND missing_debian " ${debian}")
    string(APPEND missing_spack " ${spack}")
    string(APPEND missing_conda " ${conda}")
  endif()
endmacro()

set(missing_packages "")
cairn_need(fmt libfmt-dev fmt fmt)
cairn_need(Eigen3 libeigen3-dev eigen eigen NO_MODULE)
cairn_need(nlohmann_json nlohmann-json3-dev nlohmann-json nlohmann_json)
if(CAIRN_PROGRAMS)
  cairn_need(CLI11 libcli11-dev cli11 cli11)
  cairn_need(ZLIB zlib1g-dev zlib zlib)
endif()
if(CAIRN_TESTS)
  cairn_need(GTest libgmock-dev googletest "gtest gmock" NO_MODULE)
endif()
if(missing_packages)
  message(FATAL_ERROR "Cairn cannot find:${missing_packages}. Do one of these, and try again."
    "\n  With your site's modules: module load${missing_spack}"
    "\n  With Spack: spack install${missing_spack} && spack load${missing_spack}"
    "\n  With conda: conda create -p ~/cairn-packages -c conda-forge${missing_conda} &&"
    " export CMAKE_PREFIX_PATH=~/cairn-packages"
    "\n  As root on Debian or Ubuntu: apt-get install${missing_debian}"
    "\n  If they are installed: add their folders to CMAKE_PREFIX_PATH\n")
endif()

find_package(HYPRE)
if(HYPRE_FOUND)
  cairn_other_mpi(${HYPRE_LIBRARY} mismatch)
  if(mismatch AND (HYPRE_ROOT OR NOT "$ENV{HYPRE_ROOT}" STREQUAL ""))
    message(FATAL_ERROR "${mismatch}")
  elseif(mismatch)
    message(STATUS "hypre is left out, because ${mismatch}")
    set(HYPRE_FOUND FALSE)
  endif()
endif()
