#include "drivers/bench/residual.hpp"

#include <cmath>

namespace cairn {

ResidualCheck::ResidualCheck(const Comm& world, const LinearSystem& system)
    : world_(world), system_(system), ghosts_(system.A) {
  const std::vector<Global> ends = world.gather(system.A.first_row + system.A.rows());
  std::map<int, std::vector<Global>> wanted_from;
  for (const Global column : ghosts_.all()) {
    wanted_from[static_cast<int>(std::ranges::upper_bound(ends, column) - ends.begin())].push_back(column);
  }
  wanted_by_ = world.deliver(wanted_from);
}

std::vector<double> ResidualCheck::fetch_ghosts(std::span<const double> x) const {
  std::map<int, std::vector<double>> replies;
  for (const auto& [rank, rows] : wanted_by_) {
    for (const Global row : rows) replies[rank].push_back(x[row - system_.A.first_row]);
  }
  std::vector<double> ghosts;
  for (const auto& [rank, values] : world_.deliver(replies)) {
    ghosts.insert(ghosts.end(), values.begin(), values.end());
  }
  return ghosts;
}

double ResidualCheck::operator()(std::span<const double> values, std::span<const double> x) const {
  const LocalRows& A = system_.A;
  const std::vector<double> ghost_x = fetch_ghosts(x);
  const Offset rows = A.rows();
  double rr = 0;
  double bb = 0;
#pragma omp parallel for schedule(static) reduction(+ : rr, bb)
  for (Offset i = 0; i < rows; ++i) {
    double r = system_.b[i];
    for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      const Global j = A.columns[k];
      r -= values[k] * (owns(A, j) ? x[j - A.first_row] : ghost_x[ghosts_.position(j)]);
    }
    rr += r * r;
    bb += system_.b[i] * system_.b[i];
  }
  rr = world_.sum(rr);
  bb = world_.sum(bb);
  return std::sqrt(bb > 0 ? rr / bb : rr);
}

}  // namespace cairn
