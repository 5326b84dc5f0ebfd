#include "tests/verdict/support.hpp"

#include <cmath>
#include <numeric>
#include <sstream>

namespace cairn::tests {
namespace {

// Adds a term to a sum that is held exactly, as parts that do not overlap (Shewchuk, 1997).
void add_exactly(Vector& parts, double term) {
  for (double& part : parts) {
    const double sum = term + part;
    const double taken = sum - term;
    part = (term - (sum - taken)) + (part - taken);
    term = sum;
  }
  std::erase(parts, 0.0);
  parts.push_back(term);
}

}  // namespace

double exact_residual(const Rows& A, const Vector& b, const Vector& x) {
  double residual = 0;
  double size = 0;
  for (const std::size_t i : below(A.size())) {
    Vector parts{-b[i]};
    for (const auto& [j, value] : A[i]) {
      const double product = std::fma(value, x[j], 0.0);
      add_exactly(parts, product);
      add_exactly(parts, std::fma(value, x[j], -product));
    }
    residual = std::hypot(residual, std::accumulate(parts.begin(), parts.end(), 0.0));
    size = std::hypot(size, b[i]);
  }
  return residual / size;
}

double largest(const Vector& x) {
  return std::accumulate(x.begin(), x.end(), 0.0,
                         [](double most, double v) { return larger(std::abs(v), most); });
}

double mean(const Vector& x, std::size_t first, std::size_t last) {
  return std::accumulate(x.data() + first, x.data() + last, 0.0) / static_cast<double>(last - first);
}

Range<std::size_t> WholeSolver::share(std::size_t rows) const {
  const auto start = [&](std::size_t rank) {
    return rows * rank * (rank + 1) / comm_.size() / (comm_.size() + 1);
  };
  return {start(comm_.rank()), start(comm_.rank() + 1)};
}

WholeSolver& WholeSolver::give(const Rows& A, void (Solver::*call)(const Matrix&)) {
  A_ = A;
  std::vector<Offset> offsets{0};
  std::vector<Global> columns;
  Vector values;
  for (const std::size_t i : share(A.size())) {
    for (const auto& [j, value] : A[i]) {
      columns.push_back(j);
      values.push_back(value);
    }
    offsets.push_back(std::ssize(columns));
  }
  (solver.*call)({std::ssize(offsets) - 1, offsets.data(), columns.data(), values.data()});
  return *this;
}

void WholeSolver::declare(void (Solver::*set)(const DenseMatrix&), const std::vector<Vector>& vectors) {
  const Range<std::size_t> mine = share(vectors[0].size());
  Vector values;
  for (const std::size_t i : mine) {
    for (const Vector& vector : vectors) values.push_back(vector[i]);
  }
  (solver.*set)({static_cast<Offset>(mine.size()), static_cast<int>(vectors.size()), values.data()});
}

Outcome WholeSolver::solve(const Vector& b, const Vector& guess) {
  return solve_many({b}, std::vector<Vector>(guess.empty() ? 0 : 1, guess))[0];
}

std::vector<Outcome> WholeSolver::solve_many(const std::vector<Vector>& b,
                                             const std::vector<Vector>& guesses) {
  const Range<std::size_t> mine = share(b[0].size());
  std::vector<Vector> x(b.size(), Vector(b[0].size()));
  std::vector<const double*> own_b;
  std::vector<double*> own_x;
  for (const std::size_t n : below(b.size())) {
    for (const std::size_t i : mine) x[n][i] = guesses.empty() ? NAN : guesses[n][i];
    own_b.push_back(b[n].data() + mine.first);
    own_x.push_back(x[n].data() + mine.first);
  }
  const std::vector<SolveResult> results =
      solver.solve_many(own_b, own_x, Memory::host, guesses.empty() ? Guess::zero : Guess::given);
  std::vector<Outcome> outcomes;
  for (const std::size_t n : below(b.size())) {
    comm_.reduce(std::span(x[n]), MPI_SUM);
    outcomes.push_back({results.at(n), x[n], exact_residual(A_, b[n], x[n])});
  }
  return outcomes;
}

Vector WholeSolver::apply(const Vector& r) {
  const std::size_t first = share(r.size()).first;
  Vector z(r.size());
  solver.apply(r.data() + first, z.data() + first);
  comm_.reduce(std::span(z), MPI_SUM);
  return z;
}

Options Verdicts::options(const std::string& words) const {
  Options result;
  result.set("device", GetParam() == Backend::host ? "cpu" : (emulated() ? "checking" : "gpu"));
  if (emulated()) result.set("coarsest-size", "20");
  std::istringstream text(words);
  for (std::string name, value; std::getline(text >> std::ws, name, '=') && text >> value;)
    result.set(name, value);
  return result;
}

INSTANTIATE_TEST_SUITE_P(All, Verdicts, all_backends, backend_name);

}  // namespace cairn::tests
