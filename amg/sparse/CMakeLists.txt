cairn_layer(cairn_sparse
  SOURCES sliced_host.cpp
  KERNELS convert.cpp csr.cpp operator.cpp recipe.cpp slicing.cpp slots.cpp spgemm.cpp vendor.cpp
  USES cairn_core)
