// The hierarchy for a mapped system, with the Krylov method over it. It knows how to build itself anew, and
// how to take new values. Every call that builds is collective.
#pragma once

#include "amg/solver/krylov.hpp"

namespace cairn {

// A method and the precision of its vectors.
struct Attempt {
  KrylovMethod method = KrylovMethod::automatic;
  bool fp32 = false;
  int restart = 0;
  bool operator==(const Attempt&) const = default;
};

// What has been learnt about a matrix. It holds for its updates too.
struct Lessons {
  bool needs_fp64 = false;
  bool needs_sturdy_hierarchy = false;
  bool weak_modes_harm = false;  // Keeping the coarsest matrix's weakest modes has failed.
};

// How fast a solve converged over a hierarchy when it was new.
struct Pace {
  double digits = 0;
  int iterations = 0;  // 0 if there has been no such solve.
};

// What an update keeps of a hierarchy.
struct Reusable {
  Links links;
  std::uint64_t pattern = 0;  // Of the matrix that the links last saw.
  std::uint64_t values = 0;   // The fingerprint of the matrix that they were made from.
  Lessons lessons;
  Pace pace;
};

class Multigrid {
 public:
  // The first two must outlive it. It keeps the interpolation of `earlier` if that fits.
  Multigrid(Context& context, SystemMap& map, const Config& config, const Resources& resources,
            Reusable earlier);
  // From nothing, under the lessons as they now are.
  void rebuild();

  const Plan& plan() const { return plan_; }
  const Config& asked() const { return asked_; }
  Preconditioner& preconditioner() { return *M_; }
  const std::vector<LevelStatistics>& levels() const { return M_->levels(); }
  bool ready() const { return M_ != nullptr; }
  bool reused() const { return reused_; }
  // Whether a new hierarchy might differ from this one.
  bool stale() const { return stale_; }
  // Whether the coarsest matrix is singular to working precision, beyond the known null space.
  bool seems_singular() const { return seems_singular_; }
  bool keeps_weak_modes() const { return keeps_weak_modes_; }

  Attempt first_attempt(const Config& config) const;
  Krylov& method_for(const Attempt& attempt);
  // The first attempt's method for several systems at once. Null if there is none, or it does not fit in
  // memory.
  BatchKrylov* batch_method(const Config& config);
  // These two are not collective.
  void drop_batch_method() { batch_method_.reset(); }
  void drop_hierarchy();

  Reusable kept;

 private:
  void build(Reusable earlier);
  bool build_once(Reusable earlier);
  bool settle_weak_modes(const FloatingSigns::Counts& signs);

  Context& context_;
  SystemMap& map_;
  Config asked_;
  Plan plan_;
  std::unique_ptr<Preconditioner> M_;
  std::unique_ptr<Krylov> method_;             // Refers to M_.
  std::unique_ptr<BatchKrylov> batch_method_;  // Likewise.
  Attempt attempt_;
  bool reused_ = false;
  bool stale_ = false;
  bool seems_singular_ = false;
  bool keeps_weak_modes_ = false;
};

}  // namespace cairn
