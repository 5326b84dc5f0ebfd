#include "linalg/dist/halo.hpp"

#include "linalg/dist/halo_kernels.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/sparse/epilogues.hpp"

namespace cairn {
namespace {

struct FirstGhostFrom {
  Span<const Global> ghosts;

  CAIRN_HD Offset operator()(Global row) const { return lower_bound(ghosts, row); }
};

template <class From, class To>
struct CopyOut {
  Span<const From> values;
  Span<To> outbox;

  CAIRN_HD void operator()(Offset k) const { outbox[k] = static_cast<To>(values[k]); }
};

// A rank has under 2^31 rows, so the low 32 bits of a global number name one of them.
struct FromLowBits {
  Span<const std::uint32_t> low_bits;
  std::uint32_t first;
  Span<Index> points;

  CAIRN_HD void operator()(Offset k) const { points[k] = static_cast<Index>(low_bits[k] - first); }
};

template <class T>
struct Pack {
  Span<const Index> points;
  Span<const T> values;
  Span<T> packed;

  CAIRN_HD void operator()(Offset k) const { packed[k] = values[points[k]]; }
};

Route route_to_owners(const Halo& halo, const Columns& columns) {
  Route route;
  if (columns.ghosts.empty()) return route;
  const std::vector<Offset> first =
      look_up(halo, columns.partition.starts(), FirstGhostFrom{columns.ghosts.view()});
  for (const int rank : below(static_cast<int>(first.size()) - 1)) {
    if (first[rank] < first[rank + 1]) route.add(rank, first[rank + 1] - first[rank]);
  }
  return route;
}

}  // namespace

Halo::Halo(const Exec& exec, const Columns& columns)
    : exec_(exec), comm_(columns.partition.comm()), owned_(columns.owned()) {
  if (comm_.members() == 1) return;
  const auto stage = exec.ledger().open(Stage::halo);
  ghosts_ = route_to_owners(*this, columns);
  std::map<int, Offset> wanted;
  for (const std::size_t n : below(ghosts_.ranks.size()))
    wanted[ghosts_.ranks[n]] = ghosts_.starts[n + 1] - ghosts_.starts[n];
  for (const auto& [asker, count] : comm_.tell(wanted)) shared_.add(asker, count);
  points_ = {exec, shared_.size()};

  // Vectors then travel without an allocation.
  for (const Toward toward : {Toward::ghosts, Toward::owners}) {
    for (const Offset bytes : {4, 8}) outbox<std::byte>(shipment(toward, bytes));
  }
  const Shipment names = shipment(Toward::owners, sizeof(std::uint32_t));
  fill_and_send(*this, names, {ghosts_.size(), 12 * ghosts_.size()},
                CopyOut<Global, std::uint32_t>{columns.ghosts.view(), outbox<std::uint32_t>(names)});
  for_each(exec, {points_.size(), 2 * points_.bytes()},
           FromLowBits{receive<std::uint32_t>(names), static_cast<std::uint32_t>(columns.partition.first()),
                       points_.span()});
}

Shipment Halo::shipment(Toward toward, Offset record_bytes) const {
  const bool outward = toward == Toward::ghosts;
  return {exec_, outward ? shared_ : ghosts_, outward ? ghosts_ : shared_, record_bytes};
}

bool Halo::recordable() const { return transport().recordable(shipment(Toward::ghosts, sizeof(double))); }

GroupsView Halo::sharers() const {
  if (!sharers_) {
    const auto stage = exec_.ledger().open(Stage::halo);
    sharers_ = link_equal(exec_, shared(), owned_);
  }
  return {shared(), sharers_->view()};
}

void Halo::send(const Shipment& shipment) const {
  if (shipment.empty()) return;
  const auto stage = exec_.ledger().open(Stage::halo);
  transport().send(shipment);
}

template <class T>
void Halo::start_update(Span<const T> values) const {
  const Shipment outward = shipment(Toward::ghosts, sizeof(T));
  fill_and_send(*this, outward, {shared_.size(), 3 * outward.bytes_out()},
                Pack<T>{shared(), values, outbox<T>(outward)});
}

template <class T>
void Halo::update(Span<T> values) const {
  if (neighbours() == 0) return;
  start_update<T>(values);
  const auto stage = exec_.ledger().open(Stage::halo);
  transport().receive_into(shipment(Toward::ghosts, sizeof(T)), values.from(owned_).data);
}

template <class T>
void Halo::accumulate(Span<T> values, Merge merge) const {
  const Span<T> out = shares<T>();
  fill_and_send(*this, shipment(Toward::owners, sizeof(T)), {out.size, 2 * out.bytes()},
                CopyOut<T, T>{values.from(owned_), out});
  merge_shares<T>(*this, values, merge, Store<T>{values});
}

void Halo::send(Toward toward, const void* out, void* in, Offset record_bytes) const {
  const auto stage = exec_.ledger().open(Stage::halo);
  const Shipment records = shipment(toward, record_bytes);
  exchange(exec_, comm_, records.sent, out, records.received, in, record_bytes);
}

#define CAIRN_HALO_OF(T)                                 \
  template void Halo::update(Span<T>) const;             \
  template void Halo::start_update(Span<const T>) const; \
  template void Halo::accumulate(Span<T>, Merge) const;
CAIRN_HALO_OF(std::uint8_t)
CAIRN_HALO_OF(std::uint32_t)
CAIRN_HALO_OF(float)
CAIRN_HALO_OF(double)
CAIRN_HALO_OF(Batch)

}  // namespace cairn
