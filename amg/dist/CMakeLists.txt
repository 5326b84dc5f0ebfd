cairn_layer(cairn_dist
  SOURCES comm.cpp exchange.cpp partition.cpp
  KERNELS assemble.cpp columns.cpp dist_matrix.cpp galerkin.cpp halo.cpp prolongator.cpp
  USES cairn_sparse)
