// Where the survey's measurements turn into yes or no.
#pragma once

namespace cairn {

// Assembly in another order leaves a_ij and a_ji this far apart, relative to their size.
inline constexpr double largest_symmetric_skew = 1e-12;
// A boundary or a few obtuse elements add this much departure, and AMG does not notice them.
inline constexpr double largest_m_matrix_departure = 0.02;
// Rows are padded to the longest of 32, which is about two standard deviations above the mean length. From
// this relative deviation on, the padding takes more room than a directory of the rows' lengths.
inline constexpr double least_irregular_deviation = 0.1;

}  // namespace cairn
