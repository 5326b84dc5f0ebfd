// The --json file of a command.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "cairn/cairn.hpp"
#include "drivers/cli/command_line.hpp"
#include "drivers/cli/ledger_summary.hpp"

namespace cairn {

using Json = nlohmann::ordered_json;

// `format`, `command`, `version`, `commit`, `mpi` and `cuda`: how every report begins.
Json json_header(const std::string& command);
// Every option in force, in the form that --config reads.
Json options_json(const Options& options);
// The matrix's size, the machine, the levels, the setup time and the peak memory.
Json statistics_json(const Statistics& statistics);
// The verdict, iterations, residual and time of one solve.
Json result_json(const SolveResult& result);
// The ledger, the messages a cycle and the shares of the time spent communicating.
Json ledger_json(const LedgerSummary& ledger);

class JsonArgument {
 public:
  // Adds --json. This object must then stay where it is.
  void add_to(Command& command);
  const std::string& path() const { return path_; }
  // Collective. It does nothing without --json.
  void write(const Comm& world, const Json& report_of_rank_0) const;

 private:
  std::string path_;
};

}  // namespace cairn
