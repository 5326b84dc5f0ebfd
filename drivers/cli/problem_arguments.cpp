#include "drivers/cli/problem_arguments.hpp"
#include "linalg/exec/require.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

template <class T>
std::array<T, 3> three(std::string_view name, const std::vector<T>& values) {
  require(values.size() == 3, fmt::format("{} takes three numbers, not {}", name, values.size()));
  return {values[0], values[1], values[2]};
}

Triple extents(Problem problem, std::string_view name, const std::vector<std::int64_t>& values) {
  if (values.size() == 1) return shape_of(problem, values[0]);
  require(values.size() == 3, fmt::format("{} takes one number or three, not {}", name, values.size()));
  return three(name, values);
}

}  // namespace

void ProblemArguments::add_to(Command& command, std::vector<std::string> names) {
  offered_ = std::move(names);
  const std::string group = "Problem";
  command.arguments.insert(
      command.arguments.end(),
      {{"--problem", &name_, "A generated problem", "", group, offered_},
       {"-n", &per_rank_, "Points per rank (weak scaling)", "NX [NY NZ]", group},
       {"--size", &global_, "Points in all (strong scaling)", "NX [NY NZ]", group},
       {"-P", &ranks_, "The grid of ranks (default: the most cubic)", "PX PY PZ", group},
       {"-c", &coefficients_, "Coefficients of laplace (default: 1 1 1)", "CX CY CZ", group}});
}

bool ProblemArguments::given() const {
  return !(name_.empty() && per_rank_.empty() && global_.empty() && ranks_.empty() && coefficients_.empty());
}

ProblemSpec ProblemArguments::spec() const {
  require(!name_.empty(), fmt::format("give --problem, one of {}", fmt::join(offered_, ", ")));
  require(per_rank_.empty() != global_.empty(), "give either -n (points per rank) or --size (points in all)");
  ProblemSpec spec;
  spec.problem = problem_named(name_);
  spec.grid.flat = is_flat(spec.problem);
  spec.grid.per_rank = global_.empty();
  spec.grid.size =
      spec.grid.per_rank ? extents(spec.problem, "-n", per_rank_) : extents(spec.problem, "--size", global_);
  if (!ranks_.empty()) {
    spec.grid.ranks = three("-P", ranks_);
    require(std::ranges::min(ranks_) > 0, "-P takes positive numbers");
  }
  if (!coefficients_.empty()) {
    require(spec.problem == Problem::laplace, "-c applies to --problem laplace only");
    spec.coefficients = three("-c", coefficients_);
    require(std::ranges::all_of(coefficients_, [](double c) { return std::isfinite(c); }),
            "-c takes finite numbers");
  }
  return spec;
}

GridSpec ProblemArguments::grid_for(Problem problem) const {
  require(coefficients_.empty(), "-c applies to --problem laplace only");
  ProblemArguments any_problem = *this;
  any_problem.name_ = all_problem_names()[static_cast<int>(problem)];
  return any_problem.spec().grid;
}

std::string describe(const ProblemSpec& spec, int ranks) {
  const Grid grid = spec.grid.on(ranks);
  std::string text = all_problem_names()[static_cast<int>(spec.problem)];
  if (spec.coefficients != ProblemSpec().coefficients) {
    text += fmt::format(" with c = ({})", fmt::join(spec.coefficients, ", "));
  }
  return fmt::format("{}, {} points on {} ranks", text, fmt::join(grid.points(), " x "),
                     fmt::join(grid.ranks(), " x "));
}

}  // namespace cairn
