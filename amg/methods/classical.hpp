// Classical AMG (Ruge and Stueben, 1987): the coarse points are some of the fine ones, P interpolates along
// strong couplings, and R is P transposed.
#pragma once

#include "amg/methods/method.hpp"
#include "coarsen/coarsen.hpp"
#include "interp/interpolation.hpp"

namespace cairn {

// Over all ranks.
struct LevelSize {
  Global rows = 0;
  Offset entries = 0;
};

struct ClassicalSettings {
  StrengthOptions strength;
  double line_contrast = 0;  // If not 0, strength is measured across the lines that have this contrast.
  CoarsenOptions coarsening;
  bool aggressive = false;
  InterpolationOptions interpolation;
  // Couplings of the coarse matrix below this share of their row's largest go to its diagonal.
  double dropped_share = 0;
  // In place of those in `interpolation`, once it is known what share of the points is coarse.
  std::function<int(double)> multipass_sweeps;
};

// The settings for the last of the levels built so far.
using ClassicalPolicy = std::function<ClassicalSettings(const std::vector<LevelSize>&)>;

// With several unknowns per node, each is coarsened and interpolated on its own.
std::unique_ptr<Method> make_classical(ClassicalPolicy policy, int block_size);

}  // namespace cairn
