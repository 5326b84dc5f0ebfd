#include "linalg/dist/assemble.hpp"

#include <algorithm>

#include "linalg/dist/blocks.hpp"
#include "linalg/dist/refusal.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

Buffer<Offset> widened(const Exec& exec, IntegerBuffer offsets) {
  if (auto* wide = std::get_if<Buffer<Offset>>(&offsets)) return std::move(*wide);
  return converted<Offset>(exec, std::get<Buffer<std::int32_t>>(offsets));
}

// The lowest number wraps to the highest, which is out of range too.
template <class Id>
struct LessOne {
  Span<const Id> from;
  Span<Id> to;

  CAIRN_HD Id load(Offset k) const { return from[k]; }
  CAIRN_HD void operator()(Offset k, Id id) const {
    to[k] = static_cast<Id>(static_cast<std::make_unsigned_t<Id>>(id) - 1);
  }
};

template <class Id>
IntegerBuffer less_one(const Exec& exec, const Buffer<Id>& ids) {
  Buffer<Id> less(exec, ids.size());
  for_each_element(exec, {ids.size(), 2 * ids.bytes()}, LessOne<Id>{ids.view(), less.span()});
  return less;
}

template <class Id>
CAIRN_HD std::uint64_t hash_of(Offset position, Id number) {
  const auto a = static_cast<std::uint32_t>(position);
  auto b = static_cast<std::uint32_t>(number);
  if constexpr (sizeof(Id) == 8) b ^= static_cast<std::uint32_t>(number >> 32) * 0x846CA68BU;
  return std::uint64_t{b ^ (a * 0x9E3779B1U + 0x85EBCA6BU)} * (a ^ (b * 0x7FEB352DU + 0xC2B2AE35U));
}

// The first row with each fault, a hash of the offsets and columns, the entries in other ranks' columns, and
// those in the longest row.
struct Faults {
  Index offsets = no_row;
  Index range = no_row;
  Index diagonal = no_row;
  Index order = no_row;
  std::uint64_t pattern = 0;
  Offset foreign = 0;
  Offset longest = 0;

  CAIRN_HD void merge(const Faults& other) {
    offsets = smaller(offsets, other.offsets);
    range = smaller(range, other.range);
    diagonal = smaller(diagonal, other.diagonal);
    order = smaller(order, other.order);
    pattern += other.pattern;
    foreign += other.foreign;
    longest = larger(longest, other.longest);
  }
};

// `Shared` says that other ranks own rows too.
template <class Id, bool Shared>
struct CheckRow {
  using Sum = Faults;
  Span<const Offset> ptr;
  Span<const Id> col;
  Global first;
  Global total;
  Offset most_entries;  // A longer row is only measured.

  CAIRN_HD Offset entries_of(Index i) const { return ptr[i + 1] - ptr[i]; }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Faults& faults) const {
    const Range<Offset> row{ptr[i], ptr[i + 1]};
    if (row.first < 0 || row.first > row.last || row.last > col.size || (i == 0 && row.first != 0)) {
      faults.offsets = smaller(faults.offsets, i);
      return;
    }
    faults.longest = larger(faults.longest, row.size());
    if (row.size() > most_entries) return;
    if (team.leads()) faults.pattern += hash_of(row.last, -1 - i);
    bool diagonal = false;
    bool outside = false;
    bool unordered = false;
    // Each lane takes a run of entries, so that it has the one before at hand.
    const Offset run = (row.size() + team.size() - 1) >> lowest_set_bit(team.size());
    const Offset start = smaller(row.first + team.lane() * run, row.last);
    const Offset end = smaller(start + run, row.last);
    Id before = start > row.first ? col[start - 1] : -1;
    for (Offset next = start; next < end; next += loads_in_flight) {
      Id columns[loads_in_flight];
      CAIRN_UNROLL
      for (int u = 0; u < loads_in_flight; ++u) columns[u] = next + u < end ? col[next + u] : 0;
      CAIRN_UNROLL
      for (int u = 0; u < loads_in_flight; ++u) {
        if (next + u >= end) break;
        faults.pattern += hash_of(next + u, columns[u]);
        outside |= columns[u] < 0 || columns[u] >= total;
        unordered |= before >= columns[u];
        diagonal |= columns[u] == first + i;
        if constexpr (Shared)
          faults.foreign += columns[u] < first || columns[u] >= first + ptr.size - 1 ? 1 : 0;
        before = columns[u];
      }
    }
    if (outside) faults.range = smaller(faults.range, i);
    if (unordered) faults.order = smaller(faults.order, i);
    if (!team.any(diagonal)) faults.diagonal = smaller(faults.diagonal, i);
  }
};

