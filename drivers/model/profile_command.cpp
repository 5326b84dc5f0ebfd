// cairn profile: time, bytes and bandwidth by level and stage.
#include <fmt/format.h>

#include "drivers/cli/matrix_arguments.hpp"
#include "drivers/cli/solver_arguments.hpp"
#include "drivers/cli/text_report.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/program.hpp"
#include "drivers/model/commands.hpp"
#include "drivers/model/json_files.hpp"
#include "linalg/exec/require.hpp"

namespace cairn::model {
namespace {

constexpr const char* profile_examples = R"(Examples:
  cairn profile --problem laplace -n 128
  mpirun -np 4 cairn profile --matrix A.mtx --json profile.json
  cairn profile --problem 27pt -n 100 --compare)";

struct ProfileArguments {
  MatrixArguments matrix;
  bool compare = false;
  JsonArgument json;
  SolverArguments solver;
};

std::string rows_text(const Profile& profile) {
  constexpr double least_shown = 0.002;
  // Shares are of setup and solve: copying A, b and x is no part of them, and can take longer than both.
  const double all = profile.booked_seconds() - total(profile.ledger.rows, "transfer", &LedgerRow::seconds);
  const auto share = [&](double seconds) { return fmt::format("{:.1f}%", 100 * seconds / all); };
  std::string text =
      fmt::format("{:<9}{:>5}  {:<14}{:>10}{:>10}{:>10}{:>7}{:>10}{:>12}{:>11}\n", "phase", "level", "stage",
                  "mean ms", "least", "most", "time", "launches", "bytes", "bandwidth");
  double rest = 0;
  for (std::size_t k = 0; k < profile.ledger.rows.size(); ++k) {
    const LedgerRow& row = profile.ledger.rows[k];
    if (row.seconds < least_shown * all) {
      rest += row.seconds;
      continue;
    }
    const Spread spread = profile.ledger.spreads[k];
    const double bytes = 1.0 * row.kernel_bytes + row.bytes_to_device + row.bytes_to_host + row.message_bytes;
    text += fmt::format("{:<9}{:>5}  {:<14}{:>10.3f}{:>10.3f}{:>10.3f}{:>7}{:>10}{:>12}{:>10.0f}%\n",
                        row.phase, row.level, row.stage, 1e3 * row.seconds, 1e3 * spread.least,
                        1e3 * spread.most, row.phase == "transfer" ? "" : share(row.seconds), row.launches,
                        bytes_text(bytes), 100 * profile.bandwidth_share(row));
  }
  return text + fmt::format("{:<30}{:>10.3f}{:>27}\n{:<30}{:>10.3f}, of {:.3f} ms on the wall clock\n",
                            "smaller rows", 1e3 * rest, share(rest), "all rows",
                            1e3 * profile.booked_seconds(), 1e3 * profile.wall_seconds);
}

std::string verdict_text(const Profile& profile) {
  const TimeByLimit time = profile.time_by_limit();
  std::string shares;
  for (const auto& [name, seconds] : time.parts()) {
    shares += fmt::format("{}{} {:.0f}%", shares.empty() ? "" : ", ", name, 100 * seconds / time.total());
  }
  double bytes = 0;
  for (const LedgerRow& row : profile.ledger.rows)
    bytes += 1.0 * row.kernel_bytes / profile.timed.statistics.ranks;
  return fmt::format(
      "Setup and solve take {:.3f} ms, and {:.3f} ms with the timers on.\n"
      "Without the timers a rank's kernels use {:.0f}% of the measured {:.1f} GB/s.\nLimited by {} ({})\n",
      1e3 * profile.plain.seconds(), 1e3 * profile.timed.seconds(),
      100 * bytes / profile.plain.seconds() / profile.rates.bandwidth(), profile.rates.bandwidth() / 1e9,
      time.limit(), shares);
}

std::string comparison_text(const std::vector<StageComparison>& stages, int threads) {
  std::string text = fmt::format(
      "\nThe CPU, with {} threads per rank, against the GPU\n{:<7}{:<15}{:>11}{:>13}{:>10}{:>11}{:>10}\n",
      threads, "phase", "stage", "CPU ms", "resident ms", "speed-up", "copied ms", "speed-up");
  StageComparison all{"all"};
  const auto line = [&](const StageComparison& s) {
    const auto speed_up = [&](double seconds) {
      return seconds > 0 && s.cpu_seconds > 0 ? fmt::format("{:.2f}", s.cpu_seconds / seconds) : "-";
    };
    text += fmt::format("{:<7}{:<15}{:>11.3f}{:>13.3f}{:>10}{:>11.3f}{:>10}\n", s.phase, s.stage,
                        1e3 * s.cpu_seconds, 1e3 * s.resident_seconds, speed_up(s.resident_seconds),
                        1e3 * s.copied_seconds, speed_up(s.copied_seconds));
  };
  for (const StageComparison& stage : stages) {
    line(stage);
    all.cpu_seconds += stage.cpu_seconds;
    all.resident_seconds += stage.resident_seconds;
    all.copied_seconds += stage.copied_seconds;
  }
  line(all);
  return text;
}

int run_profile(const Comm& world, const ProfileArguments& given) {
  const std::string matrix = given.matrix.describe(world.size());
  Options options = given.solver.options(world);
  const std::string device = options.values().at("device");
  require(!given.compare || device == "checking" || !world.any(device == "cpu" || !gpu_available()),
          "--compare sets the CPU against a GPU, and this run has no GPU");

  Console console(world);
  console.print(fmt::format("Matrix    {}\n", matrix));
  const LinearSystem system = given.matrix.load(world, options);
  console.progress("profiling");
  const Profile main = profile(world, options, system);
  console.print(setup_text(main.plain.statistics) + result_text("Result", main.plain.result));
  if (world.rank() == 0) console.print(fmt::format("\n{}\n{}", rows_text(main), verdict_text(main)));

  std::vector<StageComparison> stages;
  if (given.compare) {
    console.progress("profiling the CPU");
    const Profile cpu =
        profile(world, Options(options).set("device", "cpu").set("placement", "auto"), system);
    stages = compare(world, cpu, main, device);
    console.print(comparison_text(stages, cpu.plain.statistics.threads));
  }
  write_profile(world, given.json, matrix, options, main, stages);
  return main.plain.result.converged ? exit_status::success : exit_status::not_converged;
}

}  // namespace

Command profile_command() {
  const auto given = std::make_shared<ProfileArguments>();
  Command command{.name = "profile",
                  .summary = "Show where a run's time goes, by level and stage, and what limits it",
                  .examples = profile_examples,
                  .run = [given](const Comm& world) { return run_profile(world, *given); }};
  given->matrix.add_to(command);
  command.arguments.push_back({"--compare", &given->compare, "Set the CPU against the GPU, stage by stage"});
  given->json.add_to(command);
  given->solver.add_to(command);
  return command;
}

}  // namespace cairn::model
