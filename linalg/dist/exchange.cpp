#include "linalg/dist/exchange.hpp"

namespace cairn {

void Exchange::reserve(const Exec& exec, const Comm& comm, Offset bytes) {
  for (const int slot : {0, 1}) exec.message_space(slot, bytes, comm.gpu_aware);
}

// A GPU-aware MPI also gets a copy, because CUDA IPC cannot share the memory of a stream-ordered pool.
Exchange::Exchange(const Exec& exec, const Comm& comm, const Route& sent, const void* out,
                   const Route& received, void* in, Offset element_bytes)
    : exec_(exec),
      comm_(comm),
      sent_(sent),
      received_(received),
      element_bytes_(element_bytes),
      in_(in),
      mpi_out_(static_cast<const std::byte*>(out)),
      mpi_in_(static_cast<std::byte*>(in)) {
  if (!exec.on_host()) {
    const Offset bytes = sent.size() * element_bytes;
    std::byte* staged = exec.message_space(0, bytes, comm.gpu_aware);
    mpi_out_ = staged;
    mpi_in_ = exec.message_space(1, received.size() * element_bytes, comm.gpu_aware);
    if (comm.gpu_aware) {
      exec.copy(staged, out, bytes);
    } else {
      exec.queue_download(staged, out, bytes);
    }
    if (sent.size() + received.size() > 0) exec.mark();
  }
  comm.checkpoint();
  if (exec.on_host()) post();
}

void Exchange::post() {
  for (std::size_t n = 0; n < received_.ranks.size(); ++n) {
    comm_.start_receive(mpi_in_ + received_.starts[n] * element_bytes_,
                        (received_.starts[n + 1] - received_.starts[n]) * element_bytes_, received_.ranks[n],
                        requests_);
  }
  for (std::size_t n = 0; n < sent_.ranks.size(); ++n) {
    comm_.start_send(mpi_out_ + sent_.starts[n] * element_bytes_,
                     (sent_.starts[n + 1] - sent_.starts[n]) * element_bytes_, sent_.ranks[n], requests_);
  }
}

void Exchange::finish() {
  if (sent_.size() + received_.size() == 0) return;
  if (!exec_.on_host()) {
    exec_.wait_for_mark();  // Also means that the last exchange's upload has left the staging memory.
    post();
  }
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  if (exec_.on_host()) return;
  if (comm_.gpu_aware) {
    exec_.copy(in_, mpi_in_, received_.size() * element_bytes_);
  } else {
    exec_.queue_upload(in_, mpi_in_, received_.size() * element_bytes_);
  }
}

}  // namespace cairn
