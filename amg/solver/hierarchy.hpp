// Setup: the coarse matrices and the links between them.
#pragma once

#include "amg/methods/method.hpp"
#include "amg/solver/context.hpp"
#include "amg/solver/policy/plan.hpp"

namespace cairn {

// From a level to the next. It lives where the finer level does, and outlasts updates.
struct Link : PackedTransfer {
  LevelHints hints;
  std::string method;
  bool fp64 = false;
  std::unique_ptr<Transfer> transfer;  // Null unless updates or reports need it.
};
using Links = std::vector<std::shared_ptr<Link>>;

// Coarse levels may be on fewer ranks. A rank's hierarchy ends with the first level of which it owns no row,
// and it takes no part in that level's collectives.
struct Hierarchy {
  std::vector<DistMatrix> matrices;
  Links links;
  std::vector<std::shared_ptr<DistOperator>> packed;  // The first matrices, as far as they have been packed.
};

// A level's matrix in the form that the cycle takes. It is collective only if the hints have nodes.
std::shared_ptr<DistOperator> pack_level(const Plan& plan, const DistMatrix& A, int depth,
                                         const LevelHints& hints);

// Collective. `norms` are A's row_norms.
Hierarchy build_hierarchy(Context& context, const Plan& plan, const DistMatrix& A, Buffer<double> norms,
                          const Geometry& geometry);

// The coarse matrices of a new A under earlier links. Empty if they do not fit it. `same_pattern`
// says that on every rank A has the pattern that the links last saw.
std::optional<Hierarchy> reuse_hierarchy(Context& context, const Plan& plan, const DistMatrix& A,
                                         Span<const double> norms, const Links& links, bool same_pattern);

}  // namespace cairn
