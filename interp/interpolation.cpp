#include "interp/interpolation.hpp"

#include "interp/methods.hpp"

namespace cairn {

Prolongator interpolate(const Strength& S, Span<const double> norms, const Splitting& cf,
                        const InterpolationOptions& options, bool aggressive) {
  const auto stage = S.A.exec().ledger().open(Stage::interpolation);
  const Interpolating level{S, norms, cf, options};
  return aggressive ? multipass_interpolation(level) : standard_interpolation(level);
}

}  // namespace cairn
