#include "drivers/common/program.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <csignal>
#include <cstdio>

#include "amg/solver/gpu_choice.hpp"
#include "cairn/threads.hpp"
#include "drivers/common/output_file.hpp"

namespace cairn {
namespace {

// Selecting a GPU takes time and some of its memory, which a run on the CPU should not spend. The options
// are parsed only once MPI runs, so this looks for the programs' spellings; a miss costs no more than that.
bool asks_for_cpu(const std::vector<std::string>& arguments) {
  std::string_view before;
  for (const std::string& word : arguments) {
    if (word == "--device=cpu" || word == "-exec_host" || (word == "cpu" && before.ends_with("-device")))
      return true;
    before = word;
  }
  return false;
}

}  // namespace

int run_guarded(const Comm& world, std::string_view name, const std::vector<std::string>& arguments,
                const Program& program) {
  int status = exit_status::success;
  try {
    world.collectively([&] {
      status = program(world, arguments);
      require_report_written();
    });
  } catch (const Error& error) {
    std::fflush(stdout);
    if (world.rank() == 0) fmt::print(stderr, "{}: error: {}\n", name, error.what());
    status = error.fault() == Fault::bad_input ? exit_status::bad_input : exit_status::no_resources;
  }
  // A launcher ends the job at the first rank that fails, so all output leaves before any rank does.
  std::fflush(stdout);
  return static_cast<int>(world.max(std::int64_t{status}));
}

int run_program(int argc, char** argv, std::string_view name, const Program& program) {
  // Some MPIs set themselves up on the GPU that is current in MPI_Init, which is GPU 0 unless one was chosen.
  const bool may_use_gpus = !asks_for_cpu({argv + 1, argv + argc});
  if (const auto rank = launchers_node_rank(); rank && may_use_gpus) preselect_gpu(*rank);
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails the write, as a full disk does.
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe then fails the report, and the results are still written.
  int status = 0;
  {
    const Comm world(MPI_COMM_WORLD);
    // The launcher may have given no rank, or that of the batch job's shell.
    if (const Node node = node_of(world); node.size > 1 && may_use_gpus) preselect_gpu(node.rank);
    omp_set_num_threads(share_of_cores(world.handle()));
    status = run_guarded(world, name, {argv + 1, argv + argc}, program);
  }
  MPI_Finalize();
  return status;
}

}  // namespace cairn
