# Compilers and their flags.

set(oldest_GNU 11)
set(oldest_Clang 14)
set(oldest ${oldest_${CMAKE_CXX_COMPILER_ID}})
if(oldest AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest)
  message(FATAL_ERROR "Cairn needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, or later, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Load a newer compiler, or name one in CXX and CC.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# An nvcc that is there and fails must stop the build, or a CPU's figures could pass for a GPU's.
find_program(nvcc_at_hand nvcc PATHS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE)
if(CMAKE_CUDA_COMPILER OR NOT "$ENV{CUDACXX}" STREQUAL "" OR nvcc_at_hand)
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
  message(STATUS "Trying nvcc; -DCAIRN_CUDA=OFF builds for the CPU only")
  enable_language(CUDA)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)  # CMake knows it from 3.25.2.
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  find_package(CUDAToolkit 12 REQUIRED)
  message(STATUS "Trying nvcc - works")
  # Link-time optimisation, which some MPI wrappers turn on, would merge objects that each define fatbinData.
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-fopenmp,-Wall,-fno-lto>"
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${CAIRN_WERROR}>>:--Werror=all-warnings>")
endif()
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>"  # GCC 12 sees overlaps in std::string that are not there.
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-bitwise-instead-of-logical>"  # Kernels avoid branches with & and |.
  "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${CAIRN_WERROR}>>:-Werror>")
add_compile_definitions(CAIRN_CUDA=$<BOOL:${CAIRN_CUDA}> CAIRN_BOUNDS=$<BOOL:${CAIRN_SANITIZE}>)
if(CAIRN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
