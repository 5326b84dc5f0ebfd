// Preconditioned conjugate gradients with two reductions an iteration: the new residual's norm comes
// from r.r, r.q and q.q, so the test for convergence needs no third.
//
// In fp32 only x is fp64. The residual then drifts from the true one, which replaces it each time it
// has fallen by several digits; the search direction is kept unless that would do harm. In fp64 the
// method is the flexible one.
#include <cmath>

#include "amg/solver/krylov.hpp"
#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

template <class T>
struct ResidualDots {
  enum { rz, qz };
  using Sum = Totals<double, 2>;
  Span<const T> r;
  Span<const T> z;
  Span<const T> q;  // May be empty.

  CAIRN_HD void operator()(Index i, Sum& dots) const {
    dots[rz] += static_cast<double>(r[i]) * z[i];
    if (!q.empty()) dots[qz] += static_cast<double>(q[i]) * z[i];
  }
};

// Also takes the last iteration's step in x, while p is at hand.
template <class T>
struct NextDirection {
  Span<const T> z;
  T beta;
  double step;
  Span<T> p;
  Span<double> x;

  CAIRN_HD void operator()(Index i) const {
    const T old = p[i];
    const T fresh = z[i];
    x[i] += step * old;
    p[i] = fresh + beta * old;
  }
};

template <class T, class U>
struct AddMultiple {
  Span<const T> from;
  U factor;
  Span<U> to;

  CAIRN_HD U load(Offset i) const { return to[i] + factor * from[i]; }
  CAIRN_HD void operator()(Offset i, U value) const { to[i] = value; }
};

template <class T>
struct ProductDots {
  enum { pq, rr, rq, qq };
  using Sum = Totals<double, 4>;
  static constexpr Offset bytes = 2 * sizeof(T);
  Span<const T> p;
  Span<const T> r;
  Span<const double> weights;
  Span<T> q;

  CAIRN_HD T load(Index i) const { return r[i]; }
  CAIRN_HD void operator()(Index i, T r_i, T product, Sum& dots) const {
    dots[pq] += static_cast<double>(p[i]) * product;
    q[i] = product;
    const double weighted_r = weights.empty() ? r_i : r_i * weights[i];
    const double weighted_q = weights.empty() ? product : product * weights[i];
    dots[rr] += weighted_r * weighted_r;
    dots[rq] += weighted_r * weighted_q;
    dots[qq] += weighted_q * weighted_q;
  }
};

template <class T>
class Pcg final : public Krylov {
  static constexpr bool fp32 = std::is_same_v<T, float>;

 public:
  // Takes r and its norm.
  using Precondition = std::function<typename Cycle<T>::Result(Span<const T>, double)>;

  Pcg(const DistOperator& A, Precondition M, double sign)
      : A_(A),
        M_(std::move(M)),
        sign_(sign),
        r_(A.exec(), A.rows()),
        p_(A.exec(), A.columns()),
        q_(A.exec(), fp32 ? 0 : A.rows()) {}

  Residual load(System& system, bool afresh) override {
    const Residual residual = system.residual(r_.span());
    const bool drifted = !afresh && residual.own_norm > 3 * estimate_;
    if (afresh) fall_ = 2e-5;
    if (drifted) fall_ = std::sqrt(fall_);
    if (afresh || drifted) rz_ = 0;
    return residual;
  }

