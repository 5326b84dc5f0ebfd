#include <thrust/iterator/counting_iterator.h>

#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "linalg/exec/cuda/launch.hpp"
#include "linalg/exec/cuda/primitives.hpp"

namespace cairn::with_cub {

// An output iterator for running sums. It also writes the zero before the first, and hands the last to the
// host, which saves a launch each.
struct SumWriter {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = Offset;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = SumWriter;

  Span<Offset> offsets;
  Offset* for_host;
  CudaExec::Signal signal;
  Offset at = 1;

  CAIRN_HD SumWriter operator+(Offset steps) const { return {offsets, for_host, signal, at + steps}; }
  CAIRN_HD SumWriter operator[](Offset steps) const { return *this + steps; }
  CAIRN_HD SumWriter operator*() const { return *this; }
  __device__ void operator=(Offset sum) const {
    offsets[at] = sum;
    if (at == 1) offsets[0] = 0;
    if (at + 1 < offsets.size || signal.flag == nullptr) return;
    *for_host = sum;
    cuda_launch::raise(signal);
  }
};

namespace {

// CUB's calls are made twice: once to size their workspace, once to work.
template <class Call>
void run(const Exec& exec, const Call& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes, as_cuda(exec).stream()), "CUB");
  Buffer<std::byte> workspace(exec, bytes + 1);
  check(call(workspace.data(), bytes, as_cuda(exec).stream()), "CUB");
}

// Runs call(space, bytes, stream, count), and waits for the count. CUB writes it twice, first as zero.
template <class Call>
Offset selected_by(const Exec& exec, const Call& call) {
  const CudaExec& gpu = as_cuda(exec);
  Offset* const count = static_cast<Offset*>(gpu.reduction_space().result);
  run(exec, [&](void* space, std::size_t& bytes, cudaStream_t stream) {
    return call(space, bytes, stream, count);
  });
  const CudaExec::Signal done = gpu.next_signal();
  copy_and_signal(gpu, nullptr, nullptr, 0, done);
  gpu.await_bytes(done, sizeof(Offset));
  return *count;
}

void scan(const Exec& exec, const SumWriter& writer) {
  const Span<Offset> counts = writer.offsets.from(1);
  run(exec, [&](void* space, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceScan::InclusiveSum(space, bytes, counts.data, writer, counts.size, stream);
  });
}

}  // namespace

void add_up_counts(const Exec& exec, Span<Offset> offsets) { scan(exec, {offsets}); }

Offset counts_to_offsets(const Exec& exec, Span<Offset> offsets) {
  const CudaExec& gpu = as_cuda(exec);
  const SumWriter writer{offsets, static_cast<Offset*>(gpu.reduction_space().result), gpu.next_signal()};
  scan(exec, writer);
  gpu.await_bytes(writer.signal, sizeof(Offset));
  return *writer.for_host;
}

Offset select_flagged(const Exec& exec, Span<const std::uint8_t> flags, Span<Index> out) {
  return selected_by(exec, [&](void* space, std::size_t& bytes, cudaStream_t stream, Offset* count) {
    return cub::DeviceSelect::Flagged(space, bytes, thrust::counting_iterator<Index>(0), flags.data, out.data,
                                      count, static_cast<int>(flags.size), stream);
  });
}

Offset sort_distinct(const Exec& exec, Span<Global> values, Global largest, Span<Global> out) {
  Buffer<std::uint64_t> other(exec, values.size);
  cub::DoubleBuffer<std::uint64_t> keys(reinterpret_cast<std::uint64_t*>(values.data), other.data());
  const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(largest | 1)));
  run(exec, [&](void* space, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortKeys(space, bytes, keys, values.size, 0, bits, stream);
  });
  const Span<const Global> sorted{reinterpret_cast<const Global*>(keys.Current()), values.size};
  return selected_by(exec, [&](void* space, std::size_t& bytes, cudaStream_t stream, Offset* count) {
    return cub::DeviceSelect::Unique(space, bytes, sorted.data, out.data, count, sorted.size, stream);
  });
}

template <class Key>
void sort_pairs(const Exec& exec, Buffer<Key>& keys, Buffer<std::uint32_t>& values, Key largest) {
  using Bits = std::make_unsigned_t<Key>;
  const Offset count = keys.size();
  Buffer<Key> other_keys(exec, count);
  Buffer<std::uint32_t> other_values(exec, count);
  cub::DoubleBuffer<Bits> key_pair(reinterpret_cast<Bits*>(keys.data()),
                                   reinterpret_cast<Bits*>(other_keys.data()));
  cub::DoubleBuffer<std::uint32_t> value_pair(values.data(), other_values.data());
  const int bits = static_cast<int>(std::bit_width(static_cast<Bits>(largest | 1)));
  run(exec, [&](void* space, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceRadixSort::SortPairs(space, bytes, key_pair, value_pair,
                                           static_cast<std::uint32_t>(count), 0, bits, stream);
  });
  if (key_pair.selector == 1) keys = std::move(other_keys);
  if (value_pair.selector == 1) values = std::move(other_values);
}
template void sort_pairs(const Exec&, Buffer<Index>&, Buffer<std::uint32_t>&, Index);
template void sort_pairs(const Exec&, Buffer<Global>&, Buffer<std::uint32_t>&, Global);

}  // namespace cairn::with_cub
