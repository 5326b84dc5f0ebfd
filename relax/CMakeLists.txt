cairn_layer(cairn_relax SOURCES smoother.cpp KERNELS polynomial.cpp USES cairn_dist)
