#include "drivers/model/trial.hpp"

#include <algorithm>

namespace cairn::model {

Setting changed_from_defaults(const Options& options) {
  Setting values = options.values();
  const Setting defaults = Options().values();
  std::erase_if(values, [&](const auto& option) { return defaults.at(option.first) == option.second; });
  return values;
}

Trials::Trials(MPI_Comm comm, const Options& options, const LinearSystem& system)
    : comm_(comm),
      system_(system),
      x_(system.b.size()),
      solver_(comm, Options(options).set("timing", "off")) {
  system.hints.give_to(solver_);
}

Trial Trials::run() {
  Trial trial;
  MPI_Barrier(comm_);
  const double start = MPI_Wtime();
  solver_.setup(system_.A.matrix(/*borrow=*/true));
  trial.result = solver_.solve(system_.b.data(), x_.data());
  trial.wall_seconds = MPI_Wtime() - start;
  trial.statistics = solver_.statistics();
  return trial;
}

Trial Trials::median_of(int count) {
  std::vector<Trial> trials(count);
  for (Trial& trial : trials) trial = run();
  std::sort(trials.begin(), trials.end(),
            [](const Trial& a, const Trial& b) { return a.seconds() < b.seconds(); });
  return trials[(count - 1) / 2];
}

Trial Trials::run_timed() {
  set("timing", "on");
  Trial trial = run();
  set("timing", "off");
  return trial;
}

}  // namespace cairn::model
