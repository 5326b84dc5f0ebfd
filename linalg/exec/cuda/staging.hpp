// Copies between pageable host memory and a GPU, through pinned pieces that several threads fill or empty.
// One thread copies about 7 GB/s, which is a seventh of what the link carries.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <vector>

#include "linalg/exec/exec.hpp"

namespace cairn {

class Staging {
 public:
  // Whether a copy of this host memory is large, and not pinned already.
  static bool pays(const void* host, Offset bytes);

  // Returns when every piece has been written and queued.
  void upload(cudaStream_t stream, void* to, Offset bytes, const Exec::PieceWriter& write);
  // Complete on return.
  void download(cudaStream_t stream, void* to, const void* from, Offset bytes);

 private:
  struct Piece {
    std::byte* data = nullptr;
    std::shared_ptr<CUevent_st> copied;
  };
  // A thread works on one piece while the link carries the other.
  using Pair = std::array<Piece, 2>;

  // Calls work(pair, first, step) on each thread, whose share is the pieces that start at first + n step.
  void on_threads(Offset bytes, const std::function<void(const Pair&, Offset, Offset)>& work);
  void grow_to(int threads);

  std::vector<Pair> pairs_;
  std::vector<std::shared_ptr<void>> pinned_;
};

}  // namespace cairn
