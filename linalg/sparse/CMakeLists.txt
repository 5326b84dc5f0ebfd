cairn_layer(cairn_sparse USES cairn_exec)
