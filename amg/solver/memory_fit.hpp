// Finds a way for work to fit in memory, by trying ever leaner plans.
#pragma once

#include "amg/solver/context.hpp"
#include "amg/solver/policy/plan.hpp"

namespace cairn {

// Collective. Runs `work`, and returns false if memory runs out on any rank.
bool fits_in_memory(const Comm& comm, const std::function<void()>& work);

class MemoryFit {
 public:
  explicit MemoryFit(Context& context) : context_(context) { forget(); }

  // Assumes again that everything fits.
  void forget() { resources_ = {context_.device != nullptr}; }
  const Resources& resources() const { return resources_; }
  const Exec& finest_place(const Config& config) const;

  // Collective. Runs `work`. If memory runs out and a leaner plan exists, it returns false for the caller to
  // free what it holds and try again. The first leaner plan does without what updates record. Each later one
  // has one more of the finest levels on the host, which helps only if it was the device that ran out.
  bool fits(const Config& config, const std::function<void()>& work);

 private:
  Context& context_;
  Resources resources_;
};

}  // namespace cairn
