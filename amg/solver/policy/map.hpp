// The thresholds of the system map: when the solver works on another system than the caller's.
#pragma once

namespace cairn::policy {

// A row sums to zero if its sum is within this many roundings of its entries' magnitudes, and one more for
// each root of its length. Assembling a row by hand or from elements leaves as much.
inline constexpr double zero_sum_roundings = 6;
// The same as a share of the magnitudes, for a null space that the caller vouches for. It admits a matrix
// that was stored with six digits.
inline constexpr double declared_null_error = 1e-5;
// The same on a coarse level, where the interpolation has been rounded to fp32.
inline constexpr double coarse_zero_sum = 1e-3;
// A declared null vector of which less than this share is independent of the others is left out.
inline constexpr double least_independence = 1e-7;
// A part of b in the null space under this share of the tolerance cannot hold up any method.
inline constexpr double harmless_inconsistency = 1e-3;

// The imbalance of a matrix is the mean share by which its rows, or columns, sum to less than zero. AMG takes
// the constant to be smooth, which it is not above this. Boundaries alone stay below it.
inline constexpr double imbalance_to_scale = 0.02;
// A scaling is kept only if it leaves at most this share of the imbalance. A shifted matrix keeps all of it.
inline constexpr double imbalance_left = 0.2;
// Below this, a scaling is as good as exact.
inline constexpr double negligible_imbalance = 1e-7;
// Damped Jacobi sweeps on a scaling. They leave it rough only on the scale of some ten points, which the
// first coarse levels absorb.
inline constexpr int scaling_sweeps = 40;
inline constexpr double scaling_sweep_weight = 0.8;
// Sweeps move a factor by at most this much. In dominant rows they would drive it to zero.
inline constexpr double scaling_reach = 1e3;

}  // namespace cairn::policy
