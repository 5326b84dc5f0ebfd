#include "drivers/model/sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "linalg/exec/require.hpp"

namespace cairn::model {
namespace {

// Where the residual, falling geometrically within the last iteration, meets the tolerance.
double smooth_iterations(const SolveResult& result, double tolerance) {
  const std::vector<double>& history = result.history;
  if (history.size() < 2) return result.iterations;
  const double before = history[history.size() - 2];
  const double part = std::log(tolerance / before) / std::log(history.back() / before);
  return result.iterations - 1 + (std::isfinite(part) ? std::clamp(part, 0.01, 1.0) : 1);
}

}  // namespace

Family family_of(const ProblemSpec& spec, const Options& options) {
  Setting changed = changed_from_defaults(options);
  for (const char* name : {"device", "placement", "device-memory", "host-rows", "rows-per-rank",
                           "gpu-aware-mpi", "transport", "keep-pool", "timing"}) {
    changed.erase(name);
  }
  return {problem_names()[static_cast<int>(spec.problem)], spec.coefficients, changed};
}

Sample take_sample(ProblemSpec spec, Global side, const Options& options, int repeats) {
  spec.grid = {{side, side, side}};
  const LinearSystem system = generate(Comm(MPI_COMM_SELF), spec);
  Trials trials(MPI_COMM_SELF, options, system);
  const Trial plain = repeats > 0 ? median_after_first(repeats, [&] { return trials.run(); }) : trials.run();
  require(plain.result.converged,
          fmt::format("with these options a sample of {}^3 points does not converge: {}", side,
                      plain.result.reason));
  require(plain.result.iterations > 0, "at this tolerance there is no solve to model");
  const Statistics& statistics = plain.statistics;
  return {family_of(spec, options),
          side,
          plain.result.iterations,
          smooth_iterations(plain.result, std::stod(options.values().at("tol"))),
          statistics.setup_seconds,
          plain.result.seconds,
          static_cast<double>(peak_bytes(statistics)),
          statistics.levels,
          repeats > 0 ? trials.run_timed().statistics.ledger : statistics.ledger};
}

}  // namespace cairn::model
