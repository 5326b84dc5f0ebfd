cairn_layer(cairn_methods USES cairn_interp cairn_relax)
