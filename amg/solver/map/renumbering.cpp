#include "amg/solver/map/renumbering.hpp"

#include "amg/solver/map/gather.hpp"
#include "linalg/dist/assemble.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

using Origins = Span<const std::uint32_t>;

struct GatherRecord {
  Origins origins;
  int width;
  Span<const double> from;
  Span<double> to;

  CAIRN_HD void operator()(Offset k) const {
    for (const int c : below(width)) to[k * width + c] = from[Offset{origins[k]} * width + c];
  }
};

struct ScatterValue {
  Origins origins;
  Span<const double> from;
  Span<double> to;

  CAIRN_HD void operator()(Offset k) const { to[origins[k]] = from[k]; }
};

// Record k is a copy of record k * times / over.
struct ResampleRecord {
  int times;
  int over;
  int width;
  Span<const double> from;
  Span<double> to;

  CAIRN_HD void operator()(Offset k) const {
    for (const int c : below(width)) to[k * width + c] = from[k * times / over * width + c];
  }
};

// The rows that stay get the key 0, so that they come first.
struct DepartureKey {
  Span<const Index> ranks;
  Index own;
  Span<Index> keys;

  CAIRN_HD void operator()(Index i) const { keys[i] = ranks[i] == own ? 0 : ranks[i] + 1; }
};

struct FindKey {
  Span<const Index> sorted;
  Span<Offset> starts;

  CAIRN_HD void operator()(Index key) const { starts[key] = lower_bound(sorted, key); }
};

// Halos carry no 64-bit integers, and a double holds a row's number exactly.
template <class Number>
struct NumberRow {
  Origins origins;
  Global first;
  Index kept;
  Span<const Global> leaving;
  Span<Number> numbers;

  CAIRN_HD void operator()(Index k) const {
    numbers[origins[k]] = static_cast<Number>(k < kept ? first + k : leaving[k - kept]);
  }
};

struct MovedLength {
  CsrView A;
  Origins origins;
  Span<Offset> lengths;

  CAIRN_HD void operator()(Index k) const { lengths[k] = A.row(static_cast<Index>(origins[k])).size(); }
};

template <class Id>
struct MoveRow {
  CsrView A;
  Origins origins;
  Span<const Id> numbers;
  Span<const Offset> ptr;
  Span<Id> col;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index k) const {
    const Range<Offset> row = A.row(static_cast<Index>(origins[k]));
    const Offset shift = ptr[k] - row.first;
    for (const Offset e : team.share(row)) {
      col[e + shift] = numbers[read_once(A.col[e])];
      val[e + shift] = read_once(A.val[e]);
    }
  }
};

template <class Id>
struct MovedRows {
  Buffer<Offset> ptr;
  Buffer<Id> col;
  Buffer<double> val;
};

// The listed rows, with numbers[j] in place of each column j.
template <class Id>
MovedRows<Id> moved_rows(const Exec& exec, const Csr& A, Origins origins, Span<const Id> numbers) {
  MovedRows<Id> rows{{exec, origins.size + 1}};
  for_each(exec, {origins.size, 3 * rows.ptr.bytes()},
           MovedLength{A.view(), origins, rows.ptr.span().from(1)});
  const Offset entries = counts_to_offsets(exec, rows.ptr.span());
  rows.col = {exec, entries};
  rows.val = {exec, entries};
  // A lane for each entry keeps the stores together.
  const int lanes = power_of_two(0.7 * static_cast<double>(entries) / static_cast<double>(origins.size + 1));
  for_each_row(exec, {origins.size, 2 * (rows.col.bytes() + rows.val.bytes() + rows.ptr.bytes()), lanes},
               MoveRow<Id>{A.view(), origins, numbers, rows.ptr.view(), rows.col.span(), rows.val.span()});
  return rows;
}

struct ShiftOffset {
  Offset shift;
  Span<Offset> offsets;

  CAIRN_HD void operator()(Offset k) const { offsets[k] += shift; }
};

template <class T>
Buffer<T> joined(const Exec& exec, Span<const T> head, Span<const T> tail) {
  Buffer<T> both(exec, head.size + tail.size);
  copy(exec, head, both.span());
  copy(exec, tail, both.span().from(head.size));
  return both;
}

}  // namespace

Renumbering::Renumbering(Buffer<std::uint32_t> origins, Columns after, bool crosses_ranks)
    : origins_(std::move(origins)),
      after_(std::move(after)),
      halo_(crosses_ranks ? std::make_unique<Halo>(exec(), after_) : nullptr) {}

Renumbering Renumbering::within_ranks(const Partition& partition, Buffer<std::uint32_t> origins) {
  Columns after{partition, {origins.exec(), 0}};
  return {std::move(origins), std::move(after), false};
}

Renumbering Renumbering::across_ranks(const Partition& partition, const Buffer<Index>& ranks) {
  const Exec& exec = ranks.exec();
  const Comm& comm = partition.comm();
  Buffer<Index> keys(exec, ranks.size());
  for_each(exec, {keys.size(), 2 * keys.bytes()}, DepartureKey{ranks.view(), comm.rank(), keys.span()});
  Buffer<std::uint32_t> origins = sort_keys(exec, keys, comm.size());
  Buffer<Offset> key_starts(exec, comm.size() + 2);
  for_each(exec, {key_starts.size(), key_starts.bytes()}, FindKey{keys.view(), key_starts.span()});
  const std::vector<Offset> starts = download(key_starts);

  // Each rank hears how many rows come from where, and answers with the new number of the first.
  std::map<int, Offset> leaving;
  for (const int rank : below(comm.size())) {
    if (starts[rank + 2] > starts[rank + 1]) leaving[rank] = starts[rank + 2] - starts[rank + 1];
  }
  std::map<int, Offset> coming = comm.tell(leaving);
  Offset count = starts[1];
  for (auto& [rank, rows] : coming) {
    const Offset arriving = std::exchange(rows, count);
    count += arriving;
  }
  const Partition after(comm, count);
  for (auto& [rank, first] : coming) first += after.first();
  Buffer<Global> numbers(exec, keys.size() - starts[1]);
  for (const auto& [rank, first] : comm.tell(coming))
    copy(exec, counting_from(exec, first, leaving[rank]).view(),
         numbers.span().from(starts[rank + 1] - starts[1]));
  return {std::move(origins), {after, std::move(numbers)}, true};
}

