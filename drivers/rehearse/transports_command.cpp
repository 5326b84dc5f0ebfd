// cairn transports: whether each way of sending halos is right on these ranks, and how fast it is.
#include <fmt/format.h>

#include <set>

#include "amg/solver/context.hpp"
#include "drivers/cli/solver_arguments.hpp"
#include "drivers/cli/text_report.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/program.hpp"
#include "drivers/rehearse/commands.hpp"
#include "drivers/rehearse/rank_system.hpp"
#include "linalg/dist/transport_trial.hpp"

namespace cairn::rehearsal {
namespace {

constexpr const char* transports_examples = R"(Examples:
  mpirun -np 4 cairn transports
  mpirun -np 16 cairn transports -n 200 --gpu-aware-mpi on

Exit status: 0 if every transport that can be used is right, and 1 if not.)";

constexpr Offset short_message = 1 << 10;
constexpr Offset long_message = 256 << 10;

struct TransportArguments {
  std::int64_t side = 0;
  SolverArguments solver;
};

struct Findings {
  std::string obstacle;  // Empty if the transport was used.
  bool delivers = false;
  double short_seconds = 0;
  double long_seconds = 0;
  Run run;
};

// A rank's neighbours are the one before it and the one after it.
void try_messages(const Context& context, Findings& found) {
  const Comm& comm = context.comm;
  const Exec& exec = context.exec(Place::device);
  const std::set ring{(comm.rank() + 1) % comm.size(), (comm.rank() + comm.size() - 1) % comm.size()};
  const std::vector<int> neighbours(ring.begin(), ring.end());
  comm.collectively([&] {
    Transport& transport = comm.transport(exec);
    found.delivers = delivers(transport, comm, exec, neighbours, long_message);
    found.short_seconds = seconds_per_exchange(transport, comm, exec, neighbours, short_message);
    found.long_seconds = seconds_per_exchange(transport, comm, exec, neighbours, long_message);
  });
}

Findings try_transport(const Comm& world, RankSystem& system, const Options& options) {
  Findings found;
  {
    const Context context(world.handle(), make_config(options.values()), nullptr);
    if (context.comm.transport(context.exec(Place::device)).name() != options.values().at("transport"))
      return {context.notes.back()};
    try_messages(context, found);
  }
  Solver solver = system.make_solver(world.handle(), options);
  found.run = median_after_first(timed_runs, [&] {
    world.checkpoint();
    Run run = system.run(solver);
    run.statistics.setup_seconds = world.max(run.statistics.setup_seconds);
    run.result.seconds = world.max(run.result.seconds);
    return run;
  });
  return found;
}

// The first is the one that needs least of MPI.
std::vector<std::pair<std::string, Options>> candidates(const Options& given, const Context& machine) {
  const Options mpi = Options(given).set("transport", "mpi");
  std::vector<std::pair<std::string, Options>> all{
      {machine.device ? "mpi, staged" : "mpi", Options(mpi).set("gpu-aware-mpi", "off")}};
  if (machine.comm.gpu_aware) all.emplace_back("mpi, GPU-aware", mpi);
  all.emplace_back("peer", Options(given).set("transport", "peer"));
  return all;
}

int run_transports(const Comm& world, const TransportArguments& given) {
  if (world.size() == 1)
    throw Error(Fault::bad_input, "transports needs several ranks: run it with mpirun, one rank per GPU");
  const Options options = given.solver.options(world);
  const Context machine(world.handle(), make_config(Options(options).set("transport", "mpi").values()),
                        nullptr);
  const GpuScope scope(machine.gpu);
  const Global side = given.side != 0 ? given.side : (machine.gpu >= 0 ? 128 : 32);
  const ProblemSpec spec{.grid = {{side, side, side}}};
  RankSystem system(world, spec, machine.gpu);

  Console console(world);
  console.print(fmt::format("Matrix    {}\n", describe(spec, world.size())));
  std::optional<std::size_t> first_hash;
  bool all_right = true;
  for (const auto& [name, chosen] : candidates(options, machine)) {
    const Findings found = try_transport(world, system, chosen);
    if (!found.obstacle.empty()) {
      console.print(fmt::format("{:<16}cannot be used: {}\n", name, found.obstacle));
      continue;
    }
    if (!first_hash) {
      first_hash = found.run.hash_of_x;
      console.print(fmt::format("{}\n{:<16}{:>10}{:>11}{:>13}{:>10}{:>10}{:>12}  x\n",
                                setup_text(found.run.statistics), "transport", "messages", "1 KiB, us",
                                "256 KiB, us", "setup ms", "solve ms", "iterations"));
    }
    const bool same = !world.any(found.run.hash_of_x != *first_hash);
    const bool converged = found.run.result.converged;
    all_right = all_right && found.delivers && same && converged;
    console.print(fmt::format("{:<16}{:>10}{:>11.1f}{:>13.1f}{:>10.2f}{:>10.2f}{:>12}  {}, {}\n", name,
                              found.delivers ? "right" : "WRONG", 1e6 * found.short_seconds,
                              1e6 * found.long_seconds, 1e3 * found.run.statistics.setup_seconds,
                              1e3 * found.run.result.seconds, found.run.result.iterations,
                              converged ? "converged" : "NOT CONVERGED", same ? "same bits" : "OTHER BITS"));
  }
  if (machine.gpu >= 0 && !machine.comm.gpu_aware)
    console.print(
        "MPI does not say that it takes device buffers. If it does, --gpu-aware-mpi on tries them.\n");
  return all_right ? exit_status::success : exit_status::not_converged;
}

}  // namespace

Command transports_command() {
  const auto given = std::make_shared<TransportArguments>();
  Command command{
      .name = "transports",
      .summary = "Check each way of sending halos between these ranks, for right answers and speed",
      .examples = transports_examples,
      .run = [given](const Comm& world) { return run_transports(world, *given); }};
  command.arguments = {{"-n", &given->side,
                        "Each rank's Laplace problem has N^3 points (default: 128, or 32 on the CPU)", "N"}};
  given->solver.add_to(command);
  return command;
}

}  // namespace cairn::rehearsal
