#include "linalg/dist/columns.hpp"

#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

// Lists of global columns, in which a negative one stands for none.
template <class Id>
struct TwoLists {
  Span<const Id> some;
  Span<const Global> more;

  CAIRN_HD Global operator[](Offset k) const { return k < some.size ? some[k] : more[k - some.size]; }
};

struct LocalList {
  ColumnList list;
  ColumnView columns;

  CAIRN_HD Global operator[](Offset k) const {
    const Index column = list.numbers[k * list.stride];
    return column < 0 ? -1 : columns.global(column);
  }
};

// `count` goes on counting when there is no more room.
template <class List>
struct CollectForeign {
  ColumnView own;
  List list;
  Span<Offset> count;
  Span<Global> foreign;

  CAIRN_HD Global load(Offset k) const { return list[k]; }
  CAIRN_HD void operator()(Offset /*k*/, Global column) const {
    if (column < 0 || own.owns(column)) return;
    const Offset place = atomic_add(count[0], 1);
    if (place < foreign.size) foreign[place] = column;
  }
};

template <class List>
struct FlagForeign {
  ColumnView own;
  List list;
  Span<std::uint8_t> flags;

  CAIRN_HD Global load(Offset k) const { return list[k]; }
  CAIRN_HD void operator()(Offset /*k*/, Global column) const {
    if (column >= 0 && !own.owns(column)) flags[column] = 1;
  }
};

// The distinct columns of a list that the rank does not own, ascending. Where a flag for every column costs
// no more than the list or than a sort's launches, flags find them.
template <class List>
Buffer<Global> foreign_columns(const Exec& exec, const Partition& partition, const List& list,
                               const Work& work) {
  const ColumnView own{partition.first(), partition.count(), {}};
  const Offset few = exec.backend() == Backend::cuda ? Offset{1} << 23 : 0;
  if (partition.end() <= larger(smaller<Offset>(work.count / 4, INT32_MAX), few)) {
    Buffer<std::uint8_t> flags = zeros<std::uint8_t>(exec, partition.end());
    for_each_element(exec, work, FlagForeign<List>{own, list, flags.span()});
    return converted<Global>(exec, positions_of(exec, flags.view()));
  }
  Buffer<Global> foreign;
  Offset found = smaller(work.count, (Offset{1} << 21) + work.count / 32);  // A guess at first.
  do {
    foreign = {exec, found};
    Buffer<Offset> count = zeros<Offset>(exec, 1);
    for_each_element(exec, work, CollectForeign<List>{own, list, count.span(), foreign.span()});
    found = download_one(exec, count.view(), 0);
  } while (found > foreign.size());
  return sorted_distinct(exec, foreign.span().first(found), partition.end());
}

template <class List>
Columns covering_list(const Exec& exec, const Partition& partition, const List& list, const Work& work) {
  if (partition.count() == partition.total() || work.count == 0) return {partition, {exec, 0}};
  Columns columns{partition, foreign_columns(exec, partition, list, work)};
  if (columns.owned() + columns.ghosts.size() >= INT32_MAX) {
    throw Error(Fault::bad_input, "one rank's rows and ghosts number 2^31 or more; use more ranks");
  }
  return columns;
}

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

  CAIRN_HD Index load(Offset k) const { return list.numbers[k * list.stride]; }
  CAIRN_HD void operator()(Offset k, Index column) const {
    if (column >= kept) list.numbers[k * list.stride] = to.local(from.global(column));
  }
};

struct CountDifferent {
  using Sum = Totals<Offset, 1>;
  Span<const Global> one;
  Span<const Global> other;

  CAIRN_HD void operator()(Offset k, Sum& count) const { count[0] += one[k] != other[k] ? 1 : 0; }
};

}  // namespace

bool same_ghosts(const Exec& exec, const Columns& one, const Columns& other) {
  const Span<const Global> ghosts = one.ghosts.view();
  return ghosts.size == other.ghosts.size() && for_each(exec, {ghosts.size, 2 * ghosts.bytes()},
                                                        CountDifferent{ghosts, other.ghosts.view()})[0] == 0;
}

template <class Id>
Columns covering(const Exec& exec, const Partition& partition, Span<const Id> some, Span<const Global> more) {
  return covering_list(exec, partition, TwoLists<Id>{some, more},
                       {some.size + more.size, some.bytes() + more.bytes()});
}
template Columns covering(const Exec&, const Partition&, Span<const std::int32_t>, Span<const Global>);
template Columns covering(const Exec&, const Partition&, Span<const std::int64_t>, Span<const Global>);

Columns covering(const Exec& exec, const Partition& partition, ColumnList list, const Columns& from) {
  return covering_list(exec, partition, LocalList{list, from.view()}, {list.size(), list.numbers.bytes()});
}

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
  if (from.size() == from.owned() && from.partition == to.partition) return;
  for_each_element(exec, {list.size(), list.numbers.bytes()},
                   Renumber{list, from.view(), to.view(), from.partition == to.partition ? from.owned() : 0});
}

}  // namespace cairn
