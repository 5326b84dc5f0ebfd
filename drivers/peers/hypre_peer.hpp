// hypre's BoomerAMG under its PCG, or under its GMRES if the matrix is not symmetric.
#pragma once

#include "drivers/peers/peers.hpp"

namespace cairn {

// The numbers that hypre gives its methods.
namespace boomer {
enum class Coarsening { pmis = 8, hmis = 10 };
enum class Interpolation { ext_i = 6, ext_e = 18 };
enum class Aggressive { none = 0, multipass = 4, two_stage_ext_e = 7, multipass_by_products = 8 };
enum class Smoother { jacobi = 7, gauss_seidel = 13, l1_jacobi = 18 };  // Gauss-Seidel is 14 going up.
}  // namespace boomer

// All have one sweep each way, and are told the unknowns per node.
struct BoomerSetting {
  std::string name;
  boomer::Coarsening coarsening;
  boomer::Interpolation interpolation;
  boomer::Smoother smoother;
  double weight = 1;
  boomer::Aggressive aggressive = boomer::Aggressive::none;  // On the finest level.
  int aggressive_weights = 4;                                // Most in a row of P there; 0 for no limit.
  int weights = 4;                                           // The same on other levels.
  double strength = 0.25;
  double max_row_sum = 1;  // 1 for no limit.
  bool filter = false;     // Whether setup ignores the couplings between different unknowns.
};

std::unique_ptr<Contender> load_hypre(const ResidentSystem& system, std::vector<BoomerSetting> settings);

Peer hypre_peer();

}  // namespace cairn
