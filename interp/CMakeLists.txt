cairn_layer(cairn_interp KERNELS interpolation.cpp multipass.cpp standard.cpp USES cairn_coarsen)
