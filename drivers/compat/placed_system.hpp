// A benchmark's system, with A as near to the solver as it can be made.
#pragma once

#include <memory>

#include "drivers/problems/problems.hpp"

namespace cairn {
class Workplace;
}

namespace cairn::compat {

class PlacedSystem {
 public:
  // On the host.
  explicit PlacedSystem(LinearSystem system);
  // Collective. Generates A where a solver with these options will work, and b = 1 on the host.
  PlacedSystem(const Comm& world, const Options& options, const Grid& grid, const Stencil& stencil);

  // A view that a solver may borrow.
  Matrix matrix() const { return place_ ? placed_.matrix() : host_.A.matrix(/*borrow=*/true); }
  const Array<double>& b() const { return host_.b; }
  Global global_rows() const { return place_ ? placed_.share.global_rows : host_.A.global_rows; }
  // Of one that was made on the host.
  const LinearSystem& on_host() const { return host_; }

 private:
  LinearSystem host_;
  std::shared_ptr<const Workplace> place_;
  PlacedRows placed_;
};

}  // namespace cairn::compat
