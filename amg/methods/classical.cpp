#include "amg/methods/classical.hpp"

#include "amg/methods/slot_transfer.hpp"
#include "amg/methods/sparsified.hpp"
#include "coarsen/unknowns.hpp"
#include "relax/across_lines.hpp"

namespace cairn {
namespace {

Strength strength_of(const DistMatrix& A, const ClassicalSettings& settings, LevelHints& hints) {
  if (settings.line_contrast == 0) return strong_couplings(A, settings.strength);
  const auto stage = A.exec().ledger().open(Stage::strength);
  hints.links = strongest_links(A.exec(), A.local(), settings.line_contrast, true);
  return strong_couplings(A, settings.strength,
                          ratios_across_lines(A.exec(), A.local(), hints.links.view()).view());
}

// Empty when coarsening stalls. S and the splitting are freed before the Galerkin product.
std::optional<Prolongator> prolongator(const DistMatrix& A, const ClassicalSettings& settings,
                                       LevelHints& hints) {
  const Strength S = strength_of(A, settings, hints);
  const Splitting cf = coarsen(S, settings.coarsening, settings.aggressive);
  const Global kept = cf.partition.total();  // Global, so all ranks leave together.
  if (kept == 0 || kept == A.partition().total()) return std::nullopt;
  InterpolationOptions options = settings.interpolation;
  options.multipass_sweeps = settings.multipass_sweeps(1.0 * kept / A.partition().total());
  return interpolate(S, cf, options, settings.aggressive);
}

class Classical final : public Method {
 public:
  Classical(ClassicalPolicy policy, int block_size) : policy_(std::move(policy)), block_size_(block_size) {}

  const char* name() const override { return "classical"; }

  std::optional<Step> coarsen(const DistMatrix& A, const CoarseOwners& owners) override {
    const bool blocks = block_size_ > 1;
    if (blocks)
      unknowns_ = sizes_.empty() ? interleaved_unknowns(A, block_size_) : clone(A.exec(), unknowns_);
    sizes_.push_back({A.partition().total(), A.total_entries()});
    const ClassicalSettings settings = policy_(sizes_);
    LevelHints hints;
    std::optional<Prolongator> P = prolongator(blocks ? within_unknowns(A, unknowns_) : A, settings, hints);
    if (!P) return std::nullopt;
    const Partition coarse = owners(P->columns.partition);
    SlotTransfer transfer = with_transpose(A, std::move(*P), coarse);
    if (blocks) unknowns_ = coarse_unknowns(unknowns_, transfer);
    Step step{make_transfer(std::move(transfer)), std::move(hints)};
    if (settings.dropped_share > 0)
      step.transfer = sparsified(std::move(step.transfer), settings.dropped_share);
    return step;
  }

 private:
  ClassicalPolicy policy_;
  int block_size_;
  std::vector<LevelSize> sizes_;
  Unknowns unknowns_;
};

}  // namespace

std::unique_ptr<Method> make_classical(ClassicalPolicy policy, int block_size) {
  return std::make_unique<Classical>(std::move(policy), block_size);
}

}  // namespace cairn
