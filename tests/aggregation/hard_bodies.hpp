// Bodies on which multigrid is known to struggle.
#pragma once

#include <string>

#include "tests/aggregation/bodies.hpp"

namespace cairn::tests {

struct HardBody {
  std::string name;
  std::function<Body()> make;
  double tolerance;  // A direct solve attains it.
  // Of CG over PyAMG 5.4's smoothed_aggregation_solver, with the rigid-body modes, its default strength and
  // Cairn's block Chebyshev smoother of degree 2.
  int pyamg_iterations;
};

inline std::vector<HardBody> hard_bodies() {
  using Cell = std::array<int, 3>;
  const auto solid = [](const Solid& shape) { return [shape] { return make_body(shape); }; };
  const auto inclusions = [](const Cell& c) { return (c[0] / 3 + c[1] / 3 + c[2] / 3) % 3 == 1 ? 1e3 : 1.0; };
  const auto halves = [](const Cell& c) { return c[0] >= 11 ? 1e3 : 1.0; };
  return {{"nearly incompressible", solid({.cells = {20, 7, 7}, .poisson = 0.45}), 1e-8, 22},
          {"stiff end", solid({.cells = {20, 7, 7}, .modulus = halves}), 1e-7, 17},
          {"stiff inclusions", solid({.cells = {14, 9, 9}, .modulus = inclusions}), 1e-8, 37},
          {"thin plate", solid({.cells = {22, 22, 2}, .cell_size = {1, 1, 0.2}}), 1e-6, 243},
          {"truss",
           [] {
             return make_truss({24, 7, 7});
           },
           1e-8, 15},
          {"plane strain", solid({.cells = {120, 24, 0}}), 1e-8, 15},
          {"free body", solid({.cells = {16, 8, 8}, .support = Support::none}), 1e-8, 12}};
}

}  // namespace cairn::tests
