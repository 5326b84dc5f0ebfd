cairn_layer(cairn_exec USES fmt::fmt OpenMP::OpenMP_CXX MPI::MPI_CXX)
target_include_directories(cairn_exec PUBLIC ${PROJECT_SOURCE_DIR} include)
if(CAIRN_CUDA)
  target_link_libraries(cairn_exec PUBLIC CUDA::cudart CUDA::cusparse ${CMAKE_DL_LIBS})
endif()
# Tests link their own GPU queries in place of these, which needs an object file with nothing else in it.
set_source_files_properties(cuda/gpu.cpp no_cuda/gpu.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
