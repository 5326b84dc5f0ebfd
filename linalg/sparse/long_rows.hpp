// Rows so long that one team would hold up a GPU's whole product. Many teams each sum a piece of them first.
#pragma once

#include "linalg/sparse/batch.hpp"
#include "linalg/sparse/row_sources.hpp"

namespace cairn {

inline bool expects_long_rows(const Exec& exec) {
  return !exec.on_host() && exec.longest_row > gpu_sizes::long_row;
}

template <class T>
struct LongRowsView {
  Span<const Index> rows;
  int pieces = 0;
  Span<Wide<T>> sums;

  // This lane's share of the product of row i, which must be among `rows`.
  template <class Team>
  CAIRN_HD Wide<T> share(const Team& team, Index i) const {
    const Offset first = lower_bound(rows, i) * pieces;
    Wide<T> sum = 0;
    for (const int piece : team.share(below(pieces))) sum += sums[first + piece];
    return sum;
  }
};

struct LongRows {
  Buffer<Index> rows;  // Ascending.
  int pieces = 0;      // Of each row.
  mutable Buffer<double> sums;

  template <class T>
  LongRowsView<T> view() const {
    return {rows.view(), pieces, {reinterpret_cast<Wide<T>*>(sums.data()), rows.size() * pieces}};
  }
};

// Those of a source with more than gpu_sizes::long_row entries. It looks only if `exec` expects some.
template <class Source>
LongRows find_long_rows(const Exec& exec, const Source& source, Index rows);

}  // namespace cairn
