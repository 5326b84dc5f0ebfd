#include "linalg/dist/halo.hpp"

#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct FindFirstGhost {
  Span<const Global> ghosts;
  Span<Global> starts;  // Each rank's first row on entry, and its first ghost afterwards.

  CAIRN_HD void operator()(Offset rank) const { starts[rank] = lower_bound(ghosts, starts[rank]); }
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

// Only a reducing kernel knows when all of it is done.
template <class T>
struct MarkingPack : Pack<T> {
  using Sum = Totals<int, 1>;
};

template <class T>
struct MergeInto {
  GroupsView sharers;
  Span<const T> shares;
  Merge merge;
  Span<T> values;

  CAIRN_HD void operator()(Index n) const {
    T value = values[sharers.key(n)];
    for (const Index k : sharers.members(n)) {
      const T share = shares[sharers.positions[k]];
      value = merge == Merge::sum ? static_cast<T>(value + share) : larger(value, share);
    }
    values[sharers.key(n)] = value;
  }
};

Route route_to_owners(const Exec& exec, const Columns& columns) {
  Route route;
  if (columns.ghosts.empty()) return route;
  Buffer<Global> starts = upload(exec, columns.partition.starts());
  for_each(exec, {starts.size(), starts.bytes()}, FindFirstGhost{columns.ghosts.view(), starts.span()});
  const std::vector<Global> first = download(starts);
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
  ghosts_ = route_to_owners(exec, columns);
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
  for_each_element(exec, {ghosts_.size(), 12 * ghosts_.size()},
                   Cast<Global, std::uint32_t>{columns.ghosts.view(), outbox<std::uint32_t>(names)});
  send(names);
  for_each(exec, {points_.size(), 2 * points_.bytes()},
           FromLowBits{receive<std::uint32_t>(names), static_cast<std::uint32_t>(columns.partition.first()),
                       points_.span()});
}

Shipment Halo::shipment(Toward toward, Offset record_bytes) const {
  const bool outward = toward == Toward::ghosts;
  return {exec_, outward ? shared_ : ghosts_, outward ? ghosts_ : shared_, record_bytes};
}

bool Halo::recordable() const { return transport().recordable(shipment(Toward::ghosts, sizeof(double))); }

const Groups& Halo::sharers() const {
  if (sharers_) return *sharers_;
  const auto stage = exec_.ledger().open(Stage::halo);
  return sharers_.emplace(group_equal(exec_, clone(exec_, points_), owned_));
}

void Halo::send(const Shipment& shipment) const {
  if (shipment.empty()) return;
  const auto stage = exec_.ledger().open(Stage::halo);
  transport().send(shipment);
}

template <class T>
void Halo::start_update(Span<const T> values) const {
  if (neighbours() == 0) return;
  const auto stage = exec_.ledger().open(Stage::halo);
  Shipment outward = shipment(Toward::ghosts, sizeof(T));
  outward.marked = !transport().recordable(outward);
  const Work work{.count = shared_.size(), .bytes = 3 * outward.bytes_out(), .marks = outward.marked};
  const Pack<T> pack{shared(), values, outbox<T>(outward)};
  if (work.marks) {
    for_each(exec_, work, MarkingPack<T>{pack});
  } else {
    for_each(exec_, work, pack);
  }
  transport().send(outward);
}

template <class T>
void Halo::update(Span<T> values) const {
  if (neighbours() == 0) return;
  start_update<T>(values);
  const auto stage = exec_.ledger().open(Stage::halo);
  transport().receive_into(shipment(Toward::ghosts, sizeof(T)), values.from(owned_).data);
}

template <class T>
void Halo::merge_shares(Span<T> values, Merge merge) const {
  if (neighbours() == 0) return;
  const auto stage = exec_.ledger().open(Stage::halo);
  const Span<const T> arrived = transport().receive_as<T>(shipment(Toward::owners, sizeof(T)));
  for_each(exec_, {sharers().size(), 4 * arrived.bytes()},
           MergeInto<T>{sharers().view(), arrived, merge, values});
}

template <class T>
void Halo::accumulate(Span<T> values, Merge merge) const {
  if (neighbours() == 0) return;
  {
    const auto stage = exec_.ledger().open(Stage::halo);
    const Span<T> out = shares<T>();
    copy_message(exec_, out.data, values.from(owned_).data, out.bytes());
  }
  send_shares<T>();
  merge_shares(values, merge);
}

void Halo::send(Toward toward, const void* out, void* in, Offset record_bytes) const {
  const auto stage = exec_.ledger().open(Stage::halo);
  const Shipment records = shipment(toward, record_bytes);
  exchange(exec_, comm_, records.sent, out, records.received, in, record_bytes);
}

#define CAIRN_HALO_OF(T)                                  \
  template void Halo::update(Span<T>) const;              \
  template void Halo::start_update(Span<const T>) const;  \
  template void Halo::merge_shares(Span<T>, Merge) const; \
  template void Halo::accumulate(Span<T>, Merge) const;
CAIRN_HALO_OF(std::uint8_t)
CAIRN_HALO_OF(std::uint32_t)
CAIRN_HALO_OF(float)
CAIRN_HALO_OF(double)

}  // namespace cairn
