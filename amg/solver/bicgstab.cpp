// Right-preconditioned BiCGStab (van der Vorst, 1992). An iteration applies two cycles.
#include <cmath>

#include "amg/solver/krylov.hpp"

namespace cairn {
namespace {

class BiCgStab final : public Krylov {
 public:
  explicit BiCgStab(Preconditioner& M) : M_(M), z_(M.matrix().exec(), M.matrix().columns()) {
    for (Buffer<double>* vector : {&r_, &shadow_, &p_, &v_, &t_})
      *vector = {M.matrix().exec(), M.matrix().rows()};
  }

  Residual load(System& system, bool /*afresh*/) override { return system.residual(r_.span()); }

  Stop run(System& system, Monitor& monitor) override {
    const Vectors& vectors = system.vectors();
    copy(vectors.exec, r_.view(), shadow_.span());
    copy(vectors.exec, r_.view(), p_.span());
    double rho = vectors.dots(r_.view(), {shadow_.view()})[0];
    const auto advance = [&](double length, const Buffer<double>& image) {
      vectors.combine(system.x(), 1, {length * system.step()}, {z_.view()});
      vectors.combine(r_.span(), 1, {-length}, {image.view()});
    };

    // A breakdown after some progress is cured by starting again from the new residual.
    for (Stop broken = Stop::breakdown;; broken = Stop::refresh) {
      precondition_and_multiply(p_, monitor.norm(), v_);
      const double alpha = rho / vectors.dots(v_.view(), {shadow_.view()})[0];
      if (!std::isnormal(alpha)) return broken;
      advance(alpha, v_);

      precondition_and_multiply(r_, monitor.norm(), t_);
      const std::vector<double> t_dots = vectors.dots(t_.view(), {r_.view(), t_.view()});
      const double omega = t_dots[1] > 0 ? t_dots[0] / t_dots[1] : 0;
      advance(omega, t_);

      const std::vector<double> r_dots = vectors.dots(r_.view(), {r_.view(), shadow_.view()});
      if (const Stop stop = monitor.count(std::sqrt(r_dots[0])); stop != Stop::none) return stop;
      const double beta = r_dots[1] / std::exchange(rho, r_dots[1]) * alpha / omega;
      if (!std::isnormal(beta)) return Stop::refresh;
      vectors.combine(p_.span(), beta, {1, -beta * omega}, {r_.view(), v_.view()});
    }
  }

 private:
  void precondition_and_multiply(const Buffer<double>& in, double size, Buffer<double>& out) {
    M_.apply(in.view(), size, z_.span());
    apply_matrix(M_.matrix(), z_.span(), out.span());
  }

  Preconditioner& M_;
  Buffer<double> z_;
  Buffer<double> r_;
  Buffer<double> shadow_;
  Buffer<double> p_;
  Buffer<double> v_;
  Buffer<double> t_;
};

}  // namespace

std::unique_ptr<Krylov> make_bicgstab(Preconditioner& M) {
  M.prepare();
  return std::make_unique<BiCgStab>(M);
}

}  // namespace cairn
