// Engine: building the hierarchy.
#include "amg/solver/engine.hpp"
#include "amg/solver/policy/placement.hpp"

namespace cairn {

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
                          config_.placement.empty() && plan_.resources.host_levels < config_.max_levels;
    if (error.fault() != Fault::out_of_memory || !(may_move || plan_.keeps_recipes())) throw;
  }
  drop_hierarchy();
  if (!plan_.keeps_recipes())
    plan_.resources.host_levels =
        plan_.resources.host_levels < 3 ? plan_.resources.host_levels + 1 : config_.max_levels;
  plan_.resources.short_of_memory = true;
  return false;
}

void Engine::setup(const Config& config, const MatrixSource& source, const Exec& vectors_on, bool reuse) {
  Links links = reuse ? links_ : Links();
  if (links.empty()) plan_.resources = {context_.device != nullptr};
  config_ = config;
  config_.reusable = config.reusable || reuse;
  plan_.config = config_;
  const auto attempt = [&] {
    A_ = source(context_.exec(place_for(plan_, 0, 0)));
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

void Engine::build(Links links, bool same_pattern) {
  const auto phase = context_.ledger.open(Phase::setup);
  DistMatrix A = *A_;
  const bool was_fp64 = links.empty() || links[0]->fp64;
  Buffer<double> norms(A.exec(), A.rows());
  plan_ = make_plan(config_, survey(A, norms.span()), plan_.resources);

  Buffer<double> row_factors;
  if (!properties().one_sign) {
    SignedAlike alike = with_one_sign(A, properties().sign);
    A = std::move(alike.A);
    row_factors = std::move(alike.factors);
    plan_.notes.emplace_back(
        "the hierarchy is built with some rows negated, because the diagonal has both signs");
  }

  std::optional<Hierarchy> hierarchy;
  if (!links.empty() && was_fp64 == plan_.fp64())
    hierarchy = reuse_hierarchy(context_, plan_, A, norms.view(), links, same_pattern);
  links.clear();
  reused_ = hierarchy.has_value();
  if (!reused_) hierarchy = build_hierarchy(context_, plan_, A, std::move(norms), geometry);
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
