#include "linalg/dist/row_ranges.hpp"

#include <cfloat>

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

enum Quantity { length, row_sum, entry };

// For each Quantity the largest of its negative and of itself, so that one maximum reduces all.
struct Extremes {
  double largest[6] = {-DBL_MAX, -DBL_MAX, -DBL_MAX, -DBL_MAX, -DBL_MAX, -DBL_MAX};

  CAIRN_HD void see(Offset quantity, double value, bool as_most = true) {
    largest[2 * quantity] = larger(largest[2 * quantity], -value);
    if (as_most) largest[2 * quantity + 1] = larger(largest[2 * quantity + 1], value);
  }
  CAIRN_HD void merge(const Extremes& other) {
    for (int k = 0; k < 6; ++k) largest[k] = larger(largest[k], other.largest[k]);
  }
};

struct MatrixRow {
  using Sum = Extremes;
  CsrView A;

  CAIRN_HD void operator()(Index i, Sum& extremes) const {
    double sum = 0;
    for (const Offset k : A.row(i)) {
      sum += A.val[k];
      extremes.see(entry, A.val[k]);
    }
    extremes.see(length, static_cast<double>(A.row(i).size()));
    extremes.see(row_sum, sum);
  }
};

struct InterpolationRow {
  using Sum = Extremes;
  EllView P;

  CAIRN_HD void operator()(Index i, Sum& extremes) const {
    double sum = 0;
    Offset k = P.start(i);
    for (; k < P.start(i + 1) && P.slots[k].column != no_column; ++k) {
      sum += P.weight(k);
      extremes.see(entry, P.weight(k), P.weight(k) != 1);
    }
    extremes.see(length, static_cast<double>(k - P.start(i)));
    extremes.see(row_sum, sum);
  }
};

RowRanges over_ranks(const Comm& comm, Extremes extremes) {
  comm.reduce(std::span<double>(extremes.largest), MPI_MAX);
  const auto interval = [&](Offset quantity) {
    const double least = -extremes.largest[2 * quantity];
    return Interval{least, larger(least, extremes.largest[2 * quantity + 1])};
  };
  return {interval(length), interval(row_sum), interval(entry)};
}

}  // namespace

RowRanges row_ranges(const DistMatrix& A) {
  return over_ranks(A.comm(), for_each(A.exec(), {A.rows(), A.local().bytes()}, MatrixRow{A.local().view()}));
}

RowRanges row_ranges(const Exec& exec, const Comm& comm, const EllMatrix& P) {
  return over_ranks(comm, for_each(exec, {P.rows, P.bytes()}, InterpolationRow{P.view()}));
}

}  // namespace cairn
