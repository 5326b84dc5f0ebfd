#include "tests/solver/systems.hpp"

#include <cmath>
#include <cstdlib>
#include <sstream>

namespace cairn::tests {
namespace {

double row_times(const std::map<int, double>& row, const Vector& x) {
  double sum = 0;
  for (const auto& [j, value] : row) sum += value * x[j];
  return sum;
}

}  // namespace

Options OnEachDevice::options(const std::string& words) const {
  Options result;
  result.set("device",
             GetParam() == Backend::host ? "cpu" : (GetParam() == Backend::cuda ? "gpu" : "checking"));
  result.set("coarsest-size", "9");
  if (const char* transport = std::getenv("CAIRN_TEST_TRANSPORT")) result.set("transport", transport);
  std::istringstream text(words);
  for (std::string name, value; std::getline(text >> std::ws, name, '=') && text >> value;)
    result.set(name, value);
  return result;
}

Solved OnEachDevice::solve(const Rows& A, const Owners& owners, const Options& options) const {
  const Vector answer = random_vector(A.size(), 42);
  std::vector<Offset> offsets{0};
  std::vector<Global> columns;
  Vector values;
  Vector b;
  Offset first = 0;
  for (const std::size_t i : below(A.size())) {
    first += owners[i] < comm.rank() ? 1 : 0;
    if (owners[i] != comm.rank()) continue;
    for (const auto& [j, value] : A[i]) {
      columns.push_back(j);
      values.push_back(value);
    }
    offsets.push_back(std::ssize(columns));
    b.push_back(row_times(A[i], answer));
  }

  Solver solver(comm.handle(), options);
  solver.setup({std::ssize(b), offsets.data(), columns.data(), values.data()});
  Vector x(A.size());
  const SolveResult result = solver.solve(b.data(), x.data() + first);
  comm.reduce(std::span(x), MPI_SUM);

  double residual = 0;
  double size = 0;
  for (const auto& row : A) {
    residual = std::hypot(residual, row_times(row, answer) - row_times(row, x));
    size = std::hypot(size, row_times(row, answer));
  }
  EXPECT_NEAR(result.relative_residual, residual / size, 1e-14 + 1e-3 * residual / size);
  return {result, solver.statistics(), x, distance({x}, {answer})};
}

}  // namespace cairn::tests
