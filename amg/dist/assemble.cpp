#include "amg/dist/assemble.hpp"

#include "amg/core/launch.hpp"
#include "amg/core/primitives.hpp"
#include "amg/dist/refusal.hpp"

namespace cairn {
namespace {

struct Widen {
  Span<const std::int32_t> narrow;
  Span<Offset> wide;

  CAIRN_HD void operator()(Offset i) const { wide[i] = narrow[i]; }
};

Buffer<Offset> widened(const Exec& exec, IntegerBuffer offsets) {
  if (auto* wide = std::get_if<Buffer<Offset>>(&offsets)) return std::move(*wide);
  const auto& narrow = std::get<Buffer<std::int32_t>>(offsets);
  Buffer<Offset> wide(exec, narrow.size());
  for_each(exec, {wide.size(), 3 * narrow.bytes()}, Widen{narrow.view(), wide.span()});
  return wide;
}

// The first row with each fault.
struct Faults {
  Index offsets = no_row;
  Index range = no_row;
  Index diagonal = no_row;
  Index order = no_row;

  CAIRN_HD void merge(const Faults& other) {
    offsets = smaller(offsets, other.offsets);
    range = smaller(range, other.range);
    diagonal = smaller(diagonal, other.diagonal);
    order = smaller(order, other.order);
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
    bool diagonal = false;
    for (const Offset k : team.share(row)) {
      const Id column = col[k];
      if (column < 0 || column >= total) faults.range = smaller(faults.range, i);
      if (k > row.first && col[k - 1] >= column) faults.order = smaller(faults.order, i);
      diagonal = diagonal || column == first + i;
    }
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
  return {exec, std::move(A), std::move(columns)};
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
