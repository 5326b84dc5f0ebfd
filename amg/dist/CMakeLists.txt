cairn_layer(cairn_dist SOURCES comm.cpp USES cairn_core MPI::MPI_CXX)
