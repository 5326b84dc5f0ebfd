// Restarted flexible GMRES (Saad, 1993), with classical Gram-Schmidt done twice. Its vectors are
// allocated as they are first needed.
#include <cmath>

#include "amg/solver/krylov.hpp"

namespace cairn {
namespace {

// The Hessenberg least-squares problem, kept triangular by Givens rotations.
class LeastSquares {
 public:
  explicit LeastSquares(double norm) : rhs_{norm} {}

  int size() const { return static_cast<int>(columns_.size()); }
  double residual() const { return std::abs(rhs_.back()); }

  // False if the column adds nothing.
  bool add(std::vector<double> column) {
    const int j = size();
    for (const int i : below(j)) rotate(rotations_[i], column[i], column[i + 1]);
    const double length = std::hypot(column[j], column[j + 1]);
    if (!std::isnormal(length)) return false;
    rotations_.emplace_back(column[j] / length, column[j + 1] / length);
    column[j] = length;
    columns_.push_back(std::move(column));
    rhs_.push_back(0);
    rotate(rotations_[j], rhs_[j], rhs_[j + 1]);
    return true;
  }

  std::vector<double> solution() const {
    std::vector<double> y(rhs_.begin(), rhs_.end() - 1);
    for (int j = size() - 1; j >= 0; --j) {
      y[j] /= columns_[j][j];
      for (const int i : below(j)) y[i] -= columns_[j][i] * y[j];
    }
    return y;
  }

 private:
  static void rotate(std::pair<double, double> rotation, double& a, double& b) {
    const auto [c, s] = rotation;
    a = c * a + s * std::exchange(b, c * b - s * a);
  }

  std::vector<std::vector<double>> columns_;
  std::vector<std::pair<double, double>> rotations_;
  std::vector<double> rhs_;
};

std::vector<Span<const double>> first_of(const std::vector<Buffer<double>>& vectors, int count) {
  std::vector<Span<const double>> views(count);
  for (const int k : below(count)) views[k] = vectors[k].view();
  return views;
}

class Gmres final : public Krylov {
 public:
  Gmres(Preconditioner& M, int restart) : M_(M), restart_(restart) {
    V_.emplace_back(M.matrix().exec(), M.matrix().rows());
  }

  Residual load(System& system, bool /*afresh*/) override { return system.residual(V_[0].span()); }

  Stop run(System& system, Monitor& monitor) override {
    const Vectors& vectors = system.vectors();
    const double norm = vectors.norm(V_[0].view());
    if (norm == 0) return Stop::stagnated;
    vectors.combine(V_[0].span(), 1 / norm, {}, {});
    LeastSquares problem(norm);
    Stop stop = Stop::none;
    while (stop == Stop::none) {
      stop =
          problem.add(extend(vectors, problem.size())) ? monitor.count(problem.residual()) : Stop::breakdown;
      if (stop == Stop::none && problem.size() == restart_) stop = Stop::refresh;
    }
    std::vector<double> y = problem.solution();
    for (double& value : y) value *= system.step();
    vectors.combine(system.x(), 1, y, first_of(Z_, problem.size()));
    return stop;
  }

 private:
  // Makes basis vector j + 1 and returns the Hessenberg matrix's column j.
  std::vector<double> extend(const Vectors& vectors, int j) {
    const DistOperator& A = M_.matrix();
    if (std::ssize(V_) == j + 1) V_.emplace_back(A.exec(), A.rows());
    if (std::ssize(Z_) == j) Z_.emplace_back(A.exec(), A.columns());
    const Span<double> w = V_[j + 1].span();
    M_.apply(V_[j].view(), 1, Z_[j].span());
    apply_matrix(A, Z_[j].span(), w);

    const std::vector<Span<const double>> basis = first_of(V_, j + 1);
    std::vector<double> column(j + 2);
    for (int pass = 0; pass < 2; ++pass) {
      std::vector<double> parts = vectors.dots(w, basis);
      for (const int i : below(j + 1)) column[i] += std::exchange(parts[i], -parts[i]);
      vectors.combine(w, 1, parts, basis);
    }
    column[j + 1] = vectors.norm(w);
    if (column[j + 1] > 0) vectors.combine(w, 1 / column[j + 1], {}, {});
    return column;
  }

  Preconditioner& M_;
  int restart_;
  std::vector<Buffer<double>> V_;
  std::vector<Buffer<double>> Z_;
};

}  // namespace

std::unique_ptr<Krylov> make_gmres(Preconditioner& M, int restart) {
  M.prepare();
  return std::make_unique<Gmres>(M, restart);
}

}  // namespace cairn
