#include "drivers/cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <type_traits>

#include "cairn/cairn.hpp"
#include "drivers/cli/file_arguments.hpp"
#include "drivers/common/program.hpp"
#include "drivers/peers/peers.hpp"

namespace cairn {
namespace {

constexpr const char* overview = R"(Examples:
  cairn solve --problem laplace -n 100
  mpirun -np 4 cairn solve --matrix A.mtx --rhs b.mtx --out x.mtx
  cairn solve --help

Exit status: 0 converged, 1 not converged, 2 bad input or usage, 3 out of memory or a device fault.)";

CLI::Option* bind(CLI::App& app, const Argument& argument, bool* flag) {
  return app.add_flag(argument.name, *flag, argument.help);
}

// CLI11 would read a padded 064 as octal.
std::string without_padding(std::string text) {
  while (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') text.erase(0, 1);
  return text;
}

template <class T>
CLI::Option* bind(CLI::App& app, const Argument& argument, T* value) {
  CLI::Option* option = app.add_option(argument.name, *value, argument.help);
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    if (*value != T{}) option->capture_default_str();
  }
  if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::vector<std::int64_t>>) {
    option->transform(without_padding);
  }
  // An unset shell variable must not pass for an argument that was left out.
  return option->check([](const std::string& text) { return text.empty() ? "the value is empty" : ""; });
}

void declare(CLI::App& app, const Argument& argument) {
  CLI::Option* option =
      std::visit([&](auto* target) { return bind(app, argument, target); }, argument.target);
  option->group(argument.group)->required(argument.required);
  if (!argument.value_name.empty())
    option->option_text(argument.value_name + (argument.required ? " REQUIRED" : "") +
                        (option->get_default_str().empty() ? "" : "=" + option->get_default_str()));
  if (!argument.choices.empty()) {
    option->check(CLI::IsMember(argument.choices).description(""));
    option->type_name(fmt::format("{}", fmt::join(argument.choices, "|")));
  }
}

std::string version_text() {
  const BuildInfo build = build_info();
  std::string text = fmt::format("cairn {} ({})\nMPI: {}\nCUDA: {}\n", build.version, build.commit, build.mpi,
                                 build.cuda.empty() ? "built without" : build.cuda);
  for (const Peer& peer : all_peers()) {
    if (!peer.version.empty()) text += fmt::format("{}: {}\n", peer.name, peer.version);
  }
  return text;
}

[[noreturn]] void refuse(const CLI::App& app, const std::string& cause) {
  const auto chosen = app.get_subcommands();
  throw Error(Fault::bad_input, fmt::format("{} (see 'cairn {}--help')", cause,
                                            chosen.empty() ? "" : chosen[0]->get_name() + " "));
}

}  // namespace

int dispatch(const Comm& world, const std::vector<std::string>& arguments,
             const std::vector<Command>& commands) {
  CLI::App app("Algebraic multigrid for GPU clusters.", "cairn");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", version_text, "Print the version and exit");
  for (const Command& command : commands) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    parser.footer(command.examples);
    for (const Argument& argument : command.arguments) declare(parser, argument);
  }
  app.footer(overview);

  const auto show = [&](const std::string& text) {
    if (world.rank() == 0) std::fputs(text.c_str(), stdout);
    return exit_status::success;
  };
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return show(app.help());
  } catch (const CLI::CallForVersion& version) {
    return show(version.what());
  } catch (const CLI::ExtrasError&) {
    refuse(app, fmt::format("unknown argument: {}", fmt::join(app.remaining(true), " ")));
  } catch (const CLI::ParseError& error) {
    refuse(app, error.what());
  }
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return run_with_files_checked(world, command);
  }
  refuse(app, "no command given");
}

}  // namespace cairn
