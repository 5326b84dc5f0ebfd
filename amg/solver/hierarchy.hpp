// Setup: the coarse matrices and the links between them.
#pragma once

#include "amg/dist/dist_operator.hpp"
#include "amg/solver/context.hpp"
#include "amg/solver/survey.hpp"

namespace cairn {

// A configuration with the automatic choices made that do not wait for the coarse levels.
struct Plan {
  Config config;
  Properties properties;
  int host_levels = 0;  // The finest levels that do not fit on the device.
  bool short_of_memory = false;

  bool fp64() const { return config.precision == Precision::fp64; }
  bool keeps_recipes() const { return config.reusable && !short_of_memory; }
  // For a matrix of this precision and these kernels.
  OperatorOptions operator_options(double scale) const;
  Place place(int depth, Global rows_a_rank) const;
};

// How many ranks a coarse level goes onto, when `owners` hold the level above it.
int owners_wanted(const Config& config, Global rows, int owners, bool on_host);

// From a level to the next. It lives where the finer level does.
struct Link {
  DistOperator P;
  Operator R;
  Offset entries = 0;  // Of this rank's rows of P.
  bool fp64 = false;
  std::optional<Transfer> transfer;  // Kept for updates.
};
using Links = std::vector<std::shared_ptr<Link>>;

struct Hierarchy {
  std::vector<DistMatrix> matrices;
  Links links;
};

// Collective. `norms` are A's row_norms.
Hierarchy build_hierarchy(Context& context, const Plan& plan, const DistMatrix& A, Buffer<double> norms);

// The coarse matrices of a new A under earlier links. Empty if they do not fit it. `same_pattern`
// says that on every rank A has the pattern that the links last saw.
std::optional<Hierarchy> reuse_hierarchy(Context& context, const Plan& plan, const DistMatrix& A,
                                         Span<const double> norms, const Links& links, bool same_pattern);

}  // namespace cairn
