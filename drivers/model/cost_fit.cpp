#include "drivers/model/cost_fit.hpp"

#include <cmath>

#include "drivers/cli/ledger_summary.hpp"

namespace cairn::model {
namespace {

// Kernels choose their shape by the row length, so that counts for more than the size.
double likeness(const Piece& a, const Piece& b) {
  const auto apart = [&](double Piece::*measure, double weight) {
    return std::pow(weight * std::log(a.*measure / b.*measure), 2);
  };
  return std::pow(
      1 + apart(&Piece::entries, 1) + apart(&Piece::entries_per_row, 6) + apart(&Piece::coarsening, 3), -2);
}

// Weighted least squares for a u + b v = 1 with neither coefficient negative.
class TwoTermFit {
 public:
  void add(double u, double v, double weight) {
    uu_ += weight * u * u;
    uv_ += weight * u * v;
    vv_ += weight * v * v;
    u_ += weight * u;
    v_ += weight * v;
  }

  std::pair<double, double> solve() const {
    if (vv_ == 0) return {u_ / uu_, 0};
    const double determinant = uu_ * vv_ - uv_ * uv_;
    const double a = (u_ * vv_ - v_ * uv_) / determinant;
    const double b = (v_ * uu_ - u_ * uv_) / determinant;
    if (determinant <= 1e-12 * uu_ * vv_ || a < 0) return {0, v_ / vv_};
    return b < 0 ? std::pair(u_ / uu_, 0.0) : std::pair(a, b);
  }

 private:
  double uu_ = 0, uv_ = 0, vv_ = 0, u_ = 0, v_ = 0;
};

}  // namespace

Piece piece_of(const Sample& sample, const LedgerRow& row, double scale) {
  const auto level = [&](std::size_t depth) {
    return sample.levels[std::min(depth, sample.levels.size() - 1)];
  };
  const LevelStatistics here = level(row.level);
  return {row.stage,
          1.0 * row.launches,
          scale * row.kernel_bytes,
          scale * here.nonzeros,
          1.0 * here.nonzeros / here.rows,
          1.0 * here.rows / level(row.level + 1).rows};
}

TimeByLimit roofline(const SpaceRates& rates, const Piece& piece) {
  return {piece.bytes / rates.bandwidth(), piece.launches * rates.launch_seconds};
}

CostFit::CostFit(const std::vector<Sample>& samples, SpaceRates rates) : rates_(std::move(rates)) {
  TwoTermFit setups;
  for (const Sample& sample : samples) {
    add(sample);
    setups.add((1 + total(sample.ledger, "setup", &LedgerRow::launches)) / sample.setup_seconds,
               total(sample.ledger, "setup", &LedgerRow::kernel_bytes) / sample.setup_seconds, 1);
  }
  setup_costs_ = setups.solve();
}

TimeByLimit CostFit::in_setup(const Piece& piece) const {
  const TimeByLimit least = roofline(rates_, piece);
  return {std::max(least.bandwidth, piece.bytes * setup_costs_.second),
          std::max(least.launches, piece.launches * setup_costs_.first)};
}

// Timers slow the setup a little, so its rows are scaled to the plain run's total. They slow the
// solve a lot, so only the plain run's total is used.
void CostFit::add(const Sample& sample) {
  const double timed_setup = total(sample.ledger, "setup", &LedgerRow::seconds);
  Piece iteration = piece_of(sample, {.stage = "iteration"}, 1);
  iteration.launches = 1.0 * total(sample.ledger, "solve", &LedgerRow::launches) / sample.iterations;
  iteration.bytes = 1.0 * total(sample.ledger, "solve", &LedgerRow::kernel_bytes) / sample.iterations;
  timed_[iteration.kind].emplace_back(iteration, sample.solve_seconds / sample.iterations);
  for (const LedgerRow& row : sample.ledger) {
    if (row.phase != "setup" || row.seconds <= 0) continue;
    timed_[row.stage].emplace_back(piece_of(sample, row, 1),
                                   row.seconds * sample.setup_seconds / timed_setup);
  }
}

TimeByLimit CostFit::seconds(const Piece& piece) const {
  const auto timed = timed_.find(piece.kind);
  if (timed == timed_.end()) return roofline(rates_, piece);
  TwoTermFit fit;  // Of relative errors.
  for (const auto& [other, seconds] : timed->second) {
    fit.add((1 + other.launches) / seconds, other.bytes / seconds, likeness(piece, other));
  }
  const auto [a_launch, a_byte] = fit.solve();
  // Small pieces that ran in a cache say nothing of the bandwidth that a large one gets.
  const double fastest =
      std::ranges::max(rates_.bandwidths, {}, &Bandwidth::bytes_per_second).bytes_per_second;
  return {piece.bytes * std::max(a_byte, 1 / fastest), (1 + piece.launches) * a_launch};
}

}  // namespace cairn::model
