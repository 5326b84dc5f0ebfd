// Where measurements turn into yes or no.
#pragma once

namespace cairn {

// Assembly in another order leaves a_ij and a_ji this far apart, relative to their size.
inline constexpr double largest_symmetric_skew = 1e-12;
// A boundary or a few obtuse elements add this much departure, and AMG does not notice them.
inline constexpr double largest_m_matrix_departure = 0.02;
// Rows are padded to the longest of 32, which is about two standard deviations above the mean length. From
// this relative deviation on, the padding takes more room than a directory of the rows' lengths.
inline constexpr double least_irregular_deviation = 0.1;
// On a thin element, the two couplings across it tend to half the diagonal each, and the positive couplings
// to half of it in two dimensions and more in three. A row is on such a line when it is most of the way
// there.
inline constexpr double least_line_coupling = 0.35;
inline constexpr double least_line_positives = 0.3;
// They lead the next largest by this at least. It tends to 2 on a uniform mesh, and less on a graded one.
inline constexpr double least_line_lead = 1.2;
// Below this, a line would wander through couplings that are about equal, and gain nothing.
inline constexpr double least_line_contrast = 1.5;
// A row's sum that is less than this share of its diagonal entry below zero is rounding.
inline constexpr double negligible_row_sum = 1e-12;
// A row whose sum is zero counts as this stiff, so that a ten-thousandth of such rows calls for multigrid.
inline constexpr double largest_stiffness = 1e6;
// A row with a negative sum counts as at least this stiff. A few next to a boundary are harmless, but many
// mean that the row sums say nothing about the smallest eigenvalue.
inline constexpr double stiffness_of_negative_sum = 1e3;

// BiCGStab in fp32 takes the true residual once its own has fallen by this. Seven digits less those that the
// products with A cancel leave about four, and two such falls make the default tolerance.
inline constexpr double fp32_bicgstab_fall = 5e-5;

}  // namespace cairn
