#include "amg/solver/fp32_bicgstab.hpp"

#include <cmath>

#include "amg/solver/policy/tolerances.hpp"
#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// The square of a row's weight in the inner product.
CAIRN_HD double weight_of(Span<const double> weights, Index i) {
  return weights.empty() ? 1 : weights[i] * weights[i];
}

// v = A z, and the products of the shadow residual with v and r.
struct FirstProduct {
  enum { shadow_v, shadow_r };
  using Sum = Totals<double, 2>;
  static constexpr Offset bytes = 3 * sizeof(float);
  Span<const float> shadow;
  Span<const float> r;
  Span<const double> weights;
  Span<float> v;

  CAIRN_HD float load(Index i) const { return shadow[i]; }
  CAIRN_HD void operator()(Index i, float shadow_i, float product, Sum& dots) const {
    const double weighted = weight_of(weights, i) * shadow_i;
    v[i] = product;
    dots[shadow_v] += weighted * product;
    dots[shadow_r] += weighted * r[i];
  }
};

// t = A z, and its products with r, itself and the shadow residual.
struct SecondProduct {
  enum { t_r, t_t, shadow_t };
  using Sum = Totals<double, 3>;
  static constexpr Offset bytes = 3 * sizeof(float);
  Span<const float> shadow;
  Span<const float> r;
  Span<const double> weights;
  Span<float> t;

  CAIRN_HD float load(Index i) const { return r[i]; }
  CAIRN_HD void operator()(Index i, float r_i, float product, Sum& dots) const {
    const double weighted = weight_of(weights, i) * product;
    t[i] = product;
    dots[t_r] += weighted * r_i;
    dots[t_t] += weighted * product;
    dots[shadow_t] += weighted * shadow[i];
  }
};

// x += step z, and r -= length A z.
struct AdvanceIterate {
  Span<const float> z;
  Span<const float> image;
  double step;
  float length;
  Span<double> x;
  Span<float> r;

  CAIRN_HD float operator()(Index i) const {
    const double moved = x[i] + step * z[i];
    const float left = r[i] - length * image[i];
    x[i] = moved;
    return r[i] = left;
  }
};

// The same, and then p = r + beta (p - length v). Sums r.r.
struct AdvanceAndTurn {
  using Sum = Totals<double, 1>;
  AdvanceIterate advance;
  Span<const float> v;
  Span<const double> weights;
  float beta;
  Span<float> p;

  CAIRN_HD void operator()(Index i, Sum& squares) const {
    const float kept = beta * (p[i] - advance.length * v[i]);
    const float r = advance(i);
    p[i] = r + kept;
    squares[0] += weight_of(weights, i) * r * r;
  }
};

class Fp32BiCgStab final : public Krylov {
 public:
  explicit Fp32BiCgStab(Cycle<float>& M) : M_(M) {
    for (Buffer<float>* vector : {&r_, &shadow_, &p_, &v_, &t_})
      *vector = {M.matrix().exec(), M.matrix().rows()};
  }

  Residual load(System& system, bool /*afresh*/) override { return system.residual(r_.span()); }

  Stop run(System& system, Monitor& monitor) override {
    const Vectors& vectors = system.vectors();
    const Exec& exec = vectors.exec;
    const auto stage = exec.ledger().open(Stage::vectors);
    const Index n = vectors.rows;
    copy(exec, r_.view(), shadow_.span());
    copy(exec, r_.view(), p_.span());
    double highest = monitor.norm();
    const auto advance = [&](Span<const float> z, const Buffer<float>& image, double length) {
      return AdvanceIterate{z,          image.view(), length * system.step(), static_cast<float>(length),
                            system.x(), r_.span()};
    };

    // A breakdown after some progress is cured by starting again from the new residual.
    for (Stop broken = Stop::breakdown;; broken = Stop::refresh) {
      Span<float> z = M_.apply(p_.view()).z;
      const auto first =
          product(vectors, z, FirstProduct{shadow_.view(), r_.view(), vectors.weights, v_.span()});
      const double alpha = first[FirstProduct::shadow_r] / first[FirstProduct::shadow_v];
      if (!std::isnormal(static_cast<float>(alpha))) return broken;
      for_each(exec, {n, 8 * r_.bytes()}, advance(z, v_, alpha));

      z = M_.apply(r_.view()).z;
      const auto second =
          product(vectors, z, SecondProduct{shadow_.view(), r_.view(), vectors.weights, t_.span()});
      const double t_t = second[SecondProduct::t_t];
      const double omega = t_t > 0 ? second[SecondProduct::t_r] / t_t : 0;
      // The first half step has made r orthogonal to the shadow residual, so the new rho is -omega shadow.t.
      const auto beta = static_cast<float>(-second[SecondProduct::shadow_t] / first[FirstProduct::shadow_v]);
      const auto squares =
          for_each(exec, {n, 11 * r_.bytes()},
                   AdvanceAndTurn{advance(z, t_, omega), v_.view(), vectors.weights, beta, p_.span()});
      const double norm = std::sqrt(vectors.comm.sum(squares[0]));
      if (const Stop stop = monitor.count(norm); stop != Stop::none) return stop;
      highest = larger(highest, norm);
      if (!std::isnormal(beta) || omega == 0 || norm < fp32_bicgstab_fall * highest) return Stop::refresh;
    }
  }

 private:
  template <class Epilogue>
  SumOf<Epilogue> product(const Vectors& vectors, Span<float> z, const Epilogue& epilogue) const {
    const auto stage = vectors.exec.ledger().open(Stage::matvec);
    SumOf<Epilogue> dots = multiply<true>(M_.matrix(), z, epilogue);
    vectors.comm.reduce(std::span<double>(dots.value), MPI_SUM);
    return dots;
  }

  Cycle<float>& M_;
  Buffer<float> r_;
  Buffer<float> shadow_;
  Buffer<float> p_;
  Buffer<float> v_;
  Buffer<float> t_;
};

}  // namespace

std::unique_ptr<Krylov> make_fp32_bicgstab(Cycle<float>& M) { return std::make_unique<Fp32BiCgStab>(M); }

}  // namespace cairn
