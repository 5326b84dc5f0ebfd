// The thresholds by which a matrix is taken to have several unknowns per node, and rigid-body modes.
#pragma once

#include <cstdint>

namespace cairn::policy {

// Longer rows are hubs or constraints, which say nothing of the others.
inline constexpr std::int64_t longest_sampled_row = 2048;
// A sum is zero to rounding, or zero in a file that was printed with few digits.
inline constexpr double exactly_zero = 1e-11;
inline constexpr double nearly_zero = 1e-4;
// Inertia and short coordinates leave less than this of a rotation's terms, and wrong coordinates much more.
inline constexpr double rotation_residue = 0.02;

}  // namespace cairn::policy
