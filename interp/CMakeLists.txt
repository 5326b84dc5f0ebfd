cairn_layer(cairn_interp SOURCES interpolation.cpp KERNELS multipass.cpp standard.cpp USES cairn_coarsen)
