// A program whose MPI starts on the current GPU, or else on GPU 0, as a CUDA-enabled MPICH does.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "amg/solver/gpu_choice.hpp"
#include "drivers/common/program.hpp"
#include "tests/cluster/mock_gpus.hpp"

namespace {
int gpu_in_init = -1;
}

extern "C" int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  gpu_in_init = cairn::tests::gpus.current;
  if (gpu_in_init < 0) cairn::tests::gpus.current = 0;
  return PMPI_Init_thread(argc, argv, required, provided);
}

int main(int argc, char** argv) {
  return cairn::run_program(
      argc, argv, "start_probe", [](const cairn::Comm& world, const auto& /*arguments*/) {
        const auto before = world.gather(gpu_in_init);
        const auto after = world.gather(assign_gpu(world, cairn::DeviceChoice::gpu).ordinal);
        if (world.rank() == 0)
          fmt::print("GPUs {} in MPI_Init, then {}\n", fmt::join(before, " "), fmt::join(after, " "));
        return 0;
      });
}
