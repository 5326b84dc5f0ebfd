cairn_layer(cairn_relax USES cairn_dist)
