cairn_layer(cairn_interp USES cairn_coarsen)
