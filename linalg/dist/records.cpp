#include "linalg/dist/records.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/ell.hpp"

namespace cairn {
namespace {

template <class T>
struct PackRecord {
  Span<const Index> points;
  Span<const T> records;
  int width;
  Span<T> packed;

  CAIRN_HD void operator()(Offset n) const {
    packed[n] = records[Offset{points[n / width]} * width + n % width];
  }
};

struct AddArrivals {
  Span<const Offset> ptr;
  Span<const std::uint32_t> arrivals;
  Span<const double> packed;
  int width;
  Span<double> records;

  CAIRN_HD void operator()(Offset n) const {
    for (const Offset k : Range<Offset>{ptr[n / width], ptr[n / width + 1]})
      records[n] += packed[Offset{arrivals[k]} * width + n % width];
  }
};

}  // namespace

Transpose arrivals_by_point(const Halo& halo, Index owned) {
  Buffer<Index> points(halo.exec(), halo.shared().size);
  copy(halo.exec(), halo.shared(), points.span());
  return group_positions(halo.exec(), std::move(points), owned);
}

template <class T>
void update_records(const Halo& halo, const Partition& partition, Span<T> records, int width) {
  if (partition.comm().size() == 1) return;
  Buffer<T> packed(halo.exec(), halo.shared().size * width);
  for_each(halo.exec(), {packed.size(), 2 * packed.bytes()},
           PackRecord<T>{halo.shared(), records, width, packed.span()});
  halo.send(Toward::ghosts, packed.data(), records.from(Offset{partition.count()} * width).data,
            width * Offset{sizeof(T)});
}
template void update_records(const Halo&, const Partition&, Span<double>, int);
template void update_records(const Halo&, const Partition&, Span<Global>, int);

void sum_records(const Halo& halo, const Partition& partition, Span<double> records, int width) {
  if (partition.comm().size() == 1) return;
  const Offset owned = Offset{partition.count()} * width;
  Buffer<double> packed(halo.exec(), halo.shared().size * width);
  halo.send(Toward::owners, records.from(owned).data, packed.data(), width * Offset{sizeof(double)});
  const Transpose arrivals = arrivals_by_point(halo, partition.count());
  for_each(halo.exec(), {owned, 3 * packed.bytes()},
           AddArrivals{arrivals.ptr.view(), arrivals.slot.view(), packed.view(), width, records});
  update_records(halo, partition, records, width);
}

}  // namespace cairn
