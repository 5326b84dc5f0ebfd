#include "drivers/common/trial.hpp"

#include <chrono>

namespace cairn {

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
  // The threads of a rehearsal come here too, and may not call MPI.
  if (comm_ != MPI_COMM_SELF) MPI_Barrier(comm_);
  const auto start = std::chrono::steady_clock::now();
  solver_.setup(system_.A.matrix(/*borrow=*/true));
  trial.result = solver_.solve(system_.b.data(), x_.data());
  trial.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  trial.statistics = solver_.statistics();
  return trial;
}

Trial Trials::run_timed() {
  set("timing", "on");
  Trial trial = run();
  set("timing", "off");
  return trial;
}

}  // namespace cairn
