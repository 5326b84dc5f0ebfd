#include "drivers/bench/contest.hpp"

#include <fmt/format.h>

#include <cmath>

#include "amg/api/c/option_text.hpp"
#include "drivers/bench/cairn_contender.hpp"
#include "drivers/bench/residual.hpp"
#include "drivers/problems/problems.hpp"

namespace cairn {
namespace {

// Each coupling grows by up to a fifth, the same from both ends, and the diagonal keeps the row's sum.
Array<double> changed_values(const LocalRows& A) {
  Array<double> values(A.entries());
  const Offset rows = A.rows();
#pragma omp parallel for schedule(static)
  for (Offset i = 0; i < rows; ++i) {
    const Global row = A.first_row + i;
    Offset diagonal = -1;
    double added = 0;
    for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      const Global column = A.columns[k];
      const double change = column == row ? 0 : 0.1 * (hashed_unit(row) + hashed_unit(column)) * A.values[k];
      if (column == row) diagonal = k;
      values[k] = A.values[k] + change;
      added += change;
    }
    if (diagonal >= 0) values[diagonal] -= added;
  }
  return values;
}

// One matrix in place, with what it takes to judge a solver on it.
class Field {
 public:
  Field(const Testbed& testbed, const Rules& rules, const LinearSystem& system)
      : world_(testbed.world()),
        rules_(rules),
        resident_(testbed, system),
        check_(world_, system),
        x_(system.A.rows()) {
    world_.checkpoint();
  }

  Measurement run(const Variant& variant) {
    return run_cairn(variant.name, variant.options, resident_.host().A.values, resident_.matrix(), {});
  }

  Measurement run(const Peer& peer) {
    const auto load = [&] { return peer.load(resident_); };
    return measure(world_, {peer.name, load, judge(resident_.host().A.values), true}, rules_, x_);
  }

  UpdateComparison compare_update(const Options& options) {
    const Array<double> values = changed_values(resident_.host().A);
    const Buffer<double> resident_values = make_resident(resident_.testbed().exec(), values);
    world_.checkpoint();
    Matrix changed = resident_.matrix();
    changed.values = resident_values.data();
    return {run_cairn("new values", options, values, changed, {}),
            run_cairn("update", options, values, changed, resident_.matrix())};
  }

  // Of a second run, when the pool is warm.
  std::vector<LedgerRow> timed_ledger(Options options) {
    CairnContender cairn(resident_, options.set("timing", "on"), resident_.matrix());
    for (int run = 0; run < 2; ++run) {
      cairn.setup();
      cairn.solve();
    }
    return cairn.statistics().ledger;
  }

 private:
  std::function<double(std::span<const double>)> judge(std::span<const double> values) const {
    return [this, values](std::span<const double> x) { return check_(values, x); };
  }

  Measurement run_cairn(const std::string& name, const Options& options, std::span<const double> values,
                        const Matrix& A, const std::optional<Matrix>& earlier) {
    const auto load = [&] { return std::make_unique<CairnContender>(resident_, options, A, earlier); };
    return measure(world_, {name, load, judge(values)}, {rules_.stop, rules_.repeats}, x_);
  }

  const Comm& world_;
  const Rules& rules_;
  ResidentSystem resident_;
  ResidualCheck check_;
  Array<double> x_;
};

}  // namespace

Variant parse_variant(const Options& base, const std::string& changes) {
  Variant variant{changes, with_changes(base, changes)};
  for (const char* name : {"device", "tol"}) {
    if (variant.options.values().at(name) == base.values().at(name)) continue;
    throw Error(Fault::bad_input,
                fmt::format("a variant cannot change {}, which is the same for all solvers", name));
  }
  return variant;
}

double UpdateComparison::ratio() const {
  if (!setup.result().converged || !update.result().converged) return 0;
  return setup.result().setup_seconds / update.result().setup_seconds;
}

double Contest::ratio(const Measurement& variant) const {
  double least = 0;
  for (const Measurement& peer : peers) {
    const Run& run = peer.result();
    if (run.converged && (least == 0 || run.seconds() < least)) least = run.seconds();
  }
  return variant.result().converged ? least / variant.result().seconds() : 0;
}

Contest hold_contest(const Testbed& testbed, const BenchPlan& plan, Contest contest,
                     const LinearSystem& system,
                     const std::function<void(const Contest&, const Measurement&)>& report) {
  contest.rows = system.A.global_rows;
  contest.nonzeros = testbed.world().sum(system.A.entries());
  contest.rows_of_fullest_rank = testbed.world().max(system.A.rows());
  Field field(testbed, plan.rules, system);
  for (const Variant& variant : plan.variants)
    report(contest, contest.variants.emplace_back(field.run(variant)));
  for (const Peer& peer : plan.peers) report(contest, contest.peers.emplace_back(field.run(peer)));
  if (contest.variants[0].result().failure) return contest;

  if (plan.update) {
    const UpdateComparison& comparison =
        contest.update.emplace(field.compare_update(plan.variants[0].options));
    report(contest, comparison.setup);
    report(contest, comparison.update);
  }
  if (plan.stages) contest.ledger = field.timed_ledger(plan.variants[0].options);
  return contest;
}

double geometric_mean(const std::vector<Contest>& contests, int variant) {
  double mean = 1;
  for (const Contest& contest : contests) {
    mean *= std::pow(contest.ratio(contest.variants.at(variant)), 1.0 / contests.size());
  }
  return mean;
}

double copy_rate(const Testbed& testbed) {
  const Exec& exec = testbed.exec();
  const Offset bytes = Offset{testbed.on_gpu() ? 1024 : 128} << 20;
  const int copies = testbed.on_gpu() ? 10 : 1;
  const Buffer<std::byte> from = zeros<std::byte>(exec, bytes);
  Buffer<std::byte> to = zeros<std::byte>(exec, bytes);
  exec.wait();
  double rate = 0;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const double seconds = seconds_of(testbed.world(), [&] {
      for (int k = 0; k < copies; ++k) exec.copy(to.data(), from.data(), bytes);
      exec.wait();
    });
    rate = std::max(rate, 2.0 * bytes * copies / seconds);
  }
  return rate;
}

}  // namespace cairn
