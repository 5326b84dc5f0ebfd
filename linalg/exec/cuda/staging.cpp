#include "linalg/exec/cuda/staging.hpp"

#include <omp.h>

#include <algorithm>

#include "cairn/error.hpp"
#include "linalg/exec/cuda/exec.hpp"

namespace cairn {
namespace {

// Long enough to hide the start of a transfer, and short enough to stay in a core's cache.
constexpr Offset piece_bytes = Offset{1} << 20;
// This many threads fill the link.
constexpr int most_threads = 12;
// Pinning a thread's pieces takes as long as copying a few, so it must have several to copy.
constexpr Offset least_bytes_per_thread = 4 * piece_bytes;

}  // namespace

bool Staging::pays(const void* host, Offset bytes) {
  if (bytes < 2 * least_bytes_per_thread) return false;
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, host), "a copy");
  return attributes.type == cudaMemoryTypeUnregistered;
}

void Staging::grow_to(int threads) {
  const Offset more = threads - std::ssize(pairs_);
  if (more <= 0) return;
  void* block = nullptr;
  if (cudaMallocHost(&block, 2 * more * piece_bytes) != cudaSuccess) {
    cudaGetLastError();
    throw Error(Fault::out_of_memory, "out of pinned host memory for a copy");
  }
  pinned_.emplace_back(block, cudaFreeHost);
  for (auto* next = static_cast<std::byte*>(block); std::ssize(pairs_) < threads;) {
    for (Piece& piece : pairs_.emplace_back()) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "a copy");
      piece = {next, {event, cudaEventDestroy}};
      next += piece_bytes;
    }
  }
}

void Staging::on_threads(Offset bytes, const std::function<void(const Pair&, Offset, Offset)>& work) {
  const auto threads = static_cast<int>(
      std::clamp<Offset>(bytes / least_bytes_per_thread, 1, std::min(omp_get_max_threads(), most_threads)));
  grow_to(threads);
  int gpu = 0;
  check(cudaGetDevice(&gpu), "a copy");
#pragma omp parallel num_threads(threads)
  {
    check(cudaSetDevice(gpu), "a copy");
    work(pairs_[omp_get_thread_num()], omp_get_thread_num() * piece_bytes,
         omp_get_num_threads() * piece_bytes);
  }
}

void Staging::upload(cudaStream_t stream, void* to, Offset bytes, const Exec::PieceWriter& write) {
  on_threads(bytes, [&](const Pair& pair, Offset first, Offset step) {
    for (Offset start = first; start < bytes; start += step) {
      const Piece& piece = pair[start / step % 2];
      const Offset size = smaller(piece_bytes, bytes - start);
      check(cudaEventSynchronize(piece.copied.get()), "a copy");
      write(piece.data, start, size);
      check(cudaMemcpyAsync(static_cast<std::byte*>(to) + start, piece.data, size, cudaMemcpyHostToDevice,
                            stream),
            "a copy");
      check(cudaEventRecord(piece.copied.get(), stream), "a copy");
    }
  });
}

void Staging::download(cudaStream_t stream, void* to, const void* from, Offset bytes) {
  on_threads(bytes, [&](const Pair& pair, Offset first, Offset step) {
    const auto fetch = [&](Offset start) {
      if (start >= bytes) return;
      const Piece& piece = pair[start / step % 2];
      check(cudaMemcpyAsync(piece.data, static_cast<const std::byte*>(from) + start,
                            smaller(piece_bytes, bytes - start), cudaMemcpyDeviceToHost, stream),
            "a copy");
      check(cudaEventRecord(piece.copied.get(), stream), "a copy");
    };
    fetch(first);
    for (Offset start = first; start < bytes; start += step) {
      fetch(start + step);
      const Piece& piece = pair[start / step % 2];
      check(cudaEventSynchronize(piece.copied.get()), "a copy");
      std::memcpy(static_cast<std::byte*>(to) + start, piece.data, smaller(piece_bytes, bytes - start));
    }
  });
}

}  // namespace cairn