  Stop run(System& system, Monitor& monitor) override {
    const Exec& exec = A_.exec();
    const Comm& comm = system.vectors().comm;
    const Comm::Steady steady(comm);
    const auto stage = exec.ledger().open(Stage::vectors);
    const Span<const double> weights = system.vectors().weights;
    const Index n = A_.rows();
    double step = 0;  // The multiple of p that x still lacks.
    double highest = monitor.norm();
    bool replaced = true;
    Stop stop = Stop::none;
    while (stop == Stop::none) {
      const auto [z, known] = M_(r_.view(), monitor.norm());
      const Span<const T> last_q = rz_ == 0 ? Span<const T>() : q_.view();
      auto dots = known ? Totals<double, 2>{{(*known)[0]}}
                        : for_each(exec, {n, 3 * r_.bytes()}, ResidualDots<T>{r_.view(), z, last_q});
      comm.reduce(std::span<double>(dots.value), MPI_SUM);
      const double rz = dots[ResidualDots<T>::rz];
      if (!(sign_ * rz > 0)) {
        stop = Stop::breakdown;
        break;
      }
      // If replacing the residual has set back the error's energy, the old direction would do harm.
      const double gain = rz_ == 0 ? 1 : rz / rz_;
      if (std::exchange(replaced, false) && gain > smaller(2 * gain_, 1.0)) rz_ = 0;
      gain_ = gain;
      if (rz_ == 0) {
        copy(exec, z.first(n), p_.span());
      } else {
        const double beta = (fp32 ? rz : -alpha_ * dots[ResidualDots<T>::qz]) / rz_;
        for_each(exec, {n, 3 * r_.bytes() + 16 * Offset{n}},
                 NextDirection<T>{z, static_cast<T>(beta), step, p_.span(), system.x()});
        step = 0;
      }
      rz_ = rz;

      const Span<T> q = fp32 ? z : q_.span();  // z is no longer needed, so q reuses its storage.
      auto products = multiply_and_dot(q, weights);
      comm.reduce(std::span<double>(products.value), MPI_SUM);
      if (!(sign_ * products[ProductDots<T>::pq] > 0)) {
        stop = Stop::breakdown;
        break;
      }
      alpha_ = rz / products[ProductDots<T>::pq];
      step = alpha_ * system.step();

      const double rr = products[ProductDots<T>::rr];
      const double next =
          rr - 2 * alpha_ * products[ProductDots<T>::rq] + alpha_ * alpha_ * products[ProductDots<T>::qq];
      const bool cancelled = next < 1e-13 * rr;
      estimate_ = std::sqrt(cancelled ? 1e-13 * rr : next);
      stop = monitor.count(estimate_, sign_ * alpha_ * rz);
      highest = larger(highest, estimate_);
      if (stop == Stop::none && (cancelled || (fp32 && estimate_ < fall_ * highest))) stop = Stop::refresh;
      if (stop == Stop::none)
        for_each_element(exec, {n, 3 * r_.bytes()}, AddMultiple<T, T>{q, static_cast<T>(-alpha_), r_.span()});
    }
    if (step != 0)
      for_each_element(exec, {n, r_.bytes() + 16 * Offset{n}},
                       AddMultiple<T, double>{p_.view(), step, system.x()});
    return stop;
  }

 private:
  Totals<double, 4> multiply_and_dot(Span<T> q, Span<const double> weights) {
    const auto stage = A_.exec().ledger().open(Stage::matvec);
    return multiply<fp32>(A_, p_.span(), ProductDots<T>{p_.view(), r_.view(), weights, q});
  }

  const DistOperator& A_;
  Precondition M_;
  double sign_;
  Buffer<T> r_;
  Buffer<T> p_;
  Buffer<T> q_;
  double rz_ = 0;    // Zero when there is no search direction.
  double gain_ = 1;  // The last r.z over the one before it.
  double alpha_ = 0;
  double estimate_ = 0;
  double fall_ = 0;  // Of the residual, after which fp32 asks for the true one.
};

}  // namespace

std::unique_ptr<Krylov> make_pcg(Preconditioner& M, double sign) {
  M.prepare();
  const auto z = std::make_shared<Buffer<double>>(M.matrix().exec(), M.matrix().rows());
  const auto precondition = [&M, z](Span<const double> r, double norm) {
    M.apply(r, norm, z->span());
    return Cycle<double>::Result{z->span()};
  };
  return std::make_unique<Pcg<double>>(M.matrix(), precondition, sign);
}

std::unique_ptr<Krylov> make_fp32_pcg(Cycle<float>& M, double sign) {
  const auto precondition = [&M](Span<const float> r, double /*norm*/) { return M.apply(r, true); };
  return std::make_unique<Pcg<float>>(M.matrix(), precondition, sign);
}

void apply_matrix(const DistOperator& A, Span<double> x, Span<double> y) {
  const auto stage = A.exec().ledger().open(Stage::matvec);
  multiply(A, x, Store<double>{y});
}

}  // namespace cairn
