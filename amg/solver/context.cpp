#include "amg/solver/context.hpp"

#include <fmt/format.h>

#include <array>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace cairn {
namespace {

bool mpi_takes_device_memory() {
#if defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_HAVE_MPI_EXT_CUDA
  return MPIX_Query_cuda_support() == 1;
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  int supported = 0;
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported);
  return supported == 1;
#else
  return false;
#endif
}

std::string node_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return name.data();
}

}  // namespace

int choose_gpu(const Comm& comm, DeviceChoice choice) {
  if (choice == DeviceChoice::cpu || choice == DeviceChoice::checking) return -1;
  const int count = gpu_count();
  if (count == 0 && choice == DeviceChoice::gpu) {
    throw Error(Fault::bad_input,
                cuda_version().empty()
                    ? std::string("the device is to be a GPU, but this build has no CUDA")
                    : fmt::format("the device is to be a GPU, but rank {} sees none", comm.rank()));
  }
  if (comm.any(count == 0)) return -1;
  const int node_rank = node_of(comm).rank;
  const int in_use = gpu_in_use();
  return in_use >= 0 ? in_use : node_rank % count;
}

Context::Context(MPI_Comm ranks, const Config& config, void* stream)
    : comm(ranks, &ledger), host(make_host_exec(ledger)) {
  comm.collectively([&] {
    if (config.device == DeviceChoice::checking) device = make_checking_exec(ledger);
    gpu = choose_gpu(comm, config.device);
    if (gpu >= 0) {
      const GpuScope scope(gpu);
      device = make_cuda_exec(ledger, stream);
      const GpuInfo info = gpu_info(gpu);
      card = info.name;
      gpu_map =
          comm.gather_text(fmt::format("rank {}: {}, GPU {} ({})", comm.rank(), node_name(), gpu, info.uuid));
    }
    const bool offered = gpu >= 0 && mpi_takes_device_memory();
    comm.gpu_aware =
        device && (config.gpu_aware_mpi == Choice::automatic ? !comm.any(!offered)
                                                             : config.gpu_aware_mpi == Choice::on);
  });
}

double Context::now() const {
  exec(Place::device).finish();
  return MPI_Wtime();
}

}  // namespace cairn
