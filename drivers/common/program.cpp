#include "drivers/common/program.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>

#include "drivers/common/threads.hpp"

namespace cairn {

int run_guarded(const Comm& world, std::string_view name, const std::vector<std::string>& arguments,
                const Program& program) {
  int status = exit_status::success;
  try {
    world.collectively([&] { status = program(world, arguments); });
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
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails the write, as a full disk does.
  int status = 0;
  {
    const Comm world(MPI_COMM_WORLD);
    share_cores(world);
    status = run_guarded(world, name, {argv + 1, argv + argc}, program);
  }
  MPI_Finalize();
  return status;
}

}  // namespace cairn
