// One GPU's stream and memory pool. Only sources that call CUDA include this.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "linalg/exec/arena.hpp"
#include "linalg/exec/cuda/staging.hpp"
#include "linalg/exec/exec.hpp"

namespace cairn {

// A CUDA fault leaves the device unusable, and other ranks waiting, so this prints it and aborts.
[[noreturn]] void device_fault(const char* what, const char* cause);

inline void check(cudaError_t status, const char* what) {
  if (status != cudaSuccess) device_fault(what, cudaGetErrorString(status));
}

class CudaExec final : public Exec {
 public:
  static constexpr int most_reducing_blocks = 4096;
  static constexpr int largest_sum_bytes = 128;
  static constexpr Offset streamed_bytes = 4 << 20;

  // How a kernel tells the host that it is done: it stores the ticket in pinned memory.
  struct Signal {
    volatile std::uint64_t* flag = nullptr;  // Null if the host does not wait.
    std::uint64_t ticket = 0;
  };

  // Where the blocks of a reducing kernel meet, and where their total goes.
  struct ReductionSpace {
    void* streamed = nullptr;
    void* partials = nullptr;
    unsigned* arrivals = nullptr;
    void* result = nullptr;  // Pinned host memory, unless the launch has a landing.
    Signal done;
  };

  CudaExec(Ledger& ledger, cudaStream_t stream);
  ~CudaExec() override;

  cudaStream_t stream() const { return stream_; }
  int multiprocessors() const { return multiprocessors_; }
  int shared_bytes_per_block() const { return shared_bytes_; }
  const ReductionSpace& reduction_space() const { return reduction_; }
  Signal next_signal() const;
  // The signal that a kernel is to raise in place of a mark.
  Signal mark_by_kernel() const { return marked_ = next_signal(); }
  // Returns some microseconds sooner than a wait for the stream would.
  void await(const Signal& signal) const;
  // The same, booked as a wait for so many bytes.
  void await_bytes(const Signal& signal, Offset bytes) const {
    await(signal);
    ++ledger().current().waits;
    ledger().current().bytes_to_host += bytes;
  }
  // The cuSPARSE handle, which linalg/sparse makes on first use.
  mutable std::shared_ptr<void> sparse_library;

  void finish() const override;
  std::shared_ptr<std::byte> message_memory(Offset bytes, Side side) const override;
  void mark(const void* from, int bytes) const override;
  void* stream_handle() const override { return stream_; }
  Replay record(std::function<void()> launches) const override;
  void arrange_idle(bool kept) const override;
  void trim() const override;
  Offset free_bytes() const override;
  Offset pool_bytes() const override;

 private:
  const void* reach_mark() const override;
  Offset idle_bytes() const;
  void drop_slab() const;
  void* try_allocate(Offset bytes) const override;
  void give_back(void* data, Offset bytes) const noexcept override;
  void move_bytes(void* to, const void* from, Offset bytes) const override;
  void send_bytes(void* to, const void* from, Offset bytes) const override;
  void send_pieces(void* to, Offset bytes, const PieceWriter& write) const override;
  void fetch_bytes(void* to, const void* from, Offset bytes) const override;
  void fill_bytes(void* to, int byte, Offset bytes) const override;

  mutable cudaStream_t stream_;  // While recording, the stream that is captured.
  cudaStream_t own_stream_ = nullptr;
  cudaMemPool_t pool_ = nullptr;
  int multiprocessors_ = 0;
  int shared_bytes_ = 0;
  std::shared_ptr<void> partials_;
  struct Pinned;
  std::shared_ptr<Pinned> pinned_;
  ReductionSpace reduction_;
  mutable std::uint64_t ticket_ = 0;
  mutable Signal marked_;
  mutable Staging staging_;
  mutable std::optional<Arena> slab_;  // One block of the pool, which allocations try first.
  mutable Offset slab_bytes_ = 0;
  mutable bool slab_too_small_ = true;
};

// Queues a copy of a few bytes, and then the signal.
void copy_and_signal(const CudaExec& exec, void* to, const void* from, int bytes,
                     const CudaExec::Signal& signal);

inline const CudaExec& as_cuda(const Exec& exec) { return static_cast<const CudaExec&>(exec); }

}  // namespace cairn
