// Steps u' = div(a grad u) in an insulated square by backward Euler. The conductivity a moves, so the
// matrix has new values at every step, and the solver keeps its interpolation.
#include <cairn/cairn.hpp>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>

namespace {

constexpr std::int64_t n = 128;  // Cells along each side.
constexpr double dt = 0.002;

double conductivity(std::int64_t cell, double time) { return 2 + std::sin(6.0 * (cell % n) / n + 20 * time); }

struct Rows {
  std::vector<std::int64_t> offsets{0};
  std::vector<std::int64_t> columns;
  std::vector<double> values;

  cairn::Matrix matrix() const {
    return {static_cast<std::int64_t>(offsets.size()) - 1, offsets.data(), columns.data(), values.data()};
  }
};

// I - dt div(a grad). Each face adds its own entry to the diagonal; the solver sums them.
Rows assemble(std::int64_t first, std::int64_t last, double time) {
  Rows A;
  for (std::int64_t cell = first; cell < last; ++cell) {
    const auto couple = [&](std::int64_t other) {
      const double weight = dt * n * n * (conductivity(cell, time) + conductivity(other, time)) / 2;
      A.columns.insert(A.columns.end(), {cell, other});
      A.values.insert(A.values.end(), {weight, -weight});
    };
    A.columns.push_back(cell);
    A.values.push_back(1);
    if (cell % n > 0) couple(cell - 1);
    if (cell % n < n - 1) couple(cell + 1);
    if (cell >= n) couple(cell - n);
    if (cell < n * n - n) couple(cell + n);
    A.offsets.push_back(static_cast<std::int64_t>(A.columns.size()));
  }
  return A;
}

double total_heat(const std::vector<double>& u) {
  double heat = std::accumulate(u.begin(), u.end(), 0.0);
  MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return heat;
}

// True if every solve converged, every step after the first was an update, and no heat was lost.
bool simulate(int rank, int ranks) {
  const std::int64_t first = n * n * rank / ranks;
  const std::int64_t last = n * n * (rank + 1) / ranks;
  std::vector<double> u;
  for (std::int64_t cell = first; cell < last; ++cell) u.push_back(cell % n < n / 4 ? 1 : 0);
  const double heat = total_heat(u);

  cairn::Solver solver(MPI_COMM_WORLD, cairn::Options().set("reusable", "on"));
  for (int step = 1; step <= 10; ++step) {
    const Rows A = assemble(first, last, step * dt);
    if (step == 1) {
      solver.setup(A.matrix());
    } else {
      solver.update(A.matrix());
    }
    const std::vector<double> before = u;
    const cairn::SolveResult result =
        solver.solve(before.data(), u.data(), cairn::Memory::host, cairn::Guess::given);
    const bool reused = solver.statistics().reused;
    if (rank == 0)
      std::printf("step %2d: %s, %d iterations\n", step, reused ? "update" : "setup", result.iterations);
    if (!result.converged || reused != (step > 1)) return false;
  }
  return std::abs(total_heat(u) - heat) < 1e-6 * heat;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  bool passed = false;
  try {
    passed = simulate(rank, ranks);
  } catch (const cairn::Error& error) {  // All ranks get here together.
    if (rank == 0) std::fprintf(stderr, "heat: %s\n", error.what());
  }
  MPI_Finalize();
  return passed ? 0 : 1;
}
