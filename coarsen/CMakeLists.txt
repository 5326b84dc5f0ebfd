cairn_layer(cairn_coarsen
  SOURCES coarsen.cpp
  KERNELS distance_two.cpp pmis.cpp splitting.cpp strength.cpp unknowns.cpp
  USES cairn_dist)
