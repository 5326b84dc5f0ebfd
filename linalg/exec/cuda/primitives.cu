#include <thrust/iterator/counting_iterator.h>

#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "linalg/exec/cuda/primitives.hpp"
#include "linalg/exec/elementwise.hpp"

namespace cairn::with_cub {
namespace {

// CUB's calls are made twice: once to size their workspace, once to work.
template <class Call>
void run(const Exec& exec, const Call& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes, as_cuda(exec).stream()), "CUB");
  Buffer<std::byte> workspace(exec, bytes + 1);
  check(call(workspace.data(), bytes, as_cuda(exec).stream()), "CUB");
}

}  // namespace

void running_sum(const Exec& exec, Span<Offset> values) {
  run(exec, [&](void* space, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceScan::InclusiveSum(space, bytes, values.data, values.data, values.size, stream);
  });
}

Offset select_flagged(const Exec& exec, Span<const std::uint8_t> flags, Span<Index> out) {
  Buffer<Offset> count(exec, 1);
  run(exec, [&](void* space, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceSelect::Flagged(space, bytes, thrust::counting_iterator<Index>(0), flags.data, out.data,
                                      count.data(), static_cast<int>(flags.size), stream);
  });
  return download_one(exec, count.view(), 0);
}

Offset sort_distinct(const Exec& exec, Span<Global> values, Global largest, Span<Global> out) {
  Buffer<std::uint64_t> other(exec, values.size);
  cub::DoubleBuffer<std::uint64_t> keys(reinterpret_cast<std::uint64_t*>(values.data), other.data());
  const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(largest | 1)));
  run(exec, [&](void* space, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortKeys(space, bytes, keys, values.size, 0, bits, stream);
  });
  const Span<const Global> sorted{reinterpret_cast<const Global*>(keys.Current()), values.size};
  Buffer<Offset> count(exec, 1);
  run(exec, [&](void* space, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceSelect::Unique(space, bytes, sorted.data, out.data, count.data(), sorted.size, stream);
  });
  return download_one(exec, count.view(), 0);
}

template <class Key>
Buffer<std::uint32_t> sort_keys(const Exec& exec, Buffer<Key>& keys, Key largest) {
  using Bits = std::make_unsigned_t<Key>;
  const Offset count = keys.size();
  Buffer<std::uint32_t> origins = counting_from<std::uint32_t>(exec, 0, count);
  Buffer<Key> other_keys(exec, count);
  Buffer<std::uint32_t> other_origins(exec, count);
  cub::DoubleBuffer<Bits> key_pair(reinterpret_cast<Bits*>(keys.data()),
                                   reinterpret_cast<Bits*>(other_keys.data()));
  cub::DoubleBuffer<std::uint32_t> origin_pair(origins.data(), other_origins.data());
  const int bits = static_cast<int>(std::bit_width(static_cast<Bits>(largest | 1)));
  run(exec, [&](void* space, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortPairs(space, bytes, key_pair, origin_pair,
                                           static_cast<std::uint32_t>(count), 0, bits, stream);
  });
  if (key_pair.selector == 1) keys = std::move(other_keys);
  return std::move(origin_pair.selector == 1 ? other_origins : origins);
}
template Buffer<std::uint32_t> sort_keys(const Exec&, Buffer<Index>&, Index);
template Buffer<std::uint32_t> sort_keys(const Exec&, Buffer<Global>&, Global);

}  // namespace cairn::with_cub
