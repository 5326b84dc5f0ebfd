#include "drivers/peers/hypre_peer.hpp"

#include <_hypre_parcsr_ls.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "drivers/peers/hypre_system.hpp"

namespace cairn {
namespace {

using enum boomer::Aggressive;
using enum boomer::Coarsening;
using enum boomer::Interpolation;
using enum boomer::Smoother;

std::vector<BoomerSetting> good_settings(bool on_gpu) {
  if (on_gpu) {
    return {
        {"PMIS, multipass, ext+e, Jacobi", pmis, ext_e, jacobi, 0.85, multipass_by_products},
        {"PMIS, untruncated multipass, ext+e, Jacobi", pmis, ext_e, jacobi, 0.85, multipass_by_products, 0},
        {"PMIS, multipass, ext+i, Jacobi", pmis, ext_i, jacobi, 0.85, multipass_by_products},
        {"PMIS, two-stage ext+e, Jacobi", pmis, ext_e, jacobi, 0.85, two_stage_ext_e},
        {"PMIS, ext+e, Jacobi", pmis, ext_e, jacobi, 0.85},
        {"PMIS, ext+i, Jacobi", pmis, ext_i, jacobi, 0.85}};
  }
  return {{"HMIS, multipass, ext+i, Gauss-Seidel", hmis, ext_i, gauss_seidel, 1, multipass, 0},
          {"PMIS, multipass, ext+i, Gauss-Seidel", pmis, ext_i, gauss_seidel, 1, multipass, 0},
          {"HMIS, ext+i, Gauss-Seidel", hmis, ext_i, gauss_seidel},
          {"PMIS, ext+i, Gauss-Seidel", pmis, ext_i, gauss_seidel}};
}

HypreOwner<HYPRE_Solver> make_boomer(const BoomerSetting& setting, bool on_gpu) {
  HYPRE_Solver amg = nullptr;
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  HYPRE_BoomerAMGSetTol(amg, 0);
  HYPRE_BoomerAMGSetStrongThreshold(amg, 0.25);
  HYPRE_BoomerAMGSetMaxRowSum(amg, 1);
  HYPRE_BoomerAMGSetCoarsenType(amg, static_cast<HYPRE_Int>(setting.coarsening));
  HYPRE_BoomerAMGSetInterpType(amg, static_cast<HYPRE_Int>(setting.interpolation));
  HYPRE_BoomerAMGSetPMaxElmts(amg, setting.weights);
  if (setting.aggressive != none) {
    HYPRE_BoomerAMGSetAggNumLevels(amg, 1);
    HYPRE_BoomerAMGSetAggInterpType(amg, static_cast<HYPRE_Int>(setting.aggressive));
    HYPRE_BoomerAMGSetAggPMaxElmts(amg, setting.aggressive_weights);
    HYPRE_BoomerAMGSetAggP12MaxElmts(amg, setting.aggressive_weights);
  }
  HYPRE_BoomerAMGSetRelaxType(amg, static_cast<HYPRE_Int>(setting.smoother));
  if (setting.smoother == gauss_seidel) HYPRE_BoomerAMGSetCycleRelaxType(amg, 14, 2);
  HYPRE_BoomerAMGSetRelaxWt(amg, setting.weight);
  HYPRE_BoomerAMGSetKeepTranspose(amg, 1);
  if (on_gpu) HYPRE_BoomerAMGSetModuleRAP2(amg, 1);
  return {amg, HYPRE_BoomerAMGDestroy};
}

HypreOwner<HYPRE_Solver> make_pcg(const Comm& world, HYPRE_Solver amg, const StoppingRule& stop) {
  HYPRE_Solver pcg = nullptr;
  HYPRE_ParCSRPCGCreate(world.handle(), &pcg);
  HYPRE_ParCSRPCGSetTol(pcg, stop.tolerance);
  HYPRE_ParCSRPCGSetMaxIter(pcg, stop.max_iterations);
  HYPRE_ParCSRPCGSetTwoNorm(pcg, 1);
  HYPRE_ParCSRPCGSetPrecond(pcg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
  return {pcg, HYPRE_ParCSRPCGDestroy};
}

void add_complexities(HYPRE_Solver amg, RunReport& outcome) {
  const auto* data = reinterpret_cast<hypre_ParAMGData*>(amg);
  const std::span levels(data->A_array, data->num_levels);
  for (hypre_ParCSRMatrix* A : levels) {
    hypre_ParCSRMatrixSetDNumNonzeros(A);
    outcome.grid_complexity += 1.0 * A->global_num_rows / levels[0]->global_num_rows;
    outcome.operator_complexity += A->d_num_nonzeros / levels[0]->d_num_nonzeros;
  }
}

class HypreContender : public Contender {
 public:
  HypreContender(const ResidentSystem& system, std::vector<BoomerSetting> settings)
      : venue_(system.venue()), settings_(std::move(settings)), system_(venue_, system.host()) {}

  // hypre cannot destroy a solver that an exception left half built. The session frees its device memory.
  ~HypreContender() override {
    if (!interrupted_) return;
    std::ignore = pcg_.release();
    std::ignore = amg_.release();
  }

  std::vector<std::string> settings() const override {
    std::vector<std::string> names(settings_.size());
    std::ranges::transform(settings_, names.begin(), &BoomerSetting::name);
    return names;
  }

  void prepare(int setting, const StoppingRule& stop) override {
    pcg_.reset();
    amg_.reset();
    HYPRE_ClearAllErrors();
    amg_ = make_boomer(settings_.at(setting), venue_.on_gpu());
    pcg_ = make_pcg(venue_.world(), amg_.get(), stop);
    HYPRE_ParVectorSetConstantValues(system_.x.get(), 0);
    system_.session.wait();
    system_.session.reset_peak();
  }

  void setup() override { call(HYPRE_ParCSRPCGSetup); }
  void solve() override { call(HYPRE_ParCSRPCGSolve); }

  RunReport finish(std::span<double> x) override {
    RunReport outcome{.peak_bytes = venue_.world().max(system_.session.peak_bytes())};
    HYPRE_Int iterations = 0;
    HYPRE_ParCSRPCGGetNumIterations(pcg_.get(), &iterations);
    outcome.iterations = static_cast<int>(iterations);
    if (const HYPRE_Int flags = HYPRE_GetError(); flags != 0) {
      std::array<char, 1024> text{};
      HYPRE_DescribeError(flags, text.data());
      outcome.remark = text.data();
    }
    add_complexities(amg_.get(), outcome);
    system_.download_x(x);
    return outcome;
  }

 private:
  void call(HYPRE_PtrToParSolverFcn phase) {
    interrupted_ = true;
    phase(pcg_.get(), system_.A.get(), system_.b.get(), system_.x.get());
    system_.session.wait();
    interrupted_ = false;
  }

  const Venue& venue_;
  std::vector<BoomerSetting> settings_;
  HypreSystem system_;
  HypreOwner<HYPRE_Solver> amg_{nullptr, nullptr};
  HypreOwner<HYPRE_Solver> pcg_{nullptr, nullptr};
  bool interrupted_ = false;
};

std::unique_ptr<Contender> load(const ResidentSystem& system) {
  return load_hypre(system, good_settings(system.venue().on_gpu()));
}

}  // namespace

std::unique_ptr<Contender> load_hypre(const ResidentSystem& system, std::vector<BoomerSetting> settings) {
  return std::make_unique<HypreContender>(system, std::move(settings));
}

Peer hypre_peer() { return {"hypre", HYPRE_RELEASE_VERSION, hypre_obstacle, load}; }

}  // namespace cairn