// Numbers the owned columns, and lists the other entries in no particular order.
template <class Id>
struct NumberOwned {
  ColumnView own;
  Span<const Id> ids;
  Span<Index> col;
  Span<Offset> count;
  Span<Offset> positions;
  Span<Global> foreign;

  CAIRN_HD Id load(Offset k) const { return ids[k]; }
  CAIRN_HD void operator()(Offset k, Id id) const {
    if (own.owns(id)) {
      col[k] = static_cast<Index>(id - own.first);
      return;
    }
    const Offset n = atomic_add(count[0], 1);
    positions[n] = k;
    foreign[n] = id;
  }
};

template <class Id>
struct NumberGhost {
  ColumnView columns;
  Span<const Id> ids;
  Span<const Offset> positions;
  Span<Index> col;

  CAIRN_HD void operator()(Offset n) const { col[positions[n]] = columns.local(ids[positions[n]]); }
};

// Sets `col` in one pass over the entries, of which `foreign_entries` are in other ranks' columns.
template <class Id>
Columns number_columns(const Exec& exec, const Partition& partition, Buffer<Id> ids, Offset foreign_entries,
                       Buffer<Index>& col) {
  if constexpr (std::is_same_v<Id, Index>) {
    if (foreign_entries == 0 && partition.first() == 0) {
      col = std::move(ids);
      return {partition, {exec, 0}};
    }
  }
  col = {exec, ids.size()};
  Buffer<Offset> count = zeros<Offset>(exec, 1);
  Buffer<Offset> positions(exec, foreign_entries);
  Buffer<Global> foreign(exec, foreign_entries);
  for_each_element(exec, {ids.size(), ids.bytes() + col.bytes()},
                   NumberOwned<Id>{{partition.first(), partition.count(), {}},
                                   ids.view(),
                                   col.span(),
                                   count.span(),
                                   positions.span(),
                                   foreign.span()});
  Columns columns{partition, sorted_distinct(exec, foreign.span(), partition.end())};
  foreign = {};
  if (columns.owned() + columns.ghosts.size() >= INT32_MAX)
    throw Error(Fault::bad_input, "one rank's rows and ghosts number 2^31 or more; use more ranks");
  for_each(exec, {foreign_entries, 3 * positions.bytes()},
           NumberGhost<Id>{columns.view(), ids.view(), positions.view(), col.span()});
  return columns;
}

template <class Id>
void refuse_column(const Exec& exec, const Partition& partition, Span<const Offset> ptr, Span<const Id> ids,
                   Index row) {
  if (row == no_row) return;
  const std::vector<Offset> ends = download(exec, ptr.from(row).first(2));
  const std::vector<Id> columns = download(exec, ids.first(ends[1]).from(ends[0]));
  const Id column = *std::ranges::find_if(columns, [&](Id j) { return j < 0 || j >= partition.total(); });
  const std::string from_one =
      column < 0 ? std::to_string(column + 1) : std::to_string(static_cast<std::uint64_t>(column) + 1);
  refuse_row(partition, row,
             "has an entry in column " + from_one + ", outside 1 to " + std::to_string(partition.total()) +
                 " (messages count rows and columns from 1)");
}

