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
  CoarsenOptions coarsening;
  bool aggressive = false;
  InterpolationOptions interpolation;
  // Multipass interpolation gets its sweeps only if less than this share of the points is coarse.
  double sweep_below_share = 1;
};

// The settings for the last of the levels built so far.
using ClassicalPolicy = std::function<ClassicalSettings(const std::vector<LevelSize>&)>;

// With several unknowns per node, each is coarsened and interpolated on its own.
std::unique_ptr<Method> make_classical(ClassicalPolicy policy, int block_size);

}  // namespace cairn
