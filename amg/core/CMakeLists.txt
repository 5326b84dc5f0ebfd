cairn_layer(cairn_core
  SOURCES arena.cpp checking.cpp exec.cpp gpu.cpp host_exec.cpp ledger.cpp primitives.cpp
  CUDA cuda_exec.cpp primitives_cub.cu
  USES fmt::fmt OpenMP::OpenMP_CXX MPI::MPI_CXX)
target_include_directories(cairn_core PUBLIC ${PROJECT_SOURCE_DIR} include)
if(CAIRN_CUDA)
  target_link_libraries(cairn_core PUBLIC CUDA::cudart CUDA::cusparse ${CMAKE_DL_LIBS})
endif()
