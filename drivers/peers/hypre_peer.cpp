#include "drivers/peers/hypre_peer.hpp"

#include <_hypre_parcsr_ls.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "drivers/peers/hypre_system.hpp"
#include "drivers/peers/symmetry.hpp"

namespace cairn {
namespace {

using enum boomer::Aggressive;
using enum boomer::Coarsening;
using enum boomer::Interpolation;
using enum boomer::Smoother;

constexpr bool can_filter = HYPRE_RELEASE_NUMBER >= 23200;

std::vector<BoomerSetting> for_model_problems(bool on_gpu) {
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

// With hypre's default limit on row sums, and no aggressive level.
BoomerSetting cautious(boomer::Interpolation interpolation, boomer::Smoother smoother, double weight,
                       double strength) {
  const bool on_cpu = smoother == gauss_seidel;
  const std::string smoothing = smoother == jacobi ? fmt::format("Jacobi {}", weight) : "l1-Jacobi";
  return {.name = fmt::format("{}, {}, {}, strength {}", on_cpu ? "HMIS" : "PMIS",
                              interpolation == ext_i ? "ext+i" : "ext+e", on_cpu ? "Gauss-Seidel" : smoothing,
                              strength),
          .coarsening = on_cpu ? hmis : pmis,
          .interpolation = interpolation,
          .smoother = smoother,
          .weight = weight,
          .strength = strength,
          .max_row_sum = 0.9};
}

std::vector<BoomerSetting> for_applications(bool on_gpu) {
  if (!on_gpu) return {cautious(ext_i, gauss_seidel, 1, 0.25), cautious(ext_i, gauss_seidel, 1, 0.7)};
  BoomerSetting aggressive = cautious(ext_i, jacobi, 0.85, 0.25);
  aggressive.name += ", multipass";
  aggressive.aggressive = multipass_by_products;
  return {aggressive, cautious(ext_i, jacobi, 0.85, 0.25), cautious(ext_e, jacobi, 0.85, 0.25),
          cautious(ext_e, jacobi, 0.7, 0.5), cautious(ext_i, l1_jacobi, 1, 0.7)};
}

std::vector<BoomerSetting> for_blocks(bool on_gpu) {
  std::vector<BoomerSetting> settings{cautious(ext_i, gauss_seidel, 1, 0.25),
                                      cautious(ext_i, gauss_seidel, 1, 0.5)};
  if (on_gpu) settings = {cautious(ext_i, jacobi, 0.7, 0.25), cautious(ext_i, l1_jacobi, 1, 0.25)};
  if (!can_filter) return settings;
  for (BoomerSetting filtered : std::vector(settings)) {
    filtered.name += ", filtered";
    filtered.filter = true;
    settings.push_back(filtered);
  }
  return settings;
}

HypreOwner<HYPRE_Solver> make_boomer(const BoomerSetting& setting, int block_size, bool on_gpu) {
  HYPRE_Solver amg = nullptr;
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  HYPRE_BoomerAMGSetTol(amg, 0);
  HYPRE_BoomerAMGSetStrongThreshold(amg, setting.strength);
  HYPRE_BoomerAMGSetMaxRowSum(amg, setting.max_row_sum);
  if (block_size > 1) HYPRE_BoomerAMGSetNumFunctions(amg, block_size);
#if HYPRE_RELEASE_NUMBER >= 23200
  if (setting.filter) HYPRE_BoomerAMGSetFilterFunctions(amg, 1);
#endif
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

HypreOwner<HYPRE_Solver> make_gmres(const Comm& world, HYPRE_Solver amg, const StoppingRule& stop) {
  HYPRE_Solver gmres = nullptr;
  HYPRE_ParCSRGMRESCreate(world.handle(), &gmres);
  HYPRE_ParCSRGMRESSetKDim(gmres, peer_restart);
  HYPRE_ParCSRGMRESSetTol(gmres, stop.tolerance);
  HYPRE_ParCSRGMRESSetMaxIter(gmres, stop.max_iterations);
  HYPRE_ParCSRGMRESSetPrecond(gmres, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
  return {gmres, HYPRE_ParCSRGMRESDestroy};
}

struct Krylov {
  const char* label;  // Ends the name of a setting.
  decltype(&make_pcg) make;
  HYPRE_PtrToParSolverFcn setup;
  HYPRE_PtrToParSolverFcn solve;
  HYPRE_Int (*iterations)(HYPRE_Solver, HYPRE_Int*);
};

constexpr Krylov with_pcg{"", make_pcg, HYPRE_ParCSRPCGSetup, HYPRE_ParCSRPCGSolve,
                          HYPRE_ParCSRPCGGetNumIterations};
constexpr Krylov with_gmres{", GMRES", make_gmres, HYPRE_ParCSRGMRESSetup, HYPRE_ParCSRGMRESSolve,
                            HYPRE_ParCSRGMRESGetNumIterations};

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
      : testbed_(system.testbed()),
        settings_(std::move(settings)),
        block_size_(system.host().hints.block_size),
        krylov_(is_symmetric(testbed_.world(), system.host().A) ? with_pcg : with_gmres),
        system_(testbed_, system.host()) {}

  // hypre cannot destroy a solver that an exception left half built. The session frees its device memory.
  ~HypreContender() override {
    if (!interrupted_) return;
    std::ignore = solver_.release();
    std::ignore = amg_.release();
  }

  std::vector<std::string> settings() const override {
    std::vector<std::string> names(settings_.size());
    std::ranges::transform(settings_, names.begin(),
                           [&](const BoomerSetting& each) { return each.name + krylov_.label; });
    return names;
  }

  void prepare(int setting, const StoppingRule& stop) override {
    solver_.reset();
    amg_.reset();
    HYPRE_ClearAllErrors();
    amg_ = make_boomer(settings_.at(setting), block_size_, testbed_.on_gpu());
    solver_ = krylov_.make(testbed_.world(), amg_.get(), stop);
    HYPRE_ParVectorSetConstantValues(system_.x.get(), 0);
    system_.session.wait();
    system_.session.reset_peak();
  }

  void setup() override { call(krylov_.setup); }
  void solve() override { call(krylov_.solve); }

  RunReport finish(std::span<double> x) override {
    RunReport outcome{.peak_bytes = testbed_.world().max(system_.session.peak_bytes())};
    HYPRE_Int iterations = 0;
    krylov_.iterations(solver_.get(), &iterations);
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
    phase(solver_.get(), system_.A.get(), system_.b.get(), system_.x.get());
    system_.session.wait();
    interrupted_ = false;
  }

  const Testbed& testbed_;
  std::vector<BoomerSetting> settings_;
  int block_size_;
  Krylov krylov_;
  HypreSystem system_;
  HypreOwner<HYPRE_Solver> amg_{nullptr, nullptr};
  HypreOwner<HYPRE_Solver> solver_{nullptr, nullptr};
  bool interrupted_ = false;
};

std::unique_ptr<Contender> load(const ResidentSystem& system) {
  const bool on_gpu = system.testbed().on_gpu();
  if (system.host().hints.block_size > 1) return load_hypre(system, for_blocks(on_gpu));
  std::vector<BoomerSetting> settings = for_model_problems(on_gpu);
  std::ranges::move(for_applications(on_gpu), std::back_inserter(settings));
  return load_hypre(system, std::move(settings));
}

}  // namespace

std::unique_ptr<Contender> load_hypre(const ResidentSystem& system, std::vector<BoomerSetting> settings) {
  return std::make_unique<HypreContender>(system, std::move(settings));
}

Peer hypre_peer() { return {"hypre", HYPRE_RELEASE_VERSION, hypre_obstacle, load}; }

}  // namespace cairn
