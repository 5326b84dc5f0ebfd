// A, b and x in the memory where the solvers run, as they are when the clock starts.
#pragma once

#include "amg/solver/gpu_choice.hpp"
#include "drivers/common/linear_system.hpp"
#include "linalg/dist/comm.hpp"
#include "linalg/exec/buffer.hpp"
#include "linalg/exec/gpu.hpp"

namespace cairn {

// The ranks and the device of a benchmark. On GPUs, the calling thread is bound to one while it lives.
class Testbed {
 public:
  // Collective. Settles the options `device` and `gpu-aware-mpi` for all solvers, as Cairn's own would.
  Testbed(const Comm& world, const Options& options);

  const Comm& world() const { return world_; }
  const Exec& exec() const { return *exec_; }
  bool on_gpu() const { return gpu() >= 0; }
  int gpu() const { return gpu_.ordinal; }
  // Why no GPU is used, if the choice was left open.
  const std::string& note() const { return gpu_.note; }
  bool gpu_aware_mpi() const { return gpu_aware_mpi_; }
  Memory memory() const { return on_gpu() ? Memory::device : Memory::host; }
  // A size for a peer's memory pool: ample for this matrix, and within this rank's share of the GPU.
  Offset pool_bytes(const LocalRows& A) const;

 private:
  Testbed(const Comm& world, const Config& config);

  const Comm& world_;
  Node node_;
  GpuAssignment gpu_;
  bool gpu_aware_mpi_;
  GpuScope scope_;
  Ledger ledger_;
  std::unique_ptr<Exec> exec_;
};

// On the host this is `values` itself, which must then outlive the result.
template <class T>
Buffer<T> make_resident(const Exec& exec, const Array<T>& values) {
  const Span<const T> view{values.data(), std::ssize(values)};
  if (exec.on_host()) return Buffer<T>::borrow(exec, view);
  Buffer<T> buffer(exec, view.size);
  exec.upload(buffer.data(), view.data, view.bytes());
  return buffer;
}

// The values must fit.
Buffer<std::int32_t> make_resident_narrow(const Exec& exec, const Array<std::int64_t>& values);

class ResidentSystem {
 public:
  // Both arguments must outlive this object. Columns have 32 bits if the matrix is small enough.
  ResidentSystem(const Testbed& testbed, const LinearSystem& system);

  const Testbed& testbed() const { return testbed_; }
  const LinearSystem& host() const { return host_; }
  Matrix matrix() const;
  const double* b() const { return b_.data(); }
  Span<double> x() { return x_.span(); }

 private:
  const Testbed& testbed_;
  const LinearSystem& host_;
  bool narrow_;
  Buffer<Offset> offsets_;
  Buffer<std::int32_t> narrow_columns_;
  Buffer<Global> wide_columns_;
  Buffer<double> values_;
  Buffer<double> b_;
  Buffer<double> x_;
};

}  // namespace cairn
