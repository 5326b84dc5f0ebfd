// cairn calibrate: a machine profile.
#include <fmt/format.h>

#include <cmath>

#include "drivers/cli/text_report.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/program.hpp"
#include "drivers/model/commands.hpp"
#include "drivers/model/json_files.hpp"
#include "linalg/exec/require.hpp"

namespace cairn::model {
namespace {

constexpr const char* calibrate_examples =
    R"(The network is measured between the first rank and the last, so put them on different nodes.

Examples:
  cairn calibrate --json machine.json
  srun --nodes 2 --ntasks-per-node 4 cairn calibrate --json machine.json)";

struct CalibrateArguments {
  std::string device = "auto";
  double seconds = 12;
  JsonArgument json;
};

std::string space_text(const std::string& name, const SpaceRates& rates) {
  std::string text =
      fmt::format("{}\n  {} free; a launch takes {:.2f} us, {:.2f} us from a graph, and a wait {:.2f} us\n",
                  name, bytes_text(rates.capacity_bytes), 1e6 * rates.launch_seconds,
                  1e6 * rates.replay_seconds, 1e6 * rates.wait_seconds);
  for (const Bandwidth& point : rates.bandwidths) {
    text += fmt::format("  {:>12} {:>9.1f} GB/s\n", bytes_text(point.bytes), point.bytes_per_second / 1e9);
  }
  return text;
}

std::string channel_text(const Channel& channel) {
  return fmt::format("{:.2f} us and {:.1f} GB/s", 1e6 * channel.latency_seconds,
                     channel.bytes_per_second / 1e9);
}

std::string machine_text(const Machine& machine) {
  std::string text = space_text(fmt::format("The host, {} threads per rank", machine.threads), machine.host);
  if (!machine.note.empty()) text += fmt::format("Note      {}\n", machine.note);
  if (machine.gpu) {
    text += space_text(machine.card, machine.gpu->rates) +
            fmt::format("Copies    {}\n", channel_text(machine.gpu->copies));
  }
  text += fmt::format("Network   {}{}\n\n{:<9}{:>6}{:>12}{:>11}{:>11}\n", channel_text(machine.network),
                      machine.network_measured ? "" : ", assumed: one rank cannot measure it", "sample",
                      "side", "iterations", "setup ms", "solve ms");
  for (const Sample& sample : machine.samples) {
    text += fmt::format("{:<9}{:>6}{:>12}{:>11.2f}{:>11.2f}\n", sample.family.problem, sample.side,
                        sample.iterations, 1e3 * sample.setup_seconds, 1e3 * sample.solve_seconds);
  }
  return text;
}

int run_calibrate(const Comm& world, const CalibrateArguments& given) {
  require(given.seconds > 0 && std::isfinite(given.seconds), "--seconds takes a positive number");
  Console console(world);
  const Machine machine =
      calibrate(world, given.device, given.seconds, [&](std::string_view text) { console.progress(text); });
  console.print(machine_text(machine));
  if (given.json.path().empty()) console.print("\nGive --json FILE to keep this profile.\n");
  write_machine(world, given.json, machine);
  return exit_status::success;
}

}  // namespace

Options options_for_machine(const Comm& world, const std::string& path) {
  Options options;
  if (path.empty()) return options;
  world.collectively(
      [&] { options.set("host-rows", std::to_string(host_rows_for(read_machine(path), world.size()))); });
  return options;
}

Command calibrate_command() {
  const auto given = std::make_shared<CalibrateArguments>();
  Command command{.name = "calibrate",
                  .summary = "Measure this machine, for predict and for --machine",
                  .examples = calibrate_examples,
                  .arguments = {{.name = "--device",
                                 .target = &given->device,
                                 .help = "What to solve on",
                                 .choices = {"auto", "cpu", "gpu"}},
                                {"--seconds", &given->seconds,
                                 "The time budget; larger samples are left out to keep to it", "S"}},
                  .run = [given](const Comm& world) { return run_calibrate(world, *given); }};
  given->json.add_to(command);
  return command;
}

}  // namespace cairn::model
