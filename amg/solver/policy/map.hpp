// The thresholds of the system map: when the solver works on another system than the caller's.
#pragma once

#include <cstdint>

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
// Where whole regions have been scaled, only the rows between them show it, but strongly. These are the least
// sums, over the diagonal entry, that pass. An outflow boundary alone takes a column's down to -1.
inline constexpr double least_row_sum = -0.25;
inline constexpr double least_column_sum = -1;
// Factors that make a matrix symmetric may vary this many times as much as its diagonal.
inline constexpr double symmetriser_reach = 100;
// A scaling is kept only if it leaves at most this share of the imbalance. A shifted matrix keeps all of it.
inline constexpr double imbalance_left = 0.2;
// A symmetriser that leaves more than this share has missed couplings that its search did not follow.
inline constexpr double exact_imbalance_left = 0.01;
// Below this, a scaling is as good as exact.
inline constexpr double negligible_imbalance = 1e-7;
// Damped Jacobi sweeps on a scaling. They leave it rough only on the scale of some ten points, which the
// first coarse levels absorb.
inline constexpr int scaling_sweeps = 40;
inline constexpr double scaling_sweep_weight = 0.8;
// Sweeps move a factor by at most this much. In dominant rows they would drive it to zero.
inline constexpr double scaling_reach = 1e3;

// Renumbering costs about three products with A, and some hundred short launches. With fewer rows per rank,
// the vectors stay in a cache near enough to the processor that it would not be repaid.
inline constexpr int fewest_rows_to_reorder = 300000;
// A coupling takes 4 bytes of a packed matrix, and a sector of the vector 32. Above this many sectors per
// coupling, fetching the vector costs a third more than fetching the matrix. A breadth-first order has under
// 0.13.
inline constexpr double most_scatter = 1.0 / 6;
// Meshes close most pairs of couplings into short cycles. Graphs that close fewer than this have no good
// order.
inline constexpr double least_short_cycle_share = 0.1;
// A cluster's fp32 values fill one cache line, and its rows one slice.
inline constexpr int cluster_size = 32;
// These bound the searches, on graphs like long chains. What they have not reached keeps its order or its
// rank.
inline constexpr int most_cluster_rounds = 400;
inline constexpr int most_layers = 4000;
inline constexpr int most_searches = 8;

// The slabs and boxes that applications cut have up to this many times the ghosts of a cube. Moving the
// matrix costs as much as some tens of exchanges of its halo, which a smaller excess would not repay.
inline constexpr double most_ghosts_over_cube = 4;
// With fewer rows per rank, messages cost their latency and not their bytes.
inline constexpr std::int64_t fewest_rows_to_repartition = 4000;
// A new partition is taken if it cuts less than this share of the couplings that the old one does.
inline constexpr double cuts_left = 0.5;
// Whole clusters go to ranks, so these many keep the ranks' loads within a few percent and the cuts smooth.
// Every rank cuts the graph of all clusters, which bounds their number.
inline constexpr std::int64_t clusters_per_rank = 64;
inline constexpr std::int64_t fewest_clusters = 2048;
inline constexpr int smallest_cluster = 8;

}  // namespace cairn::policy
