// The two families of interpolation.
#pragma once

#include "interp/interpolation.hpp"

namespace cairn {

struct Interpolating {
  const Strength& S;
  Span<const float> excess;  // S.excess without the couplings to isolated points.
  const Splitting& cf;
  const InterpolationOptions& options;
};

// Direct, modified classical, extended+i and extended+e.
Prolongator standard_interpolation(const Interpolating& level);
Prolongator multipass_interpolation(const Interpolating& level);

}  // namespace cairn
