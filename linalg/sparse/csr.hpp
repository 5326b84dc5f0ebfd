// One rank's rows in compressed sparse row form, in fp64.
#pragma once

#include <cmath>

#include "linalg/exec/buffer.hpp"
#include "linalg/exec/kernel.hpp"

namespace cairn {

struct CsrView {
  Span<const Offset> ptr;
  Span<const Index> col;
  Span<const double> val;

  CAIRN_HD Range<Offset> row(Index i) const { return {ptr[i], ptr[i + 1]}; }
  CAIRN_HD Span<const Index> columns_of(Index i) const { return col.first(ptr[i + 1]).from(ptr[i]); }

  // visit(column, value) for the team's share of row i. It may also be called with zero values, for
  // columns that the row has.
  template <class Team, class Visit>
  CAIRN_HD void for_row(const Team& team, Index i, const Visit& visit, int skipped_per_lane = 0) const {
    for_entries(team, row(i), visit, skipped_per_lane);
  }
  // The same for a run of one row's entries.
  template <class Team, class Visit>
  CAIRN_HD void for_entries(const Team& team, Range<Offset> entries, const Visit& visit,
                            int skipped_per_lane = 0) const {
    const Offset first = entries.first;
    const auto length = static_cast<Index>(entries.last - first);
    for (Index e = team.lane() + skipped_per_lane * team.size(); e < length;
         e += loads_in_flight * team.size()) {
      Index columns[loads_in_flight];
      double values[loads_in_flight];
      CAIRN_UNROLL
      for (int u = 0; u < loads_in_flight; ++u) {
        const Index next = e + u * team.size();
        columns[u] = col[first + (next < length ? next : e)];
        values[u] = next < length ? val[first + next] : 0;
      }
      CAIRN_UNROLL
      for (int u = 0; u < loads_in_flight; ++u) visit(columns[u], values[u]);
    }
  }
};

// A team's share of a row that is read several times. A GPU keeps most rows whole in registers.
template <class Team>
class HeldRow {
 public:
  CAIRN_HD HeldRow(const Team& team, const CsrView& A, Index i) : team_(team), A_(A), i_(i) {
    const Range<Offset> row = A.row(i);
    CAIRN_UNROLL
    for (int u = 0; u < held; ++u) {
      const int e = team.lane() + u * team.size();
      columns_[u] = e < row.size() ? A.col[row.first + e] : i;
      values_[u] = e < row.size() ? A.val[row.first + e] : 0;
    }
    longer_ = row.size() > held * team.size();
  }

  // As CsrView::for_row, for a row with a diagonal entry.
  template <class Visit>
  CAIRN_HD void for_each(const Visit& visit) const {
    CAIRN_UNROLL
    for (int u = 0; u < held; ++u) visit(columns_[u], values_[u]);
    if (longer_) A_.for_row(team_, i_, visit, held);
  }

 private:
  static constexpr int held = 2 * loads_in_flight;
  const Team& team_;
  const CsrView& A_;
  Index i_;
  Index columns_[held];
  double values_[held];
  bool longer_;
};

// What a smoother's weight depends on.
template <class T>
struct RowShape {
  T diagonal = 0;
  T norm = 0;     // The sum of all magnitudes.
  T largest = 0;  // Of the other magnitudes.

  CAIRN_HD void add(bool on_diagonal, T value) {
    const T size = std::abs(value);
    merge(RowShape{on_diagonal ? value : 0, size, on_diagonal ? 0 : size});
  }
  CAIRN_HD void merge(const RowShape& other) {
    diagonal += other.diagonal;
    norm += other.norm;
    largest = larger(largest, other.largest);
  }
};

// No column is twice in a row.
struct Csr {
  Index rows = 0;
  Index columns = 0;
  Buffer<Offset> ptr;
  Buffer<Index> col;
  Buffer<double> val;

  Offset entries() const { return col.size(); }
  Offset bytes() const { return ptr.bytes() + col.bytes() + val.bytes(); }
  CsrView view() const { return {ptr.view(), col.view(), val.view()}; }
  // A pass over the rows that moves these bytes for each entry and each row.
  Work pass(Offset bytes_per_entry, Offset bytes_per_row) const {
    return {rows, bytes_per_entry * entries() + bytes_per_row * rows + ptr.bytes(),
            lanes_for(rows, entries())};
  }
};

inline Csr clone(const Exec& exec, const Csr& A) {
  return {A.rows, A.columns, clone(exec, A.ptr), clone(exec, A.col), clone(exec, A.val)};
}

// The sum of the magnitudes in each row.
Buffer<double> row_norms(const Exec& exec, const Csr& A);

}  // namespace cairn
