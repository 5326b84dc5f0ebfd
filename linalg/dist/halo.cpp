#include "linalg/dist/halo.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

template <class T>
struct Pack {
  Span<const Index> points;
  Span<const T> values;
  Span<T> packed;

  CAIRN_HD void operator()(Offset k) const { packed[k] = values[points[k]]; }
};

template <class T>
struct MergeInto {
  Span<const Index> points;
  Span<const T> packed;
  Merge merge;
  Span<T> values;

  CAIRN_HD void operator()(Offset k) const {
    T& value = values[points[k]];
    value = merge == Merge::sum ? static_cast<T>(value + packed[k]) : larger(value, packed[k]);
  }
};

struct RowLength {
  Span<const Offset> ptr;
  Span<Offset> lengths;

  CAIRN_HD void operator()(Offset i) const { lengths[i] = ptr[i + 1] - ptr[i]; }
};

// A route over rows as a route over their entries.
Route by_entries(Route route, const Buffer<Offset>& ptr) {
  const std::vector<Offset> offsets = download(ptr);
  for (Offset& start : route.starts) start = offsets[start];
  return route;
}

}  // namespace

Halo::Halo(const Exec& exec, const Columns& columns)
    : exec_(exec), comm_(columns.partition.comm()), owned_(columns.owned()) {
  if (comm_.size() == 1) return;
  const auto stage = exec.ledger().open(Stage::halo);
  std::map<int, std::vector<Global>> wanted;
  for (const Global ghost : download(columns.ghosts)) wanted[columns.partition.owner(ghost)].push_back(ghost);
  for (const auto& [owner, ghosts] : wanted) {
    ghosts_.ranks.push_back(owner);
    ghosts_.starts.push_back(ghosts_.size() + std::ssize(ghosts));
  }

  std::vector<Index> points;
  for (const auto& [asker, rows] : comm_.deliver(wanted)) {
    for (const Global row : rows) points.push_back(static_cast<Index>(row - columns.partition.first()));
    shared_.ranks.push_back(asker);
    shared_.starts.push_back(std::ssize(points));
  }
  points_ = upload(exec, points);
  packed_ = {exec, shared_.size()};
  Exchange::reserve(exec, comm_, Offset{sizeof(double)} * larger(ghosts_.size(), shared_.size()));
}

template <class T>
std::optional<Exchange> Halo::start_update(Span<T> values) const {
  if (comm_.size() == 1) return std::nullopt;
  const auto stage = exec_.ledger().open(Stage::halo);
  const Span<T> packed{reinterpret_cast<T*>(packed_.data()), shared_.size()};
  for_each(exec_, {packed.size, 2 * packed.bytes()}, Pack<T>{shared(), values, packed});
  return Exchange(exec_, comm_, shared_, packed.data, ghosts_, values.from(owned_).data, sizeof(T));
}

void Halo::finish_update(std::optional<Exchange>& exchange) const {
  if (!exchange) return;
  const auto stage = exec_.ledger().open(Stage::halo);
  exchange->finish();
  exchange.reset();
}

template <class T>
void Halo::accumulate(Span<T> values, Merge merge) const {
  if (comm_.size() == 1) return;
  const Span<T> packed{reinterpret_cast<T*>(packed_.data()), shared_.size()};
  send(Toward::owners, values.from(owned_).data, packed.data, sizeof(T));
  const auto stage = exec_.ledger().open(Stage::halo);
  for (std::size_t n = 0; n < shared_.ranks.size(); ++n) {
    const Offset start = shared_.starts[n];
    const Offset count = shared_.starts[n + 1] - start;
    for_each(exec_, {count, 3 * count * Offset{sizeof(T)}},
             MergeInto<T>{shared().from(start), packed.from(start), merge, values});
  }
}

void Halo::send(Toward toward, const void* out, void* in, Offset record_bytes) const {
  const auto stage = exec_.ledger().open(Stage::halo);
  const bool outward = toward == Toward::ghosts;
  Exchange(exec_, comm_, outward ? shared_ : ghosts_, out, outward ? ghosts_ : shared_, in, record_bytes)
      .finish();
}

GlobalRows Halo::send(Toward toward, const GlobalRows& rows) const {
  const auto stage = exec_.ledger().open(Stage::halo);
  const Route& from = toward == Toward::ghosts ? shared_ : ghosts_;
  const Route& to = toward == Toward::ghosts ? ghosts_ : shared_;
  Buffer<Offset> lengths(exec_, from.size());
  for_each(exec_, {lengths.size(), 2 * lengths.bytes()}, RowLength{rows.ptr.view(), lengths.span()});
  GlobalRows arrived{{exec_, to.size() + 1}};
  send(toward, lengths.data(), arrived.ptr.data() + 1, sizeof(Offset));
  const Offset entries = counts_to_offsets(exec_, arrived.ptr.span());
  arrived.col = {exec_, entries};
  arrived.values_per_entry = rows.values_per_entry;
  arrived.val = {exec_, entries * rows.values_per_entry};

  const Route out = by_entries(from, rows.ptr);
  const Route in = by_entries(to, arrived.ptr);
  Exchange(exec_, comm_, out, rows.col.data(), in, arrived.col.data(), sizeof(Global)).finish();
  Exchange(exec_, comm_, out, rows.val.data(), in, arrived.val.data(), Offset{8} * rows.values_per_entry)
      .finish();
  return arrived;
}

#define CAIRN_HALO_OF(T)                                              \
  template std::optional<Exchange> Halo::start_update(Span<T>) const; \
  template void Halo::accumulate(Span<T>, Merge) const;
CAIRN_HALO_OF(std::uint8_t)
CAIRN_HALO_OF(std::uint32_t)
CAIRN_HALO_OF(float)
CAIRN_HALO_OF(double)

}  // namespace cairn
