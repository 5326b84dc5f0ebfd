#include "relax/block_jacobi.hpp"

#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/sparse/small_dense.hpp"

namespace cairn {
namespace {

// An inverse with larger entries would not survive rounding to fp32.
constexpr double least_pivot = 1e-6;
// These find the edge of a dense spectrum to 3%, and a lone eigenvalue that lies 20% beyond it.
constexpr int estimate_steps = 10;

template <int N>
struct InvertDiagonal {
  BlockSize<N> size;
  BlockView<double> A;
  Span<double> inverse;

  CAIRN_HD void operator()(Index i) const {
    const Range<Offset> row = A.row(i);
    Offset k = row.first;
    while (A.col[k] != i) ++k;
    const auto block = A.block(row, k);
    SmallMatrix D(size, size);
    D.each([&](int r, int c) { D[r][c] = block(r, c); });
    invert(D, least_pivot);
    D.each([&](int r, int c) { inverse[(Offset{i} * size + r) * size + c] = D[r][c]; });
  }
};

template <class T>
struct Rescale {
  Span<const double> from;
  double factor;
  Span<T> to;

  CAIRN_HD void operator()(Offset n) const { to[n] = static_cast<T>(factor * from[n]); }
};

// Every unknown starts with the same energy, whatever its scale.
template <class T>
struct RandomStart {
  Global first;
  Span<const T> inverse;
  int size;
  Span<T> u;

  CAIRN_HD void operator()(Index i) const {
    const double random = static_cast<std::int32_t>(scramble(first + i)) * 0x1p-31;
    u[i] = static_cast<T>(random / sqrt(fabs(static_cast<double>(inverse[Offset{i} * size + i % size]))));
  }
};

// next = w - alpha u - beta next, and v = D^-1 next.
template <int N, class T>
struct NextVector {
  BlockSize<N> size;
  Span<const T> inverse;
  Span<const T> w;
  Span<const T> u;
  T alpha;
  T beta;
  Span<T> next;
  Span<T> v;

  CAIRN_HD void operator()(Index node) const {
    const Offset first = Offset{node} * size;
    T fresh[BlockSize<N>::most];
    CAIRN_UNROLL
    for (int c = 0; c < size; ++c) fresh[c] = w[first + c] - alpha * u[first + c] - beta * next[first + c];
    CAIRN_UNROLL
    for (int r = 0; r < size; ++r) {
      T sum = 0;
      CAIRN_UNROLL
      for (int c = 0; c < size; ++c) sum += inverse[(first + r) * size + c] * fresh[c];
      next[first + r] = fresh[r];
      v[first + r] = sum;
    }
  }
};

template <class T>
struct ThreeDots {
  enum { uv, vw, vv };
  using Sum = Totals<double, 3>;
  Span<const T> u;
  Span<const T> v;
  Span<const T> w;

  CAIRN_HD void operator()(Index i, Sum& dots) const {
    const double v_i = v[i];
    dots.merge({{v_i * u[i], v_i * w[i], v_i * v_i}});
  }
};

// The largest eigenvalue of a tridiagonal matrix, by bisection: shift - T is definite just above it.
// `squares` has the products of the pairs beside the diagonal, after a zero.
double largest_of_tridiagonal(const std::vector<double>& diagonal, const std::vector<double>& squares) {
  double low = 0;
  double high = 0;
  for (const std::size_t k : below(diagonal.size()))
    high += std::abs(diagonal[k]) + 2 * std::sqrt(squares[k]);
  for (int halving = 0; halving < 50; ++halving) {
    const double shift = (low + high) / 2;
    double pivot = 1;
    for (std::size_t k = 0; k < diagonal.size() && pivot > 0; ++k)
      pivot = shift - diagonal[k] - squares[k] / pivot;
    (pivot > 0 ? high : low) = shift;
  }
  return high;
}

}  // namespace

Buffer<double> inverse_diagonal(const Exec& exec, const BlockView<double>& A) {
  Buffer<double> inverse(exec, Offset{A.rows()} * A.height * A.height);
  with_size(A.height, [&]<int N>(BlockSize<N> size) {
    for_each(exec, {A.rows(), A.col.bytes() / 2 + 2 * inverse.bytes()},
             InvertDiagonal<N>{size, A, inverse.span()});
  });
  return inverse;
}

template <class T>
Buffer<T> scaled_inverse(const Exec& exec, Span<const double> inverse, double scale) {
  Buffer<T> scaled(exec, inverse.size);
  for_each(exec, {inverse.size, inverse.bytes() + scaled.bytes()},
           Rescale<T>{inverse, 1 / scale, scaled.span()});
  return scaled;
}
template Buffer<float> scaled_inverse(const Exec&, Span<const double>, double);
template Buffer<double> scaled_inverse(const Exec&, Span<const double>, double);

// The vectors u = D v are not normalised, so that a step needs one reduction. The power method is the same
// recurrence without its last two terms.
template <class T>
double largest_eigenvalue(const DistOperator& A, const Partition& partition, Span<const T> inverse, int size,
                          bool symmetric) {
  const Exec& exec = A.exec();
  const Index rows = A.rows();
  Buffer<T> u = zeros<T>(exec, rows);
  Buffer<T> last_u = zeros<T>(exec, rows);
  Buffer<T> v(exec, A.columns());
  Buffer<T> w(exec, rows);
  for_each(exec, {rows, 2 * w.bytes()}, RandomStart<T>{partition.first(), inverse, size, w.span()});
  std::vector<double> alphas;
  std::vector<double> betas;
  Totals<double, 3> last;
  double growth = 0;
  for (int step = 0; step < estimate_steps; ++step) {
    const auto alpha = static_cast<T>(alphas.empty() ? 0 : alphas.back());
    const auto beta = static_cast<T>(betas.empty() ? 0 : betas.back());
    with_size(size, [&]<int N>(BlockSize<N> n) {
      for_each(exec, {rows / size, inverse.bytes() + 5 * w.bytes()},
               NextVector<N, T>{n, inverse, w.view(), u.view(), alpha, beta, last_u.span(), v.span()});
    });
    std::swap(u, last_u);
    multiply(A, v.span(), Store<T>{w.span()});
    using Dots = ThreeDots<T>;
    auto dots = for_each(exec, {rows, 3 * w.bytes()}, Dots{u.view(), v.view(), w.view()});
    partition.comm().reduce(std::span<double>(dots.value), MPI_SUM);
    if (symmetric) {
      const double shrinkage = step == 0 ? 0 : dots[Dots::uv] / last[Dots::uv];
      if (step > 0 && !(shrinkage > 1e-8)) break;  // The vectors so far span an invariant subspace.
      alphas.push_back(dots[Dots::vw] / dots[Dots::uv]);
      betas.push_back(shrinkage);
    } else if (step > 0) {
      growth = std::sqrt(dots[Dots::vv] / last[Dots::vv]);
    }
    last = dots;
  }
  // D^-1 A has a unit diagonal, so some eigenvalue is at least 1.
  const double estimate = symmetric ? largest_of_tridiagonal(alphas, betas) : growth;
  return estimate > 1 && std::isfinite(estimate) ? estimate : 1;
}
template double largest_eigenvalue(const DistOperator&, const Partition&, Span<const float>, int, bool);
template double largest_eigenvalue(const DistOperator&, const Partition&, Span<const double>, int, bool);

}  // namespace cairn
