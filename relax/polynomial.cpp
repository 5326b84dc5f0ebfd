#include "relax/polynomial.hpp"

#include <cmath>
#include <numbers>

#include "amg/dist/dist_spmv.hpp"

namespace cairn {
namespace {

// What 1 / W is in a row with diagonal d, sum of magnitudes l1 and largest off-diagonal magnitude m.
// `damped` is max(d, l1 / 2) + m. It is above l1 / 2, so the step converges for every definite A, and
// it is the optimal Jacobi weight for the Laplacian in one, two and three dimensions.
enum class Scaling { diagonal, l1, damped };

template <class T>
struct InvertRow {
  CsrView A;
  double scale;
  Scaling scaling;
  Span<T> W;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    double diagonal = 0;
    double l1 = 0;
    double most = 0;
    A.for_row(team, i, [&](Index j, double a) {
      diagonal += j == i ? a : 0;
      l1 += fabs(a);
      most = larger(most, j == i ? 0 : fabs(a));
    });
    diagonal = team.sum(diagonal);
    l1 = team.sum(l1);
    most = team.max(most);
    double size = fabs(diagonal);
    if (scaling != Scaling::diagonal) size = scaling == Scaling::l1 ? l1 : larger(size, l1 / 2) + most;
    if (team.leads()) W[i] = static_cast<T>(1 / (scale * copysign(size, diagonal)));
  }
};

template <class T>
struct FirstStep {
  Span<const T> W;
  Span<const T> b;
  T tau;
  Span<T> x;

  CAIRN_HD void operator()(Index i) const { x[i] = tau * W[i] * b[i]; }
};

template <class T>
struct Step {
  static constexpr Offset bytes = 3 * sizeof(T);
  Span<const T> W;
  Span<const T> b;
  Span<const T> x;
  T tau;
  Span<T> next;

  struct Row {
    T w, b, x;
  };
  CAIRN_HD Row load(Index i) const { return {W[i], b[i], x[i]}; }
  CAIRN_HD T operator()(Index i, const Row& row, T product) const {
    return next[i] = row.x + tau * row.w * (row.b - product);
  }
};

template <class T>
struct StepAndDot : Step<T> {
  using Sum = SweepDots;

  CAIRN_HD void operator()(Index i, const typename Step<T>::Row& row, T product, Sum& dots) const {
    dots[0] += static_cast<double>(row.b) * Step<T>::operator()(i, row, product);
    dots[1] += static_cast<double>(row.b) * row.b;
  }
};

template <class T>
struct Scatter {
  Global first;
  Span<T> x;

  CAIRN_HD void operator()(Index i) const {
    x[i] = static_cast<T>(static_cast<std::int32_t>(scramble(first + i))) * T{0x1p-31};
  }
};

// Also sums the squared norms of x and W A x, weighted by 1 / |W|, in which W A is symmetric.
template <class T>
struct PowerStep {
  using Sum = Totals<double, 2>;
  static constexpr Offset bytes = 2 * sizeof(T);
  Span<const T> W;
  Span<const T> x;
  Span<T> next;

  CAIRN_HD T load(Index i) const { return W[i]; }
  CAIRN_HD void operator()(Index i, T w, T product, Sum& norms) const {
    next[i] = w * product;
    norms[0] += static_cast<double>(x[i]) * x[i] / fabs(w);
    norms[1] += static_cast<double>(product) * product * fabs(w);
  }
};

// An estimate from above of the largest eigenvalue of W A, by the power method.
template <class T>
double largest_eigenvalue(const DistMatrix& A, const DistOperator& packed, Span<const T> W) {
  Buffer<T> x(A.exec(), packed.columns());
  Buffer<T> next(A.exec(), packed.columns());
  for_each(A.exec(), {A.rows(), x.bytes()}, Scatter<T>{A.partition().first(), x.span()});
  Totals<double, 2> norms;
  for (int step = 0; step < 10; ++step) {
    norms = multiply(packed, x.span(), PowerStep<T>{W, x.view(), next.span()});
    std::swap(x, next);
  }
  A.comm().reduce(std::span<double>(norms.value), MPI_SUM);
  return norms[1] > 0 ? 1.1 * std::sqrt(norms[1] / norms[0]) : 1;
}

// The inverse roots of the Chebyshev polynomial for the top of the spectrum.
std::vector<double> chebyshev_steps(int degree, double highest) {
  const double lowest = highest * 0.4 / (degree + 1);
  std::vector<double> steps;
  for (const int k : below(degree)) {
    const double node = std::cos(std::numbers::pi * (k + 0.5) / degree);
    steps.push_back(2 / (highest + lowest + (highest - lowest) * node));
  }
  return steps;
}

template <class T>
class Polynomial final : public Smoother<T> {
 public:
  Polynomial(const DistMatrix& A, const DistOperator& packed, const SmootherOptions& options)
      : W_(A.exec(), A.rows()) {
    const bool automatic = options.weight == 0;
    Scaling scaling = Scaling::l1;
    if (options.method == Smoothing::jacobi) scaling = Scaling::diagonal;
    if (options.method == Smoothing::l1_jacobi && automatic) scaling = Scaling::damped;
    for_each_row(A.exec(), A.local().pass(12, sizeof(T)),
                 InvertRow<T>{A.local().view(), packed.local.scale, scaling, W_.span()});

    std::vector<double> sweep{automatic ? 1 : options.weight};
    if (options.method == Smoothing::chebyshev) {
      sweep =
          chebyshev_steps(options.chebyshev_degree, smaller(largest_eigenvalue(A, packed, W_.view()), 1.0));
    } else if (options.method == Smoothing::jacobi && automatic) {
      sweep = {1.7 / largest_eigenvalue(A, packed, W_.view())};
    }
    for (int n = 0; n < options.sweeps; ++n) steps_.insert(steps_.end(), sweep.begin(), sweep.end());
  }

  void smooth(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, bool from_zero) const override {
    if (from_zero)
      for_each(A.exec(), {A.rows(), 3 * W_.bytes()}, FirstStep<T>{W_.view(), b, steps_[0], iterate.x});
    take_steps(A, b, iterate, from_zero ? 1 : 0, steps_.size());
  }

  std::optional<SweepDots> smooth_and_dot(const DistOperator& A, Span<const T> b,
                                          Iterate<T>& iterate) const override {
    take_steps(A, b, iterate, 0, steps_.size() - 1);
    std::swap(iterate.x, iterate.spare);
    return multiply(A, iterate.spare, StepAndDot<T>{{W_.view(), b, iterate.spare, steps_.back(), iterate.x}});
  }

 private:
  void take_steps(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, std::size_t first,
                  std::size_t last) const {
    for (std::size_t k = first; k < last; ++k) {
      multiply(A, iterate.x, Step<T>{W_.view(), b, iterate.x, steps_[k], iterate.spare});
      std::swap(iterate.x, iterate.spare);
    }
  }

  Buffer<T> W_;
  std::vector<T> steps_;
};

}  // namespace

template <class T>
std::unique_ptr<Smoother<T>> make_polynomial_smoother(const DistMatrix& A, const DistOperator& packed,
                                                      const SmootherOptions& options) {
  return std::make_unique<Polynomial<T>>(A, packed, options);
}
template std::unique_ptr<Smoother<float>> make_polynomial_smoother(const DistMatrix&, const DistOperator&,
                                                                   const SmootherOptions&);
template std::unique_ptr<Smoother<double>> make_polynomial_smoother(const DistMatrix&, const DistOperator&,
                                                                    const SmootherOptions&);

}  // namespace cairn
