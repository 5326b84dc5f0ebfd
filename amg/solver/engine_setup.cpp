// Engine: building the hierarchy.
#include <fmt/format.h>

#include "amg/solver/engine.hpp"

namespace cairn {
namespace {

// Beyond this spread of row sizes, products of fp32 values could leave fp32's range.
constexpr double widest_fp32_spread = 1e12;
// Below this, setup is brief, and a sparser hierarchy would only cost iterations.
constexpr Global fewest_rows_for_aggressive = 30000;
// With more entries a row, a multipass sweep costs a CPU more than the iterations that it saves.
constexpr Offset longest_rows_for_host_sweep = 16;

}  // namespace

// The method refers to the preconditioner, so it goes first.
void Engine::drop_hierarchy() {
  method_.reset();
  M_.reset();
  links_.clear();
}

void Engine::clear() {
  drop_hierarchy();
  A_.reset();
  b_ = {};
  x_ = {};
  callers_vectors_ = {};
}

// False if memory ran out and the plan now takes less: first it does without recipes, and then one
// more of the finest levels goes to the host each time.
bool Engine::fits(const std::function<void()>& work) {
  try {
    context_.comm.collectively(work);
    return true;
  } catch (const Error& error) {
    const bool may_move = context_.device && config_.device != DeviceChoice::gpu &&
                          config_.placement.empty() && plan_.host_levels < config_.max_levels;
    if (error.fault() != Fault::out_of_memory || !(may_move || plan_.keeps_recipes())) throw;
  }
  drop_hierarchy();
  if (!plan_.keeps_recipes())
    plan_.host_levels = plan_.host_levels < 3 ? plan_.host_levels + 1 : config_.max_levels;
  plan_.short_of_memory = true;
  return false;
}

void Engine::setup(const Config& config, const MatrixSource& source, const Exec& vectors_on, bool reuse) {
  Links links = reuse ? links_ : Links();
  if (links.empty()) plan_ = {};
  config_ = config;
  config_.reusable = config.reusable || reuse;
  plan_.config = config_;
  const auto attempt = [&] {
    A_ = source(context_.exec(plan_.place(0, 0)));
    hold_vectors(vectors_on);
    const bool changed = std::exchange(pattern_, A_->pattern()) != A_->pattern();
    build(std::move(links), reuse && !context_.comm.any(changed));
  };
  clear();
  context_.ledger.reset();
  context_.exec(Place::device).arrange_idle(config.keep_pool);
  try {
    while (!fits(attempt)) {
      clear();
      context_.exec(Place::device).trim();
    }
  } catch (...) {
    clear();
    throw;
  }
}

// b and x take their room from the start, so that a setup that fits is followed by a solve that does.
void Engine::hold_vectors(const Exec& vectors_on) {
  const Exec& exec = A_->exec();
  const bool theirs = &vectors_on == &exec;
  b_ = {};
  x_ = {};
  callers_vectors_ = Buffer<double>::borrow(exec, {nullptr, theirs ? 2 * Offset{rows()} : 0});
  if (!theirs) b_ = {exec, rows()};
  if (!theirs || A_->columns().size() > rows()) x_ = {exec, A_->columns().size()};
}

void Engine::make_plan(const Properties& properties) {
  plan_.properties = properties;
  Config& config = plan_.config = config_;
  notes_.clear();
  if (config.preconditioner != Preconditioning::amg) {
    config.max_levels = 1;
    config.smoother = {Smoothing::jacobi, 1};
    config.precision = Precision::fp64;
  }
  if (config.vendor_kernels) config.precision = Precision::fp64;
  if (config.precision == Precision::mixed && properties.spread > widest_fp32_spread) {
    config.precision = Precision::fp64;
    notes_.push_back(fmt::format("double precision, because the rows' sizes differ by a factor of {:.0e}",
                                 properties.spread));
  }
  config.interpolation.fp64 = plan_.fp64();
  if (int& sweeps = config.interpolation.multipass_sweeps; sweeps == automatic_as_on_gpu) {
    sweeps = automatic;
  } else if (sweeps == automatic && !context_.device) {
    const Offset entries = context_.comm.sum(A_->local().entries());
    if (entries > longest_rows_for_host_sweep * A_->partition().total()) sweeps = 0;
  }
  if (config.aggressive_levels == automatic) {
    const bool suits = properties.near_m_matrix && properties.symmetric && config.block_size == 1 &&
                       config.coarsening.method == Coarsening::pmis;
    if (!suits || A_->partition().total() < fewest_rows_for_aggressive) {
      config.aggressive_levels = 0;
    } else if (config.max_levels > 1) {
      notes_.emplace_back(
          "aggressive coarsening, because the matrix is large and close to a symmetric M-matrix");
    }
  }
  if (config.reusable && plan_.short_of_memory)
    notes_.emplace_back("updates find the coarse patterns anew, because there is no memory to keep them");
  if (plan_.host_levels > 0) {
    notes_.push_back(
        fmt::format("the levels down to level {} are on the host, because they do not fit in device memory",
                    plan_.host_levels - 1));
  }
}

void Engine::build(Links links, bool same_pattern) {
  const auto phase = context_.ledger.open(Phase::setup);
  DistMatrix A = *A_;
  if (A.partition().total() % config_.block_size != 0) {
    throw Error(Fault::bad_input, fmt::format("block-size {} does not divide the {} rows", config_.block_size,
                                              A.partition().total()));
  }
  const bool was_fp64 = links.empty() || links[0]->fp64;
  Buffer<double> norms(A.exec(), A.rows());
  make_plan(survey(A, norms.span()));

  Buffer<double> row_factors;
  if (!properties().one_sign) {
    SignedAlike alike = with_one_sign(A, properties().sign);
    A = std::move(alike.A);
    row_factors = std::move(alike.factors);
    notes_.emplace_back("the hierarchy is built with some rows negated, because the diagonal has both signs");
  }

  std::optional<Hierarchy> hierarchy;
  if (!links.empty() && was_fp64 == plan_.fp64())
    hierarchy = reuse_hierarchy(context_, plan_, A, norms.view(), links, same_pattern);
  links.clear();
  reused_ = hierarchy.has_value();
  if (!reused_) hierarchy = build_hierarchy(context_, plan_, A, std::move(norms));
  norms = {};
  links_ = hierarchy->links;
  M_ = std::make_unique<Preconditioner>(context_, plan_, *A_, std::move(*hierarchy), std::move(row_factors));
  method_for(first_attempt(config_));
}

void Engine::rebuild(std::vector<std::string>& notes, const std::string& reason) {
  notes.push_back(reason);
  drop_hierarchy();
  build({}, false);
}

}  // namespace cairn
