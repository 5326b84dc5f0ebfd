cairn_layer(cairn_coarsen
  SOURCES coarsen.cpp ruge_stueben.cpp
  KERNELS cljp.cpp distance_two.cpp hmis.cpp neighbours.cpp pmis.cpp second_stage.cpp splitting.cpp strength.cpp
    unknowns.cpp
  USES cairn_dist)