Renumbering Renumbering::clone(const Exec& exec) const {
  return {cairn::clone(exec, origins_), cairn::clone(exec, after_), crosses_ranks()};
}

// Of each of A's columns.
Buffer<Global> Renumbering::new_numbers(const DistMatrix& A) const {
  Buffer<double> numbers(exec(), A.columns().size());
  for_each(exec(), {rows_before(), 3 * origins_.bytes()},
           NumberRow<double>{origins_.view(), after_.partition.first(), kept(), after_.ghosts.view(),
                             numbers.span()});
  A.halo().update(numbers.span());
  return converted<Global>(exec(), numbers);
}

DistMatrix Renumbering::forward(const DistMatrix& A) const {
  return crosses_ranks() ? redistributed(A) : reordered(A);
}

DistMatrix Renumbering::reordered(const DistMatrix& A) const {
  Columns columns = cairn::clone(exec(), after_);
  Buffer<Index> numbers(exec(), A.columns().size());
  for_each(exec(), {rows_before(), 2 * origins_.bytes()},
           NumberRow<Index>{origins_.view(), 0, kept(), {}, numbers.span()});
  if (A.comm().size() > 1) {
    const Buffer<Global> global = new_numbers(A);
    const Span<const Global> ghosts = global.view().from(A.rows());
    columns = covering(exec(), A.partition(), ghosts);
    copy(exec(), to_local(exec(), columns, ghosts).view(), numbers.span().from(A.rows()));
  }
  MovedRows<Index> rows = moved_rows(exec(), A.local(), origins_.view(), numbers.view());
  Csr local{A.rows(), columns.size(), std::move(rows.ptr), std::move(rows.col), std::move(rows.val)};
  return {exec(), std::move(local), std::move(columns), A.pattern()};
}

DistMatrix Renumbering::redistributed(const DistMatrix& A) const {
  const Buffer<Global> numbers = new_numbers(A);
  GlobalRows arrived = [&] {
    MovedRows<Global> leaving = moved_rows(exec(), A.local(), origins_.view().from(kept()), numbers.view());
    return halo_->send(Toward::owners,
                       {std::move(leaving.ptr), std::move(leaving.col), std::move(leaving.val)});
  }();
  const MovedRows<Global> staying =
      moved_rows(exec(), A.local(), origins_.view().first(kept()), numbers.view());
  for_each(exec(), {arrived.ptr.size(), 2 * arrived.ptr.bytes()},
           ShiftOffset{staying.col.size(), arrived.ptr.span()});
  return assemble(exec(), A.comm(),
                  {rows_after(), joined(exec(), staying.ptr.view(), arrived.ptr.view().from(1)),
                   joined(exec(), staying.col.view(), arrived.col.view()),
                   joined(exec(), staying.val.view(), arrived.val.view())});
}

void Renumbering::forward(Span<const double> before, Span<double> after, int width) const {
  const auto gather = [&](Origins origins, Span<double> to) {
    for_each(exec(), {origins.size, (1 + 4 * width) * origins.bytes()},
             GatherRecord{origins, width, before, to});
  };
  gather(origins_.view().first(kept()), after);
  if (!crosses_ranks()) return;
  Buffer<double> leaving(exec(), after_.ghosts.size() * width);
  gather(origins_.view().from(kept()), leaving.span());
  halo_->send(Toward::owners, leaving.data(), after.from(Offset{kept()} * width).data, Offset{8} * width);
}

void Renumbering::backward(Span<const double> after, Span<double> before) const {
  const auto scatter = [&](Origins origins, Span<const double> from) {
    for_each(exec(), {origins.size, 5 * origins.bytes()}, ScatterValue{origins, from, before});
  };
  scatter(origins_.view().first(kept()), after);
  if (!crosses_ranks()) return;
  Buffer<double> returning(exec(), after_.ghosts.size());
  halo_->send(Toward::ghosts, after.from(kept()).data, returning.data(), sizeof(double));
  scatter(origins_.view().from(kept()), returning.view());
}

DenseBlock Renumbering::forward(const DenseBlock& block, int rows_per_node) const {
  if (block.columns == 0) return {};
  const auto resampled = [&](const Buffer<double>& from, Offset records, int times, int over) {
    Buffer<double> to(exec(), records * block.columns);
    for_each(exec(), {records, 2 * to.bytes()},
             ResampleRecord{times, over, block.columns, from.view(), to.span()});
    return to;
  };
  Buffer<double> by_rows(exec(), Offset{rows_after()} * block.columns);
  if (rows_per_node == 1) {
    forward(block.values.view(), by_rows.span(), block.columns);
    return {rows_after(), block.columns, std::move(by_rows)};
  }
  forward(resampled(block.values, rows_before(), 1, rows_per_node).view(), by_rows.span(), block.columns);
  const Index nodes = rows_after() / rows_per_node;
  return {nodes, block.columns, resampled(by_rows, nodes, rows_per_node, 1)};
}

}  // namespace cairn
