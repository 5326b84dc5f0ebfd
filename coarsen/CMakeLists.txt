cairn_layer(cairn_coarsen USES cairn_dist)
