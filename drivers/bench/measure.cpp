#include "drivers/bench/measure.hpp"

#include <algorithm>

namespace cairn {
namespace {

class Referee {
 public:
  Referee(const Comm& world, const Entrant& entrant, const Rules& rules, std::span<double> x)
      : world_(world), entrant_(entrant), rules_(rules), x_(x) {}

  std::vector<std::string> settings() {
    load();
    return contender_->settings();
  }

  Run run(int setting, const StoppingRule& stop) {
    Run run;
    try {
      load();
      world_.collectively([&] { contender_->prepare(setting, stop); });
      world_.collectively([&] {
        run.setup_seconds = seconds_of(world_, [&] { contender_->setup(); });
        run.solve_seconds = seconds_of(world_, [&] { contender_->solve(); });
        std::ranges::fill(x_, 0);
        run.outcome = contender_->finish(x_);
      });
    } catch (const Error& error) {
      contender_.reset();
      return {.failure = error};
    }
    run.relative_residual = entrant_.check(x_);
    run.converged = run.relative_residual <= rules_.stop.tolerance;
    return run;
  }

  SettingTrial try_setting(int setting, const std::string& name) {
    SettingTrial trial{.setting = name, .first = run(setting, rules_.stop), .stop = rules_.stop};
    if (entrant_.may_tighten && just_missed(trial.first)) {
      trial.stop.tolerance /= 4;
      trial.first = run(setting, trial.stop);
    }
    trial.warm = rules_.warm_up && trial.first.converged ? run(setting, trial.stop) : trial.first;
    return trial;
  }

 private:
  void load() {
    if (!contender_) world_.collectively([&] { contender_ = entrant_.load(); });
  }

  bool just_missed(const Run& run) const {
    return !run.failure && !run.converged && run.outcome.iterations < rules_.stop.max_iterations &&
           run.relative_residual < 10 * rules_.stop.tolerance;
  }

  const Comm& world_;
  const Entrant& entrant_;
  const Rules& rules_;
  std::span<double> x_;
  std::unique_ptr<Contender> contender_;
};

// Converged runs by time, then those that gave an answer, then failures.
std::pair<int, double> standing(const SettingTrial& trial) {
  const Run& run = trial.warm;
  if (run.converged) return {0, run.seconds()};
  return {run.failure ? 2 : 1, 0};
}

}  // namespace

const Run& Measurement::result() const {
  if (repeats.empty()) return trials.at(best).warm;
  std::vector<const Run*> order;
  for (const Run& run : repeats) {
    if (!run.converged) return run;
    order.push_back(&run);
  }
  std::ranges::sort(order, {}, &Run::seconds);
  return *order[order.size() / 2];
}

Offset Measurement::leanest_bytes() const {
  Offset least = 0;
  for (const SettingTrial& trial : trials) {
    const Offset bytes = trial.warm.outcome.peak_bytes;
    if (trial.warm.converged && (least == 0 || bytes < least)) least = bytes;
  }
  return least;
}

double seconds_of(const Comm& world, const std::function<void()>& work) {
  world.checkpoint();
  const double start = MPI_Wtime();
  work();
  return world.max(MPI_Wtime() - start);
}

Measurement measure(const Comm& world, const Entrant& entrant, const Rules& rules, std::span<double> x) {
  Referee referee(world, entrant, rules, x);
  Measurement measurement{.solver = entrant.name};
  std::vector<std::string> settings;
  try {
    settings = referee.settings();
  } catch (const Error& error) {
    measurement.trials.push_back({.first = {.failure = error}, .warm = {.failure = error}});
    return measurement;
  }
  std::vector<SettingTrial>& trials = measurement.trials;
  for (int setting = 0; setting < std::ssize(settings); ++setting) {
    trials.push_back(referee.try_setting(setting, settings[setting]));
  }
  measurement.best = static_cast<int>(std::ranges::min_element(trials, {}, standing) - trials.begin());
  const SettingTrial& best = trials[measurement.best];
  for (int repeat = 0; best.warm.converged && repeat < rules.repeats; ++repeat) {
    measurement.repeats.push_back(referee.run(measurement.best, best.stop));
  }
  return measurement;
}

}  // namespace cairn
