#include "linalg/dist/assemble.hpp"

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

template <class Id>
CAIRN_HD std::uint64_t hash_of(Offset position, Id number) {
  const auto a = static_cast<std::uint32_t>(position);
  auto b = static_cast<std::uint32_t>(number);
  if constexpr (sizeof(Id) == 8) b ^= static_cast<std::uint32_t>(number >> 32) * 0x846CA68BU;
  return std::uint64_t{b ^ (a * 0x9E3779B1U + 0x85EBCA6BU)} * (a ^ (b * 0x7FEB352DU + 0xC2B2AE35U));
}

// The first row with each fault, and a hash of the offsets and columns.
struct Faults {
  Index offsets = no_row;
  Index range = no_row;
  Index diagonal = no_row;
  Index order = no_row;
  std::uint64_t pattern = 0;

  CAIRN_HD void merge(const Faults& other) {
    offsets = smaller(offsets, other.offsets);
    range = smaller(range, other.range);
    diagonal = smaller(diagonal, other.diagonal);
    order = smaller(order, other.order);
    pattern += other.pattern;
  }
};

template <class Id>
struct CheckRow {
  using Sum = Faults;
  Span<const Offset> ptr;
  Span<const Id> col;
  Global first;
  Global total;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Faults& faults) const {
    const Range<Offset> row{ptr[i], ptr[i + 1]};
    if (row.first < 0 || row.first > row.last || row.last > col.size || (i == 0 && row.first != 0)) {
      faults.offsets = smaller(faults.offsets, i);
      return;
    }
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
        before = columns[u];
      }
    }
    if (outside) faults.range = smaller(faults.range, i);
    if (unordered) faults.order = smaller(faults.order, i);
    if (!team.any(diagonal)) faults.diagonal = smaller(faults.diagonal, i);
  }
};

struct PositionKey {
  CsrView A;
  Global columns;
  Span<Global> keys;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    for (const Offset k : team.share(A.row(i))) keys[k] = i * columns + A.col[k];
  }
};

struct StartsRun {
  Span<const Global> keys;
  Span<Offset> starts;

  CAIRN_HD void operator()(Offset k) const { starts[k] = k == 0 || keys[k - 1] != keys[k] ? 1 : 0; }
};

struct SumRun {
  Span<const Global> keys;
  Span<const std::uint32_t> origins;
  Span<const Offset> place;
  Span<const double> values;
  Global columns;
  Span<Index> col;
  Span<double> val;

  CAIRN_HD void operator()(Offset k) const {
    if (place[k] == place[k + 1]) return;
    double sum = 0;
    for (Offset run = k; run < keys.size && keys[run] == keys[k]; ++run) sum += values[origins[run]];
    col[place[k]] = static_cast<Index>(keys[k] % columns);
    val[place[k]] = sum;
  }
};

struct MovedOffset {
  Span<const Offset> before;
  Span<const Offset> place;
  Span<Offset> after;

  CAIRN_HD void operator()(Offset i) const { after[i] = place[before[i]]; }
};

// Sorts each row and sums its duplicates in the order given.
Csr tidied(const Exec& exec, const Csr& A) {
  Buffer<Global> keys(exec, A.entries());
  for_each_row(exec, A.pass(12, 0), PositionKey{A.view(), A.columns, keys.span()});
  const Buffer<std::uint32_t> origins = sort_keys(exec, keys, Global{A.rows} * A.columns);
  Buffer<Offset> place(exec, keys.size() + 1);
  for_each(exec, {keys.size(), 2 * keys.bytes()}, StartsRun{keys.view(), place.span().from(1)});
  const Offset entries = counts_to_offsets(exec, place.span());

  Csr tidy{A.rows, A.columns, {exec, A.ptr.size()}, {exec, entries}, {exec, entries}};
  for_each(exec, {keys.size(), 5 * keys.bytes()},
           SumRun{keys.view(), origins.view(), place.view(), A.val.view(), A.columns, tidy.col.span(),
                  tidy.val.span()});
  for_each(exec, {A.ptr.size(), 3 * A.ptr.bytes()}, MovedOffset{A.ptr.view(), place.view(), tidy.ptr.span()});
  return tidy;
}

template <class Id>
DistMatrix assemble_with(const Exec& exec, const Partition& partition, Buffer<Offset> ptr, Buffer<Id> ids,
                         Buffer<double> values) {
  const Index rows = partition.count();
  const Faults faults =
      for_each_row(exec, {rows, ptr.bytes() + ids.bytes(), lanes_for(rows, ids.size())},
                   CheckRow<Id>{ptr.view(), ids.view(), partition.first(), partition.total()});
  refuse_row(partition, faults.offsets, "has offsets that do not ascend from 0");
  refuse_row(partition, faults.range, "has a column outside 0 to " + std::to_string(partition.total() - 1));
  refuse_row(partition, faults.diagonal, "has no diagonal entry");

  Columns columns = covering(exec, partition, ids.view());
  Csr A{rows, columns.size(), std::move(ptr), {}, std::move(values)};
  if constexpr (std::is_same_v<Id, Index>) {
    if (rows == partition.total()) A.col = std::move(ids);
  }
  if (A.col.empty()) A.col = to_local(exec, columns, ids.view());  // NOLINT(bugprone-use-after-move)
  ids = {};
  if (faults.order != no_row) A = tidied(exec, A);
  return {exec, std::move(A), std::move(columns), faults.pattern};
}

}  // namespace

DistMatrix assemble(const Exec& exec, const Comm& comm, RawRows raw) {
  const auto stage = exec.ledger().open(Stage::input);
  const Partition partition(comm, raw.rows);
  if (partition.total() == 0) throw Error(Fault::bad_input, "the matrix has no rows");
  return std::visit(
      [&](auto& ids) {
        return assemble_with(exec, partition, widened(exec, std::move(raw.offsets)), std::move(ids),
                             std::move(raw.values));
      },
      raw.columns);
}

}  // namespace cairn
