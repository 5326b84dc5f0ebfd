// The thresholds of a solve: when it has converged, when it has failed, and what is tried then.
#pragma once

namespace cairn::policy {

// With each row divided by its size, the relative residual may be this many times the tolerance. Without such
// a bound, a few huge rows would hide all the others.
inline constexpr double balanced_slack = 10;
// A residual within this many times the rounding of A x is as small as an fp64 x can make it.
inline constexpr double rounding_level = 4;
// A true residual that has not fallen below this share of the best one has not followed the method's own.
inline constexpr double least_true_gain = 0.7;
// So many times in a row may that happen. Near rounding, each further pass can still gain a little.
inline constexpr int false_claims_allowed = 3;

// PCG's fp32 residual has drifted from the true one when it has fallen this far.
inline constexpr double first_fp32_fall = 2e-5;

// A method has diverged when its residual is this many times its least: half of x's digits are then lost.
// PCG's residual can rise by the root of the condition number on its way down, so less would be too strict.
inline constexpr double divergence = 1e8;
// A method has stalled when it has not brought its residual to this share in so many iterations ...
inline constexpr double least_gain = 0.9;
inline constexpr int patience = 100;
// ... unless it is PCG and still lowers the error's energy: in the second half of those iterations by at
// least this share of what it gained in the first. On a slender beam the share is near 1.
inline constexpr double least_energy_gain = 1e-6;

// A method is slow if, at its recent rate, it needs more iterations than this. A setup costs as much as some
// tens of iterations, and the iterations made so far lose part of their worth, so less would not repay a
// change.
inline constexpr int most_iterations_to_go = 250;
// The rate is taken over at least this many iterations, because convergence often starts slowly.
inline constexpr int pcg_review = 100;
inline constexpr int gmres_review = 60;
inline constexpr int bicgstab_review = 30;  // Each has two cycles.
// A slow GMRES multiplies its restart length by this, up to a length at which orthogonalisation outweighs the
// cycle a hundredfold.
inline constexpr int restart_growth = 4;
inline constexpr int longest_restart = 500;

// A reused hierarchy may take this many times the iterations of a new one, and a few more, before a new setup
// is the cheaper way on.
inline constexpr double reuse_slack = 1.5;
inline constexpr int reuse_spare_iterations = 3;

// When memory runs out, levels move to the host one by one. Below this depth they are too small for moving
// one more to be worth another setup.
inline constexpr int most_levels_moved_singly = 3;

// A failed run is repeated up to its best iteration if that promises to cut the residual to this share.
inline constexpr double worth_replaying = 0.7;
// A residual at rounding level that is still this share of b means an x too large for a well-posed system.
inline constexpr double suspect_rounding = 1e-3;

// Modes of the coarsest matrix up to this size are rounding errors: those of its own factorisation for an
// M-matrix, whose sums do not cancel further, and those of the Galerkin products too for any other.
inline constexpr double rounding_mode_of_m_matrix = 4e-15;
inline constexpr double rounding_mode = 1e-12;

}  // namespace cairn::policy
