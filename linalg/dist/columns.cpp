#include "linalg/dist/columns.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

template <class Id>
struct CountForeign {
  using Sum = Totals<Offset, 1>;
  ColumnView own;
  Span<const Id> ids;

  CAIRN_HD void operator()(Offset k, Sum& count) const {
    count[0] += ids[k] >= 0 && !own.owns(ids[k]) ? 1 : 0;
  }
};

template <class Id>
struct CollectForeign {
  ColumnView own;
  Span<const Id> ids;
  Span<Offset> count;
  Span<Global> foreign;

  CAIRN_HD void operator()(Offset k) const {
    if (ids[k] >= 0 && !own.owns(ids[k])) foreign[atomic_add(count[0], 1)] = ids[k];
  }
};

template <class Id>
struct ToLocal {
  ColumnView columns;
  Span<const Id> global;
  Span<Index> local;

  CAIRN_HD void operator()(Offset k) const { local[k] = columns.local(global[k]); }
};

struct ToGlobal {
  ColumnView columns;
  Span<const Index> local;
  Span<Global> global;

  CAIRN_HD void operator()(Offset k) const { global[k] = columns.global(local[k]); }
};

struct MarkUsed {
  ColumnList list;
  Index least;
  Span<std::uint8_t> used;

  CAIRN_HD void operator()(Offset k) const {
    const Index column = list.numbers[k * list.stride];
    if (column >= least) used[column] = 1;
  }
};

struct Renumber {
  ColumnList list;
  ColumnView from;
  ColumnView to;
  Index kept;  // Columns below this keep their numbers.

  CAIRN_HD void operator()(Offset k) const {
    Index& column = list.numbers[k * list.stride];
    if (column < kept) return;
    const Index renumbered = to.local(from.global(column));
    if (renumbered != column) column = renumbered;
  }
};

}  // namespace

template <class Id>
Columns covering(const Exec& exec, const Partition& partition, Span<const Id> some, Span<const Global> more) {
  if (partition.count() == partition.total()) return {partition, {exec, 0}};
  const ColumnView own{partition.first(), partition.count(), {}};
  const Offset most = for_each(exec, {some.size, some.bytes()}, CountForeign<Id>{own, some})[0] +
                      for_each(exec, {more.size, more.bytes()}, CountForeign<Global>{own, more})[0];
  Buffer<Global> foreign(exec, most);
  Buffer<Offset> count = zeros<Offset>(exec, 1);
  for_each(exec, {some.size, some.bytes()}, CollectForeign<Id>{own, some, count.span(), foreign.span()});
  for_each(exec, {more.size, more.bytes()}, CollectForeign<Global>{own, more, count.span(), foreign.span()});
  Columns columns{partition, sorted_distinct(exec, std::move(foreign))};
  if (columns.owned() + columns.ghosts.size() >= INT32_MAX) {
    throw Error(Fault::bad_input, "one rank's rows and ghosts number 2^31 or more; use more ranks");
  }
  return columns;
}
template Columns covering(const Exec&, const Partition&, Span<const std::int32_t>, Span<const Global>);
template Columns covering(const Exec&, const Partition&, Span<const std::int64_t>, Span<const Global>);

template <class Id>
Buffer<Index> to_local(const Exec& exec, const Columns& columns, Span<const Id> global) {
  Buffer<Index> local(exec, global.size);
  for_each(exec, {global.size, global.bytes() + local.bytes()},
           ToLocal<Id>{columns.view(), global, local.span()});
  return local;
}
template Buffer<Index> to_local(const Exec&, const Columns&, Span<const std::int32_t>);
template Buffer<Index> to_local(const Exec&, const Columns&, Span<const std::int64_t>);

Buffer<Global> to_global(const Exec& exec, const Columns& columns, Span<const Index> local) {
  Buffer<Global> global(exec, local.size);
  for_each(exec, {local.size, local.bytes() + global.bytes()},
           ToGlobal{columns.view(), local, global.span()});
  return global;
}

Buffer<Global> used_columns(const Exec& exec, const Columns& columns, ColumnList list, Index least) {
  if (least == columns.size()) return {exec, 0};
  Buffer<std::uint8_t> used = zeros<std::uint8_t>(exec, columns.size());
  for_each(exec, {list.size(), list.numbers.bytes()}, MarkUsed{list, least, used.span()});
  return to_global(exec, columns, positions_of(exec, used.view()).view());
}

void renumber(const Exec& exec, ColumnList list, const Columns& from, const Columns& to) {
  if (from.ghosts.empty() && from.partition == to.partition) return;
  for_each(exec, {list.size(), list.numbers.bytes()},
           Renumber{list, from.view(), to.view(), from.partition == to.partition ? from.owned() : 0});
}

}  // namespace cairn
