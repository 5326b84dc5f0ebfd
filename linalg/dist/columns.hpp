// A rank's numbering of global columns: those it owns first, then its ghosts in ascending order.
#pragma once

#include "linalg/dist/partition.hpp"
#include "linalg/exec/buffer.hpp"

namespace cairn {

struct ColumnView {
  Global first;
  Index owned;
  Span<const Global> ghosts;
  Index wrap = 0;  // The number of all columns, if all are numbered.

  CAIRN_HD bool owns(Global column) const { return column >= first && column < first + owned; }
  CAIRN_HD Global global(Index column) const {
    if (column < owned) return first + column;
    if (wrap == 0) return ghosts[column - owned];
    return first + column - (first + column < wrap ? 0 : wrap);
  }
  CAIRN_HD Index local(Global column) const {
    if (owns(column)) return static_cast<Index>(column - first);
    if (wrap == 0) return static_cast<Index>(owned + lower_bound(ghosts, column));
    return static_cast<Index>(column - first + (column < first ? wrap : 0));
  }
};

struct Columns {
  Partition partition;
  Buffer<Global> ghosts;
  // No ghosts are listed: every column has a number, counted from the first owned one and round the end. This
  // suits a matrix that is still gaining columns. It cannot have a halo.
  bool numbers_all = false;

  Index owned() const { return partition.count(); }
  Index size() const { return static_cast<Index>(numbers_all ? partition.total() : owned() + ghosts.size()); }
  ColumnView view() const { return {partition.first(), owned(), ghosts.view(), numbers_all ? size() : 0}; }
};

inline Columns clone(const Exec& exec, const Columns& columns) {
  return {columns.partition, clone(exec, columns.ghosts), columns.numbers_all};
}

bool same_ghosts(const Exec& exec, const Columns& one, const Columns& other);

// The numbering of all columns if 32 bits can count them, and else that of the owned ones.
inline Columns open_numbering(const Exec& exec, const Partition& partition) {
  return {partition, {exec, 0}, partition.end() == partition.total() && partition.end() < INT32_MAX};
}

// The numbering whose ghosts are those of `some` and `more` that this rank does not own. Negative
// numbers are ignored. Id is a 32-bit or 64-bit integer.
template <class Id>
Columns covering(const Exec& exec, const Partition& partition, Span<const Id> some,
                 Span<const Global> more = {});

template <class Id>
Buffer<Index> to_local(const Exec& exec, const Columns& columns, Span<const Id> global);
Buffer<Global> to_global(const Exec& exec, const Columns& columns, Span<const Index> local);

// Local columns among other data: every `stride`th number of `numbers`. Negative ones are ignored.
struct ColumnList {
  Span<Index> numbers;
  int stride = 1;

  Offset size() const { return numbers.size / stride; }
};

// The numbering under `partition` that has just the listed columns, which `from` numbers, as ghosts.
Columns covering(const Exec& exec, const Partition& partition, ColumnList list, const Columns& from);
// The global numbers of the listed columns from local column `least` on, each once.
Buffer<Global> used_columns(const Exec& exec, const Columns& columns, ColumnList list, Index least);
void renumber(const Exec& exec, ColumnList list, const Columns& from, const Columns& to);

}  // namespace cairn
