// Which couplings are strong.
#pragma once

#include "amg/dist/dist_matrix.hpp"

namespace cairn {

struct StrengthOptions {
  double threshold = 0.25;
  double max_row_sum = 0.9;  // A row with |sum_j a_ij| above this times |a_ii| has no strong couplings.
};

inline constexpr Index weak = -1;

struct GraphView {
  Span<const Offset> ptr;
  Span<const Index> strong;
  Span<const std::uint8_t> degree;

  CAIRN_HD Range<Offset> row(Index i) const { return {ptr[i], ptr[i + 1]}; }
};

// The graph in which i points to the j that it depends on strongly. It is laid over A's pattern.
struct Strength {
  DistMatrix A;
  Buffer<Index> strong;         // For each entry of A its column, or `weak`.
  Buffer<std::uint8_t> degree;  // For each row its strong couplings, counted up to 255.

  GraphView view() const { return {A.local().ptr.view(), strong.view(), degree.view()}; }
};

Strength strong_couplings(const DistMatrix& A, const StrengthOptions& options);

}  // namespace cairn
