#include "tests/api/support.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace cairn::test {
namespace {

double answer_at(Global row) { return 2 + std::sin(0.1 * row); }

Global first_row_of(int rank, int ranks, const Diffusion& problem) {
  const int idle = problem.first_rank_empty && ranks > 1 ? 1 : 0;
  const double share = std::max(0, rank - idle) / static_cast<double>(ranks - idle);
  return std::llround(share * share * problem.side * problem.side * problem.side);
}

void append_row(LocalRows& A, Global row, const Diffusion& problem) {
  double diagonal = 0;
  Global stride = 1;
  for (int axis = 0; axis < 3; ++axis, stride *= problem.side) {
    const Global position = row / stride % problem.side;
    for (const Global step : {-1, 1}) {
      const bool inside = position + step >= 0 && position + step < problem.side;
      const double weight = problem.conductance(inside && step < 0 ? row - stride : row, axis);
      diagonal += weight;
      if (!inside) continue;
      A.columns.push_back(row + step * stride);
      A.values.push_back(-weight);
    }
  }
  A.columns.push_back(row);
  A.values.push_back(diagonal);
  A.offsets.push_back(std::ssize(A.columns));
}

}  // namespace

KnownSystem::KnownSystem(MPI_Comm comm, const Diffusion& problem) {
  const Comm ranks(comm);
  A.global_rows = first_row_of(ranks.size(), ranks.size(), problem);
  A.first_row = first_row_of(ranks.rank(), ranks.size(), problem);
  for (Global row = A.first_row; row < first_row_of(ranks.rank() + 1, ranks.size(), problem); ++row) {
    const Offset start = A.entries();
    append_row(A, row, problem);
    double sum = 0;
    for (Offset k = start; k < A.entries(); ++k) sum += A.values[k] * answer_at(A.columns[k]);
    b.push_back(sum);
    answer.push_back(answer_at(row));
  }
}

LocalRows scrambled(const LocalRows& A) {
  std::mt19937 random(7);
  LocalRows result{.global_rows = A.global_rows, .first_row = A.first_row};
  for (Offset i = 0; i < A.rows(); ++i) {
    std::vector<std::pair<Global, double>> row;
    for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      row.insert(row.end(), {{A.columns[k], 2 * A.values[k]}, {A.columns[k], -A.values[k]}});
    }
    std::ranges::shuffle(row, random);
    for (const auto& [column, value] : row) {
      result.columns.push_back(column);
      result.values.push_back(value);
    }
    result.offsets.push_back(std::ssize(result.columns));
  }
  return result;
}

void OnDevice::SetUp() {
  if (on_gpu() && world.any(!gpu_available())) GTEST_SKIP() << "there is no GPU";
  testbed.emplace(world, Options().set("device", on_gpu() ? "gpu" : "cpu"));
}

SolveResult OnDevice::expect_solves(Solver& solver, const KnownSystem& system) {
  std::vector<double> x(system.b.size(), NAN);
  SolveResult result = solver.solve(system.b.data(), x.data());
  EXPECT_TRUE(result.converged) << result.reason;
  EXPECT_THAT(x, is_close_to(system.answer));
  return result;
}

std::vector<double> OnDevice::solution(Solver& solver, const KnownSystem& system) {
  std::vector<double> x(system.b.size());
  solver.solve(system.b.data(), x.data());
  return x;
}

}  // namespace cairn::test
