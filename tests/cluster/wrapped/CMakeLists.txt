# Cairn's settings for nvcc and MPI, on the least program that needs both: two objects with kernels.
cmake_minimum_required(VERSION 3.22)
project(Wrapped LANGUAGES C CXX)
include(../../../cmake/Toolchain.cmake)
include(../../../cmake/MPI.cmake)

foreach(name first second)
  file(WRITE ${PROJECT_BINARY_DIR}/${name}.cu "#include <mpi.h>\n__global__ void ${name}_kernel() {}\n"
    "int ${name}() { ${name}_kernel<<<1, 1>>>(); return MPI_Finalize(); }\n")
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/main.cpp "int first(), second();\nint main() { return first() + second(); }\n")
add_executable(wrapped main.cpp first.cu second.cu)
target_link_libraries(wrapped PRIVATE MPI::MPI_CXX)
