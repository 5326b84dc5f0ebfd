// The floating parts of a matrix: the connected parts of its graph in which every row sums to zero. The
// constant on each is a null vector. Every call is collective.
#pragma once

#include <optional>

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

// The rows that do not sum to zero, to rounding or to the share `slack` of their magnitudes.
struct GroundedRows {
  Buffer<std::uint8_t> flags;
  Global count = 0;
};
GroundedRows grounded_rows(const DistMatrix& A, double slack);

class FloatingParts {
 public:
  // Empty if there is none.
  static std::optional<FloatingParts> find(const DistMatrix& A, const GroundedRows& grounded);

  Global count() const { return count_; }
  // Subtracts from the values of each part their mean, and returns the norm of what went.
  double remove_means(Span<double> values) const;

 private:
  FloatingParts(const DistMatrix& A, Buffer<Index> members, const Buffer<Global>& roots, Global count);
  // Puts each part's sum over all ranks in `sums_`.
  void add_up(Span<const double> values) const;

  // A part is known by its root, which is its last row. The halo has the roots that other ranks own as
  // ghosts.
  const Comm* comm_;
  Global count_;
  std::unique_ptr<Halo> halo_;
  Buffer<Index> members_;  // This rank's rows, part by part.
  Buffer<Index> roots_;    // Of each member.
  // Long parts are summed in pieces, so that many teams share the work.
  Buffer<Index> piece_starts_;  // Among the members.
  Buffer<Index> piece_roots_;
  Buffer<Index> part_starts_;  // Among the pieces.
  Buffer<double> sizes_;       // By root.
  mutable Buffer<double> piece_sums_;
  mutable Buffer<double> sums_;  // By root.
};

// Looks at a hierarchy for signs of floating parts, at almost no cost. No call is collective, and none but
// `found` waits. Such a part shrinks to a point without neighbours, or lasts to the last level.
class FloatingSigns {
 public:
  void look_for_lone_points(const DistMatrix& coarse);
  void look_for_zero_sums(const DistMatrix& last);
  struct Counts {
    Offset lone_points = 0;
    Offset zero_sums = 0;  // Not zero if there are any.
  };
  Counts found() const;

 private:
  Span<Index> flag_on(const Exec& exec);

  std::vector<Buffer<Index>> flags_;  // One for each memory space.
};

}  // namespace cairn
