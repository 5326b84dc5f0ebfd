// AMG on its own: x += M (b - A x).
#include "amg/solver/krylov.hpp"

namespace cairn {
namespace {

class Stationary final : public Krylov {
 public:
  explicit Stationary(Preconditioner& M)
      : M_(M), r_(M.matrix().exec(), M.matrix().rows()), z_(M.matrix().exec(), M.matrix().rows()) {}

  Residual load(System& system, bool /*afresh*/) override { return system.residual(r_.span()); }

  Stop run(System& system, Monitor& monitor) override {
    Stop stop = Stop::none;
    while (stop == Stop::none) {
      M_.apply(r_.view(), monitor.norm(), z_.span());
      system.vectors().combine(system.x(), 1, {system.step()}, {z_.view()});
      stop = monitor.count(system.residual(r_.span()).own_norm);
    }
    return stop;
  }

 private:
  Preconditioner& M_;
  Buffer<double> r_;
  Buffer<double> z_;
};

}  // namespace

std::unique_ptr<Krylov> make_stationary(Preconditioner& M) {
  M.prepare();
  return std::make_unique<Stationary>(M);
}

}  // namespace cairn
