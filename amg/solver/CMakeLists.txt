cairn_layer(cairn_solver
  SOURCES bicgstab.cpp config.cpp context.cpp dense_inverse.cpp engine_setup.cpp engine_solve.cpp gmres.cpp
    hierarchy.cpp iteration.cpp monitor.cpp preconditioner.cpp stationary.cpp
  KERNELS coarse_solver.cpp cycle.cpp pcg.cpp row_ranges.cpp survey.cpp system.cpp vectors.cpp
  USES cairn_interp cairn_relax)
target_link_libraries(cairn_solver PRIVATE Eigen3::Eigen)
