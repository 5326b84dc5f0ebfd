#include "drivers/model/choices.hpp"

#include <algorithm>
#include <cmath>

#include "amg/solver/policy/classical.hpp"

namespace cairn::model {
namespace {

Statistics after_one_iteration(const ProblemSpec& spec, Options options) {
  const LinearSystem system = generate(Comm(MPI_COMM_SELF), spec);
  return Trials(MPI_COMM_SELF, options.set("max-iterations", "1"), system).run().statistics;
}

}  // namespace

Choices::Choices(ProblemSpec spec, const Options& options) : config_(make_config(options.values())) {
  constexpr Global side = 24;
  spec.grid = {{side, side, side}};
  const auto guide = [&](int sweeps) {
    return after_one_iteration(spec, Options(options)
                                         .set("aggressive-levels", std::to_string(Config().max_levels))
                                         .set("multipass-sweeps", std::to_string(sweeps)));
  };
  without_sweep_ = guide(0);
  with_sweeps_ = guide(std::max(config_.interpolation.multipass_sweeps, 1));
}

Setting Choices::for_rows(double rows, bool on_gpu) const {
  const Setting chosen = guided_by(with_sweeps_, rows, on_gpu);
  const auto sweeps = chosen.find("multipass-sweeps");
  return sweeps != chosen.end() && sweeps->second == "0" ? guided_by(without_sweep_, rows, on_gpu) : chosen;
}

Setting Choices::guided_by(const Statistics& guide, double rows, bool on_gpu) const {
  std::vector<LevelSize> sizes;
  const double scale = rows / guide.levels[0].rows;
  for (const LevelStatistics& level : guide.levels)
    sizes.push_back({std::llround(scale * level.rows) + 1, std::llround(scale * level.nonzeros) + 1});
  const Plan plan = make_plan(config_, {sizes[0].rows, sizes[0].entries, guide.symmetric, /*one_sign=*/true},
                              {.has_device = on_gpu});
  if (plan.config.method != MethodChoice::classical || sizes.size() < 2) return {};

  const auto settings = [&](int depth) {
    return classical_settings(plan, {sizes.begin(), sizes.begin() + depth + 1});
  };
  int aggressive = std::max(config_.aggressive_levels, 0);
  while (aggressive < std::ssize(sizes) && settings(aggressive).aggressive) ++aggressive;
  Setting chosen{{"aggressive-levels", std::to_string(aggressive)}};
  if (aggressive > 0)
    chosen["multipass-sweeps"] =
        std::to_string(settings(0).multipass_sweeps(1.0 * sizes[1].rows / sizes[0].rows));
  return chosen;
}

// A chain of points has many levels for its size. Deeper ones are taken to be visited like its last.
std::vector<double> visits_by_level(const Options& options) {
  const ProblemSpec chain{.grid = {{1 << 14, 1, 1}}, .coefficients = {1, 1e-12, 1e-12}};
  const Options plain = Options()
                            .set("device", "cpu")
                            .set("aggressive-levels", "0")
                            .set("coarsest-size", "4")
                            .set("cycle", options.values().at("cycle"));
  std::vector<double> visits;
  double cycles = 0;
  for (const LedgerRow& row : after_one_iteration(chain, plain).ledger) {
    if (row.phase != "solve" || row.stage != "restriction") continue;
    if (row.level == 0) cycles = static_cast<double>(row.calls);
    visits.push_back(row.calls / cycles);
  }
  visits.resize(make_config(options.values()).max_levels, double{visits.back()});
  return visits;
}

}  // namespace cairn::model
