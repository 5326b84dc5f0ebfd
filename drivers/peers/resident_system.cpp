#include "drivers/peers/resident_system.hpp"

#include <algorithm>

#include "amg/solver/mpi_support.hpp"

namespace cairn {
namespace {

void narrow(const std::int64_t* from, Offset count, std::int32_t* to) {
#pragma omp parallel for schedule(static)
  for (Offset k = 0; k < count; ++k) to[k] = static_cast<std::int32_t>(from[k]);
}

}  // namespace

Testbed::Testbed(const Comm& world, const Options& options) : Testbed(world, make_config(options.values())) {}

Testbed::Testbed(const Comm& world, const Config& config)
    : world_(world),
      node_(node_of(world)),
      gpu_(assign_gpu(world, config.device)),
      gpu_aware_mpi_(on_gpu() && hands_mpi_device_memory(world, config.gpu_aware_mpi)),
      scope_(gpu()),
      exec_(on_gpu() ? make_cuda_exec(ledger_) : make_host_exec(ledger_)) {}

Offset Testbed::pool_bytes(const LocalRows& A) const {
  const Offset ample = (Offset{2} << 30) + 1500 * A.rows() + 100 * A.entries();
  exec_->trim();
  return std::min(ample, exec_->free_bytes() / 10 * 9 / ceil_div(node_.size, gpu_count()));
}

Buffer<std::int32_t> make_resident_narrow(const Exec& exec, const Array<std::int64_t>& values) {
  Buffer<std::int32_t> buffer(exec, std::ssize(values));
  if (exec.on_host()) {
    narrow(values.data(), buffer.size(), buffer.data());
    return buffer;
  }
  // In pieces, so that the host touches little new memory.
  Array<std::int32_t> piece(std::min(buffer.size(), Offset{1} << 24));
  for (Offset first = 0; first < buffer.size(); first += std::ssize(piece)) {
    const Offset count = std::min<Offset>(std::ssize(piece), buffer.size() - first);
    narrow(values.data() + first, count, piece.data());
    exec.upload(buffer.data() + first, piece.data(), count * Offset{sizeof(std::int32_t)});
  }
  return buffer;
}

ResidentSystem::ResidentSystem(const Testbed& testbed, const LinearSystem& system)
    : testbed_(testbed),
      host_(system),
      narrow_(system.A.global_rows <= INT32_MAX),
      offsets_(make_resident(testbed.exec(), system.A.offsets)),
      values_(make_resident(testbed.exec(), system.A.values)),
      b_(make_resident(testbed.exec(), system.b)),
      x_(zeros<double>(testbed.exec(), system.A.rows())) {
  if (narrow_) {
    narrow_columns_ = make_resident_narrow(testbed.exec(), system.A.columns);
  } else {
    wide_columns_ = make_resident(testbed.exec(), system.A.columns);
  }
  testbed.exec().wait();
}

Matrix ResidentSystem::matrix() const {
  return {.rows = host_.A.rows(),
          .offsets = offsets_.data(),
          .columns = narrow_ ? Integers(narrow_columns_.data()) : Integers(wide_columns_.data()),
          .values = values_.data(),
          .memory = testbed_.memory(),
          .borrow = true};
}

}  // namespace cairn
