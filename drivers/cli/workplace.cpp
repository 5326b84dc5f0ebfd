#include "drivers/cli/workplace.hpp"

#include "amg/solver/gpu_choice.hpp"

namespace cairn {
namespace {

// A setup needs a few times the bytes of A. Where that may not fit, A stays on the host, so that the solver
// is free to keep its finest levels there and has all of the device for the others.
bool leaves_room(const Comm& world, const Exec& gpu, ShareSize size) {
  constexpr double setup_bytes_per_matrix_byte = 4;
  const double matrix_bytes = 24 * size.rows + 12 * size.entries;
  const int sharers = ceil_div(node_of(world).size, gpu_count());
  return setup_bytes_per_matrix_byte * matrix_bytes * sharers <= static_cast<double>(gpu.free_bytes());
}

}  // namespace

Workplace::Workplace(const Comm& world, const Options& options, ShareSize size) {
  world.collectively([&] {
    const Config config = make_config(options.values());
    const int gpu = assign_gpu(world, config.device).ordinal;
    const bool limited = config.device_memory > 0 || !config.placement.empty();
    if (!limited && config.device == DeviceChoice::checking) {
      exec_ = make_checking_exec(ledger_);
    } else if (!limited && gpu >= 0) {
      gpu_.emplace(gpu);
      exec_ = make_cuda_exec(ledger_);
      if (world.any(!leaves_room(world, *exec_, size))) exec_.reset();
    }
    if (!exec_) exec_ = make_host_exec(ledger_);
  });
}

}  // namespace cairn
