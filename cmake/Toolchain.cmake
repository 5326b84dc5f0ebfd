# Compilers, flags and the packages that every layer needs.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(CheckLanguage)
if(NOT DEFINED CAIRN_CUDA)
  check_language(CUDA)
endif()
if(CMAKE_CUDA_COMPILER)
  option(CAIRN_CUDA "Build the CUDA back end" ON)
else()
  option(CAIRN_CUDA "Build the CUDA back end" OFF)
endif()
option(CAIRN_SANITIZE "Build with AddressSanitizer, UBSan and bounds checks" OFF)
option(CAIRN_WERROR "Treat warnings as errors" OFF)

if(CAIRN_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 80 90-real CACHE STRING "GPU architectures")
  endif()
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)  # CMake knows it from 3.25.2.
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  find_package(CUDAToolkit 12 REQUIRED)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-fopenmp,-Wall>"
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${CAIRN_WERROR}>>:--Werror=all-warnings>")
endif()
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>"  # GCC 12 sees overlaps in std::string that are not there.
  "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${CAIRN_WERROR}>>:-Werror>")
add_compile_definitions(CAIRN_CUDA=$<BOOL:${CAIRN_CUDA}> CAIRN_BOUNDS=$<BOOL:${CAIRN_SANITIZE}>)
if(CAIRN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
if(SKBUILD)
  include(${PROJECT_SOURCE_DIR}/amg/bindings/python/one_process/OptionalMPI.cmake)  # pip builds with or without MPI.
else()
  find_package(MPI REQUIRED COMPONENTS C CXX)
endif()
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
