#include "drivers/compat/benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <nlohmann/json.hpp>

#include "drivers/cli/json_report.hpp"
#include "drivers/common/output_file.hpp"
#include "drivers/common/program.hpp"
#include "drivers/compat/output.hpp"

namespace cairn::compat {
namespace {

Options with_additions(Options options, const Additions& additions) {
  options.set("keep-pool", "on").set("max-iterations", "100");
  for (const auto& [name, value] : additions.options) options.set(name, value);
  return options;
}

std::string counted(int count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string where_it_ran(const Statistics& s) {
  const std::string ranks = counted(s.ranks, "rank");
  if (s.device == "cpu")
    return fmt::format("ran on the CPU, with {} of {}", ranks, counted(s.threads, "thread"));
  return fmt::format("ran on {}, with {}",
                     s.device == "gpu" ? "the GPU (" + s.card + ")" : "an emulated device", ranks);
}

}  // namespace

Seconds time_of(const Comm& world, const std::function<void()>& work) {
  world.checkpoint();
  const double start = MPI_Wtime();
  const std::clock_t cpu_start = std::clock();
  work();
  std::array seconds{MPI_Wtime() - start, 1.0 * (std::clock() - cpu_start) / CLOCKS_PER_SEC};
  world.reduce(std::span<double>(seconds), MPI_MAX);
  return {seconds[0], seconds[1]};
}

Benchmark::Benchmark(const Comm& world, std::string program, Options method, const Additions& additions)
    : world_(world),
      program_(std::move(program)),
      json_(additions.json),
      options_(with_additions(std::move(method), additions)),
      solver_(world.handle(), options_) {
  world.collectively([&] {
    if (world.rank() == 0 && !json_.empty()) require_writable(json_);
  });
}

Outcome Benchmark::run(const PlacedSystem& system) {
  Outcome out;
  out.x.resize(system.b().size());
  out.setup = time_of(world_, [&] { solver_.setup(system.matrix()); });
  out.solve = time_of(world_, [&] { out.result = solver_.solve(system.b().data(), out.x.data()); });
  out.statistics = solver_.statistics();
  out.matrix_transfer = std::max(0.0, out.setup.wall - out.statistics.setup_seconds);
  out.vector_transfer = std::max(0.0, out.solve.wall - out.result.seconds);
  out.setup.wall = out.statistics.setup_seconds;
  out.solve.wall = out.result.seconds;
  return out;
}

std::string Benchmark::describe_hierarchy(const PlacedSystem& system) {
  if (options_.values().at("preconditioner") != "amg") return {};
  world_.checkpoint();
  solver_.set("row-ranges", "on");
  solver_.setup(system.matrix());
  return hierarchy_report(options_, solver_.statistics());
}

int Benchmark::conclude(const Outcome& outcome, const std::map<std::string, double>& figures) const {
  const LedgerSummary ledger = summarise(world_, outcome.statistics.ledger, {outcome.result});
  world_.collectively([&] {
    if (world_.rank() != 0 || json_.empty()) return;
    Json report = json_header(program_);
    report.update(statistics_json(outcome.statistics));
    report.update(result_json(outcome.result));
    report.update(ledger_json(ledger));
    report.update(Json(figures));
    report["options"] = options_json(options_);
    write_file(json_, report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  });
  warn(world_, program_, where_it_ran(outcome.statistics));
  for (const auto* notes : {&outcome.statistics.notes, &outcome.result.notes}) {
    for (const std::string& note : *notes) warn(world_, program_, "note: " + note);
  }
  if (outcome.result.converged) return exit_status::success;
  warn(world_, program_,
       fmt::format("not converged, so the figure of merit is void: {}", outcome.result.reason));
  return exit_status::not_converged;
}

}  // namespace cairn::compat
