cairn_layer(cairn_relax SOURCES smoother.cpp wavefronts.cpp KERNELS gauss_seidel.cpp polynomial.cpp row_weights.cpp USES cairn_dist)
