#include "drivers/bench/cairn_contender.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drivers/common/trial.hpp"

namespace cairn {

CairnContender::CairnContender(ResidentSystem& system, Options options, const Matrix& A,
                               std::optional<Matrix> earlier)
    : system_(system), options_(std::move(options)), A_(A), earlier_(earlier) {
  if (earlier_) options_.set("reusable", "on");
}

Solver& CairnContender::solver() {
  if (solver_) return *solver_;
  Solver& made = solver_.emplace(system_.testbed().world().handle(), options_);
  system_.host().hints.give_to(made);
  return made;
}

void CairnContender::prepare(int /*setting*/, const StoppingRule& /*stop*/) {
  if (earlier_) {
    solver().setup(*earlier_);
    solve();
  }
  const Exec& exec = system_.testbed().exec();
  set_zero(exec, system_.x());
  exec.wait();
}

void CairnContender::setup() {
  if (earlier_) {
    solver().update(A_);
  } else {
    solver().setup(A_);
  }
}

void CairnContender::solve() { result_ = solver().solve(system_.b(), system_.x().data, A_.memory); }

RunReport CairnContender::finish(std::span<double> x) {
  const Statistics figures = statistics();
  system_.testbed().exec().download(x.data(), system_.x().data, system_.x().bytes());
  std::vector<std::string> remarks = result_.notes;
  if (!result_.reason.empty()) remarks.push_back(result_.reason);
  if (earlier_ && !figures.reused) remarks.emplace_back("the update built the hierarchy anew");
  return {.iterations = result_.iterations,
          .peak_bytes = peak_bytes(figures),
          .pool_bytes = figures.pool_bytes,
          .grid_complexity = figures.grid_complexity,
          .operator_complexity = figures.operator_complexity,
          .remark = fmt::format("{}", fmt::join(remarks, "; "))};
}

}  // namespace cairn
