#include "amg/solver/coarse_solver.hpp"

#include <numeric>

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

template <class T>
struct DenseProduct {
  Span<const double> matrix;
  Span<const T> b;
  Span<T> x;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    Wide<T> sum = 0;
    for (const Offset j : team.share(below(b.size))) sum += matrix[i * b.size + j] * Wide<T>(b[j]);
    sum = team.sum(sum);
    if (team.leads()) x[i] = static_cast<T>(sum);
  }
};

bool solves(const Partition& partition) { return partition.owner(0) == partition.comm().rank(); }

Columns everything_on_one_rank(const DistMatrix& A) {
  std::vector<Global> others(solves(A.partition()) ? A.partition().total() - A.rows() : 0);
  std::iota(others.begin(), others.end(), A.rows());
  return {A.partition(), upload(A.exec(), others)};
}

// Empty on all ranks but the one that solves.
std::vector<double> gather_dense(const DistMatrix& A, double scale) {
  const Global n = A.partition().total();
  const std::vector<Offset> ptr = download(A.local().ptr);
  const std::vector<Index> col = download(A.local().col);
  const std::vector<double> val = download(A.local().val);
  const std::vector<Global> ghosts = download(A.columns().ghosts);
  const ColumnView columns{A.partition().first(), A.rows(), {ghosts.data(), std::ssize(ghosts)}};
  std::map<int, std::vector<double>> rows;
  if (A.rows() > 0) {
    std::vector<double>& mine = rows[A.partition().owner(0)];
    mine.resize(A.rows() * n);
    for (const Index i : below(A.rows())) {
      for (const Offset k : Range<Offset>{ptr[i], ptr[i + 1]})
        mine[i * n + columns.global(col[k])] = scale * val[k];
    }
  }
  std::vector<double> whole;
  for (const auto& [rank, part] : A.comm().deliver(rows)) whole.insert(whole.end(), part.begin(), part.end());
  return whole;
}

}  // namespace

CoarseSolver::CoarseSolver(const DistMatrix& A, double scale)
    : gather_(A.exec(), everything_on_one_rank(A)),
      rows_(A.rows()),
      whole_b_(A.exec(), gather_.size()),
      matrix_(gather_dense(A, scale)),
      inverse_(A.exec(), std::ssize(matrix_)) {
  gather_.sharers();
}

void CoarseSolver::invert(double negligible) {
  if (inverse_.empty()) return;
  DenseInverse inverse = dense_inverse(matrix_, gather_.size(), negligible);
  gather_.exec().upload(inverse_.data(), inverse.values.data(), inverse_.bytes());
  weak_modes_ = std::move(inverse.weak_modes);
}

template <class T>
void CoarseSolver::solve(Span<const T> b, Span<T> x) {
  const Exec& exec = gather_.exec();
  b = b.first(rows_);
  if (gather_.neighbours() > 0) {
    const Span<T> whole{reinterpret_cast<T*>(whole_b_.data()), whole_b_.size()};
    copy(exec, b, whole);
    gather_.update(whole);
    b = whole;
  }
  if (inverse_.empty()) {
    set_zero(exec, x.first(rows_));
  } else {
    for_each_row(exec, {b.size, inverse_.bytes(), 32}, DenseProduct<T>{inverse_.view(), b, x});
  }
  gather_.accumulate(x);
}
template void CoarseSolver::solve(Span<const float>, Span<float>);
template void CoarseSolver::solve(Span<const Batch>, Span<Batch>);
template void CoarseSolver::solve(Span<const double>, Span<double>);

}  // namespace cairn
