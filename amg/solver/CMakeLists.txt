cairn_layer(cairn_solver USES cairn_methods)
target_link_libraries(cairn_solver PRIVATE Eigen3::Eigen)
