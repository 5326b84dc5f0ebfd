// A rank's numbering of global columns: those it owns first, then its ghosts in ascending order.
#pragma once

#include "linalg/dist/partition.hpp"
#include "linalg/exec/buffer.hpp"

namespace cairn {

struct ColumnView {
  Global first;
  Index owned;
  Span<const Global> ghosts;

  CAIRN_HD bool owns(Global column) const { return column >= first && column < first + owned; }
  CAIRN_HD Global global(Index column) const {
    return column < owned ? first + column : ghosts[column - owned];
  }
  CAIRN_HD Index local(Global column) const {
    return static_cast<Index>(owns(column) ? column - first : owned + lower_bound(ghosts, column));
  }
};

struct Columns {
  Partition partition;
  Buffer<Global> ghosts;

  Index owned() const { return partition.count(); }
  Index size() const { return owned() + static_cast<Index>(ghosts.size()); }
  ColumnView view() const { return {partition.first(), owned(), ghosts.view()}; }
};

inline Columns clone(const Exec& exec, const Columns& columns) {
  return {columns.partition, clone(exec, columns.ghosts)};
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

// The global numbers of the listed columns from local column `least` on, each once.
Buffer<Global> used_columns(const Exec& exec, const Columns& columns, ColumnList list, Index least);
void renumber(const Exec& exec, ColumnList list, const Columns& from, const Columns& to);

}  // namespace cairn
