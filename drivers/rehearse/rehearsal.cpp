#include "drivers/rehearse/rehearsal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "amg/solver/gpu_choice.hpp"
#include "drivers/rehearse/thread_job.hpp"
#include "linalg/exec/gpu.hpp"
#include "linalg/exec/require.hpp"

namespace cairn::rehearsal {
namespace {

// A chosen rank in the whole job.
struct Record {
  std::string role;
  std::unique_ptr<RankSystem> system;
  Tape tape;
  std::size_t hash_of_x = 0;
};

// What every rank of the job does. `repeat` gets the run that is to be timed.
std::vector<LedgerRow> follow_script(RankSystem& system, Solver solver,
                                     const std::function<void(const std::function<Run()>&)>& repeat) {
  repeat([&] { return system.run(solver); });
  solver.set("timing", "on");
  return system.run(solver).statistics.ledger;
}

// A setup with no hierarchy sends each neighbour the same few messages.
Offset messages_to_neighbours(const RankSystem& system, Options options) {
  Solver solver = system.make_solver(MPI_COMM_SELF, options.set("preconditioner", "none"));
  system.setup(solver);
  Offset messages = 0;
  for (const LedgerRow& row : solver.statistics().ledger) messages += row.messages;
  return messages;
}

// Empty for a rank that is not to be rehearsed. Coarse levels move to the first of the ranks that own rows.
std::string role_of(const Comm& world, const RankSystem& system, const Options& options) {
  const auto first_with_most = [&](Offset value) {
    const std::vector<Offset> all = world.gather(value);
    return std::ranges::max_element(all) - all.begin() == world.rank();
  };
  const bool coarse = first_with_most(system.rows() > 0 ? 1 : 0);
  const bool inner = first_with_most(messages_to_neighbours(system, options));
  return fmt::format("{}{}{}", coarse ? "holds the coarse levels" : "", coarse && inner ? " and " : "",
                     inner ? "has the most neighbours" : "");
}

std::map<int, Record> record_job(const MatrixArguments& matrix, const Options& options, int ranks, int gpu) {
  Ledger ledger;
  const std::unique_ptr<Exec> copier = gpu >= 0 ? make_cuda_exec(ledger) : nullptr;
  std::map<int, Record> records;
  run_ranks(ranks, copier.get(), [&](const Comm& world) {
    const GpuScope scope(gpu);
    Record unchosen;
    auto system = std::make_unique<RankSystem>(world, matrix, options, gpu);
    const std::string role = role_of(world, *system, options);
    Record& record = role.empty() ? unchosen : records[world.rank()];
    record.role = role;
    record.system = std::move(system);
    const auto make_solver = [&] {
      if (role.empty()) return record.system->make_solver(MPI_COMM_SELF, options);
      const SubstituteNetwork substitute(
          [&] { return recording(open_network(MPI_COMM_SELF), copier.get(), record.tape); });
      return record.system->make_solver(MPI_COMM_SELF, options);
    };
    follow_script(*record.system, make_solver(),
                  [&](const auto& run) { record.hash_of_x = run().hash_of_x; });
  });
  return records;
}

RehearsedRank play(Record& record, const Options& options, const NetworkCost& network) {
  RehearsedRank rehearsed{record.tape.rank, record.role};
  Player player(record.tape, network, record.system->exec());
  const SubstituteNetwork substitute([&] { return player.network(); });
  rehearsed.timed =
      follow_script(*record.system, record.system->make_solver(MPI_COMM_SELF, options), [&](const auto& run) {
        const std::size_t start = player.position;
        rehearsed.run = median_after_first(timed_runs, [&] {
          player.position = start;
          Run again = run();
          if (again.hash_of_x == record.hash_of_x) return again;
          throw Error(Fault::bad_input,
                      fmt::format("rank {} alone does not give the bits that it gave in the whole job",
                                  rehearsed.rank));
        });
      });
  return rehearsed;
}

// Every rank must choose alike in the job and alone, and only MPI's messages can be recorded.
GpuAssignment settle(const Comm& self, Options& options) {
  const Config config = make_config(options.values());
  if (config.transport == TransportChoice::peer)
    throw Error(Fault::bad_input, "a rehearsal times the transport mpi; peer needs ranks that run at once");
  GpuAssignment gpu = assign_gpu(self, config.device);
  if (config.device == DeviceChoice::automatic) options.set("device", gpu.ordinal >= 0 ? "gpu" : "cpu");
  if (config.gpu_aware_mpi == Choice::automatic && gpu.ordinal >= 0) options.set("gpu-aware-mpi", "on");
  options.set("transport", "mpi").set("timing", "off");
  return gpu;
}

}  // namespace

void require_rehearsable(const Comm& world, int ranks) {
  constexpr int most_ranks = 1000;  // Each is a thread.
  require(world.size() == 1, "a rehearsal starts its --ranks itself: run it without mpirun");
  require(ranks >= 1 && ranks <= most_ranks, fmt::format("--ranks takes a number from 1 to {}", most_ranks));
}

Rehearsal rehearse(const Comm& self, const MatrixArguments& matrix, Options options, int ranks,
                   const NetworkCost& network, const std::function<void(std::string_view)>& progress) {
  const GpuAssignment gpu = settle(self, options);
  const GpuScope scope(gpu.ordinal);
  Rehearsal rehearsal{ranks, network, options, gpu.note};
  rehearsal.weak = matrix.path().empty() && matrix.problem().spec().grid.per_rank;

  progress(fmt::format("running all {} ranks", ranks));
  for (auto& [rank, record] : record_job(matrix, options, ranks, gpu.ordinal)) {
    progress(fmt::format("timing rank {}", rank));
    rehearsal.rehearsed.push_back(play(record, options, network));
    record.system.reset();
  }
  std::ranges::sort(rehearsal.rehearsed, std::greater(),
                    [](const RehearsedRank& one) { return one.run.seconds(); });

  progress("timing a job of one rank");
  RankSystem system(self, matrix, options, gpu.ordinal);
  Solver solver = system.make_solver(MPI_COMM_SELF, options);
  rehearsal.one_rank = median_after_first(timed_runs, [&] { return system.run(solver); });
  return rehearsal;
}

}  // namespace cairn::rehearsal
