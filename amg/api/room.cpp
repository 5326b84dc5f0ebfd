// The check, made before anything is allocated, that a problem can fit.
#include <fmt/format.h>

#include "amg/solver/gpu_choice.hpp"
#include "cairn/cairn.hpp"
#include "linalg/exec/gpu.hpp"

namespace cairn {
namespace {

void require_bytes(double needed, double present, const char* where) {
  if (needed <= present) return;
  throw Error(Fault::out_of_memory,
              fmt::format("the problem needs about {:.13g} bytes of {} and there are {:.13g}", needed, where,
                          present));
}

}  // namespace

void require_room(MPI_Comm ranks, const Options& options, double rows, double entries) {
  const Comm comm(ranks);
  comm.collectively([&] {
    const Config config = make_config(options.values());
    // Bytes of A with 64-bit indices, b and x, and of the leanest hierarchies seen, with their vectors.
    const double given = 24 * rows + 16 * entries;
    const double solver = 100 * rows + 18 * entries;
    const int gpu = assign_gpu(comm, config.device).ordinal;
    const Node node = node_of(comm);
    double on_device = 0;
    if (gpu >= 0) {
      on_device = static_cast<double>(gpu_info(gpu).bytes);
      if (config.device_memory > 0) on_device = smaller(on_device, static_cast<double>(config.device_memory));
    }
    if (config.device == DeviceChoice::gpu && config.placement.empty())
      require_bytes(solver, on_device, "device memory");
    const double on_host = given + (solver > on_device ? solver - 8 * entries : 0);
    require_bytes(node.size * on_host, static_cast<double>(available_host_bytes()), "host memory on a node");
    if (rows >= INT32_MAX)
      throw Error(Fault::bad_input, "a rank can have at most 2^31 - 2 rows; use more ranks");
  });
}

}  // namespace cairn
