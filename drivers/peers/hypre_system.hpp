// A, b and x as hypre's objects.
#pragma once

#include <HYPRE_parcsr_mv.h>

#include <span>
#include <type_traits>

#include "drivers/peers/hypre_session.hpp"

namespace cairn {

template <class Handle>
using HypreOwner = std::unique_ptr<std::remove_pointer_t<Handle>, HYPRE_Int (*)(Handle)>;

// They lie on the testbed's device, inside a session of their own.
struct HypreSystem {
  // Collective. Throws Error if the matrix is too large for hypre's integers.
  HypreSystem(const Testbed& testbed, const LinearSystem& system);
  void download_x(std::span<double> to) const;

  HypreSession session;
  HypreOwner<HYPRE_ParCSRMatrix> A;
  HypreOwner<HYPRE_ParVector> b;
  HypreOwner<HYPRE_ParVector> x;
};

}  // namespace cairn
