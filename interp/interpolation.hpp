// The interpolation from a splitting's coarse points.
#pragma once

#include "coarsen/splitting.hpp"
#include "linalg/dist/prolongator.hpp"

namespace cairn {

enum class Interpolation { extended_e, extended_i, classical, direct };

struct InterpolationOptions {
  Interpolation method = Interpolation::extended_e;
  int multipass_sweeps = 1;  // Jacobi sweeps that improve multipass interpolation.
  int max_weights = 4;       // In a row; at most 32.
  double truncation = 0;     // Weights below this share of the row's largest are dropped.
  bool fp64 = false;         // Otherwise weights are rounded to 8 bits, keeping each row's sum.
  Index first_capacity = 0;  // Tests set this low to make the tables overflow.
  // After the first of multipass's passes, other ranks get one weight per row if at most this share has more.
  double lumped_share = 0;
};

// An aggressive splitting gets multipass interpolation, whatever the method.
Prolongator interpolate(const Strength& S, const Splitting& cf, const InterpolationOptions& options,
                        bool aggressive);

}  // namespace cairn
