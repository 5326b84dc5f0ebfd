// Device memory that other processes on the node can map: CUDA IPC, or a shared mapping for an emulated
// device.
#pragma once

#include <array>

#include "linalg/exec/exec.hpp"

namespace cairn {

using SharedName = std::array<char, 64>;

struct SharedBlock {
  std::shared_ptr<std::byte> data;  // Null if the memory cannot be had or shared.
  SharedName name{};
};

// What a process must know before its kernels poll.
struct Sharing {
  std::array<char, 16> device{};  // The same in all processes that use one device.
  bool concurrent = true;         // Whether their kernels then run at once, and not in time slices.
};

namespace cuda_shared {
Sharing sharing();
SharedBlock make(Offset bytes);
std::shared_ptr<std::byte> map(const SharedName& name);  // Null if it cannot be mapped.
}  // namespace cuda_shared

namespace host_shared {
SharedBlock make(Offset bytes);
std::shared_ptr<std::byte> map(const SharedName& name, Offset bytes);
}  // namespace host_shared

inline Sharing sharing_of(const Exec& exec) {
  return exec.backend() == Backend::cuda ? cuda_shared::sharing() : Sharing();
}

inline SharedBlock make_shared_block(const Exec& exec, Offset bytes) {
  return exec.backend() == Backend::cuda ? cuda_shared::make(bytes) : host_shared::make(bytes);
}

inline std::shared_ptr<std::byte> map_shared_block(const Exec& exec, const SharedName& name, Offset bytes) {
  return exec.backend() == Backend::cuda ? cuda_shared::map(name) : host_shared::map(name, bytes);
}

}  // namespace cairn
