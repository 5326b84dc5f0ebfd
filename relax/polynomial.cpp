#include "relax/polynomial.hpp"

#include <cmath>

#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "relax/chebyshev.hpp"
#include "relax/point_steps.hpp"

namespace cairn {
namespace {

template <class T>
struct StepAndDot : PointStep<T> {
  using Sum = Totals<double, width_of<T>>;

  CAIRN_HD void operator()(Index i, const typename PointStep<T>::Row& row, T product, Sum& dot) const {
    const T stepped = PointStep<T>::operator()(i, row, product);
    CAIRN_UNROLL
    for (int n = 0; n < width_of<T>; ++n) dot[n] += static_cast<double>(part(row.b, n)) * part(stepped, n);
  }
};

struct WideningStep : PointStep<float> {
  static constexpr Offset bytes = PointStep<float>::bytes + sizeof(double) - sizeof(float);
  Span<double> wide;
  double factor;

  CAIRN_HD void operator()(Index i, const Row& row, float product) const {
    wide[i] = factor * stepped(i, row, product);
  }
};

// Also sums the squared norms of x and W A x, weighted by 1 / |W|, in which W A is symmetric.
template <class T>
struct PowerStep {
  using Sum = Totals<double, 2>;
  static constexpr Offset bytes = sizeof(T) + sizeof(Weight<T>);
  Span<const Weight<T>> W;
  Span<const T> x;
  Span<T> next;

  CAIRN_HD T load(Index i) const { return W[i].value(); }
  CAIRN_HD void operator()(Index i, T w, T product, Sum& norms) const {
    next[i] = w * product;
    norms[0] += static_cast<double>(x[i]) * x[i] / fabs(w);
    norms[1] += static_cast<double>(product) * product * fabs(w);
  }
};

// An estimate from above of the largest eigenvalue of W A, by the power method.
template <class T>
double largest_eigenvalue(const DistMatrix& A, const DistOperator& packed, Span<const Weight<T>> W) {
  Buffer<T> x = random_start<T>(A, packed.columns());
  Buffer<T> next(A.exec(), packed.columns());
  Totals<double, 2> norms;
  for (int step = 0; step < 10; ++step) {
    norms = multiply(packed, x.span(), PowerStep<T>{W, x.view(), next.span()});
    std::swap(x, next);
  }
  A.comm().reduce(std::span<double>(norms.value), MPI_SUM);
  return norms[1] > 0 ? 1.1 * std::sqrt(norms[1] / norms[0]) : 1;
}

constexpr double spectrum_bottom = 0.4;

template <class T>
class Polynomial final : public Smoother<T> {
  using Part = PartOf<T>;

 public:
  Polynomial(std::string name, Buffer<Weight<Part>> W, std::vector<Part> steps)
      : name_(std::move(name)), W_(std::move(W)), steps_(std::move(steps)) {}

  std::string name() const override { return name_; }

  std::unique_ptr<Smoother<double>> widened() const override {
    return std::make_unique<Polynomial<double>>(name_, widened_weights(W_),
                                                std::vector<double>(steps_.begin(), steps_.end()));
  }

  bool takes_batches() const override { return std::is_same_v<Part, float>; }
  std::unique_ptr<Smoother<Batch>> batched() const override {
    if constexpr (std::is_same_v<Part, float>)
      return std::make_unique<Polynomial<Batch>>(name_, clone(W_.exec(), W_), steps_);
    return nullptr;
  }

  FirstStep<T> first_step(Span<T> x) const override { return {W_.view(), steps_[0], x}; }

  void smooth(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, Sweep sweep) const override {
    const FirstPointStep<T> from_zero{first_step(iterate.x), b};
    if (sweep == Sweep::first) for_each_element(A.exec(), from_zero.work(), from_zero);
    take_steps(A, b, iterate, sweep == Sweep::first || sweep == Sweep::rest_of_first ? 1 : 0, steps_.size());
  }

  bool smooth_and_finish(const DistOperator& A, Span<const T> b, Iterate<T>& iterate,
                         const Finish& finish) const override {
    constexpr bool widens = std::is_same_v<T, float>;
    if (finish.dot == nullptr && !widens) return Smoother<T>::smooth_and_finish(A, b, iterate, finish);
    take_steps(A, b, iterate, 0, steps_.size() - 1);
    std::swap(iterate.x, iterate.spare);
    const PointStep<T> last{W_.view(), b, iterate.spare, steps_.back(), iterate.x};
    if (finish.dot != nullptr) {
      multiply(A, iterate.spare, StepAndDot<T>{last}, iterate.take_ghosts(), finish.dot);
    } else if constexpr (widens) {
      multiply(A, iterate.spare, WideningStep{last, finish.wide, finish.factor}, iterate.take_ghosts());
    }
    return true;
  }

 private:
  void take_steps(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, std::size_t first,
                  std::size_t last) const {
    for (std::size_t k = first; k < last; ++k) {
      multiply(A, iterate.x, PointStep<T>{W_.view(), b, iterate.x, steps_[k], iterate.spare},
               iterate.take_ghosts());
      std::swap(iterate.x, iterate.spare);
    }
  }

  std::string name_;
  Buffer<Weight<Part>> W_;
  std::vector<Part> steps_;
};

}  // namespace

template <class T>
std::unique_ptr<Smoother<T>> make_polynomial_smoother(const DistMatrix& A, const DistOperator& packed,
                                                      const SmootherOptions& options) {
  const bool automatic = options.weight == 0;
  const WeightRule damped = options.symmetric_matrix ? WeightRule::damped : WeightRule::damped_unsymmetric;
  std::string name = "l1-jacobi";
  Buffer<Weight<T>> W;
  std::vector<double> sweep{automatic ? 1 : options.weight};
  if (options.method == Smoothing::chebyshev && options.symmetric_matrix) {
    name = "chebyshev";
    W = row_weights<T>(A, packed.local, WeightRule::l1);
    sweep = chebyshev_steps(options.chebyshev_degree,
                            smaller(largest_eigenvalue<T>(A, packed, W.view()), 1.0), spectrum_bottom);
  } else if (options.method == Smoothing::chebyshev) {
    // The eigenvalues may fill a disc, and the Chebyshev polynomial of a disc has all roots at its centre.
    name = "chebyshev";
    W = row_weights<T>(A, packed.local, damped);
    sweep.assign(options.chebyshev_degree, 1);
  } else if (options.method == Smoothing::jacobi) {
    name = "jacobi";
    W = row_weights<T>(A, packed.local, WeightRule::diagonal);
    if (automatic) sweep = {1.7 / largest_eigenvalue<T>(A, packed, W.view())};
  } else {
    W = row_weights<T>(A, packed.local, automatic ? damped : WeightRule::l1, options.damping);
  }
  std::vector<T> steps;
  for (int n = 0; n < options.sweeps; ++n) steps.insert(steps.end(), sweep.begin(), sweep.end());
  return std::make_unique<Polynomial<T>>(std::move(name), std::move(W), std::move(steps));
}
template std::unique_ptr<Smoother<float>> make_polynomial_smoother(const DistMatrix&, const DistOperator&,
                                                                   const SmootherOptions&);
template std::unique_ptr<Smoother<double>> make_polynomial_smoother(const DistMatrix&, const DistOperator&,
                                                                    const SmootherOptions&);

}  // namespace cairn
