cairn_layer(cairn_dist USES cairn_sparse)