template <class Id>
Faults check_rows(const Exec& exec, const Partition& partition, Span<const Offset> ptr, Span<const Id> ids) {
  const Index rows = partition.count();
  const Work work{rows, ptr.bytes() + ids.bytes(), lanes_for(rows, ids.size)};
  const auto check = [&](Offset most_entries) {
    const Global first = partition.first();
    const Global total = partition.total();
    return rows == total
               ? for_each_light_row(exec, work, CheckRow<Id, false>{ptr, ids, first, total, most_entries})
               : for_each_light_row(exec, work, CheckRow<Id, true>{ptr, ids, first, total, most_entries});
  };
  // Long rows wait until the launches know of them.
  exec.longest_row = 0;
  Faults faults = check(gpu_sizes::long_row);
  exec.longest_row = faults.longest;
  refuse_row(partition, faults.offsets, "has offsets that do not ascend from 0");
  if (faults.longest > gpu_sizes::long_row) faults = check(faults.longest);
  refuse_column(exec, partition, ptr, ids, faults.range);
  refuse_row(partition, faults.diagonal, "has no diagonal entry");
  return faults;
}

template <class Id>
Assembly assemble_rows(const Exec& exec, const Partition& partition, JoinedRows<Id> rows,
                       Buffer<double> values) {
  const Faults faults = check_rows(exec, partition, rows.ptr.view(), rows.columns.view());
  Csr A{partition.count(), 0, std::move(rows.ptr)};
  Columns columns = number_columns(exec, partition, std::move(rows.columns), faults.foreign, A.col);
  A.columns = columns.size();
  EntryMap map{std::move(rows.origins)};
  if (faults.order != no_row) map = order_rows(exec, A, std::move(map.origins));
  A.val = mapped_values(exec, map, std::move(values), A.entries());
  return {{exec, std::move(A), std::move(columns), faults.pattern}, std::move(map)};
}

template <class Id>
Assembly assemble_blocks(const Exec& exec, const Partition& partition, RawRows raw) {
  JoinedRows<Id> rows = join_blocks<Id>(exec, partition, std::move(raw.offsets), std::move(raw.columns),
                                        std::move(*raw.off_diagonal));
  return assemble_rows(exec, partition, std::move(rows), std::move(raw.values));
}

// A diagonal block that is the whole matrix needs no joining.
bool needs_joining(const RawRows& raw, const Partition& partition) {
  if (!raw.off_diagonal || raw.rows == 0) return false;
  return raw.rows < partition.total() ||
         std::visit([](const auto& columns) { return !columns.empty(); }, raw.off_diagonal->columns);
}

}  // namespace

void count_from_zero(const Exec& exec, RawRows& raw) {
  for (IntegerBuffer* integers : {&raw.offsets, &raw.columns})
    *integers = std::visit([&](const auto& ids) { return less_one(exec, ids); }, *integers);
}

Assembly assemble_with_map(const Exec& exec, const Comm& comm, RawRows raw) {
  const auto stage = exec.ledger().open(Stage::input);
  const Partition partition(comm, raw.rows);
  if (partition.total() == 0) throw Error(Fault::bad_input, "the matrix has no rows");
  if (needs_joining(raw, partition)) {
    return partition.total() <= INT32_MAX ? assemble_blocks<Index>(exec, partition, std::move(raw))
                                          : assemble_blocks<Global>(exec, partition, std::move(raw));
  }
  Buffer<Offset> ptr = widened(exec, std::move(raw.offsets));
  return std::visit(
      [&]<class Id>(Buffer<Id>& ids) {
        return assemble_rows<Id>(exec, partition, {std::move(ptr), std::move(ids)}, std::move(raw.values));
      },
      raw.columns);
}

void reassemble(const Exec& exec, Assembly& assembly, Buffer<double> values) {
  const auto stage = exec.ledger().open(Stage::input);
  const DistMatrix& last = assembly.A;
  const Csr& old = last.local();
  EntryMap& map = assembly.map;
  if (!map.origins.empty() && &map.origins.exec() != &exec)
    map = {clone(exec, map.origins), clone(exec, map.places)};
  Csr A{old.rows, old.columns, clone(exec, old.ptr), clone(exec, old.col),
        mapped_values(exec, map, std::move(values), old.entries())};
  assembly.A = {exec, std::move(A), clone(exec, last.columns()), last.pattern()};
}

}  // namespace cairn
