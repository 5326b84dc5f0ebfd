#include "amg/solver/engine.hpp"

#include <algorithm>
#include <array>

namespace cairn {

// The multigrid refers to the map, so it goes first.
void Engine::clear() {
  multigrid_.reset();
  map_.reset();
  room_ = {};
  callers_vectors_ = {};
}

void Engine::setup(const Config& config, const MatrixSource& source, const Exec& vectors_on, bool reuse) {
  Reusable earlier = reuse && ready() ? std::move(multigrid_->kept) : Reusable();
  if (earlier.links.empty()) memory_.forget();
  std::optional<Order> order = earlier.links.empty() ? std::nullopt : std::optional(map_->order());
  const auto attempt = [&] {
    // Whichever rank fails, and wherever, the next attempt reuses nothing.
    Reusable reused = std::exchange(earlier, {});
    const std::optional<Order> earlier_order = std::exchange(order, {});
    DistMatrix A = source(memory_.finest_place(config));
    const auto phase = context_.ledger.open(Phase::setup);
    map_.emplace(std::move(A), config, declared, earlier_order);
    if (!map_->kept_order()) reused = {};
    hold_vectors(vectors_on);
    multigrid_.emplace(context_, *map_, config, memory_.resources(), std::move(reused));
  };
  clear();
  context_.ledger.reset();
  context_.exec(Place::device).arrange_idle(config.keep_pool);
  try {
    while (!memory_.fits(config, attempt)) {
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
  const Exec& exec = map_->matrix().exec();
  const bool theirs = &vectors_on == &exec;
  room_ = {};
  callers_vectors_ = Buffer<double>::borrow(exec, {nullptr, theirs ? 2 * Offset{rows()} : 0});
  if (!theirs) room_.b = {exec, rows()};
  if (!theirs || length_of_x(*map_) > rows()) room_.x = {exec, length_of_x(*map_)};
}

std::vector<std::string> Engine::notes() const {
  std::vector<std::string> notes = map_->notes();
  notes.insert(notes.end(), multigrid_->plan().notes.begin(), multigrid_->plan().notes.end());
  return notes;
}

std::vector<SolveResult> Engine::solve(const Config& config, std::span<const Column> columns, bool guess) {
  std::vector<SolveResult> results(columns.size());
  try {
    solve_in_batches(config, columns, guess, results);
  } catch (...) {
    // A rebuild may have failed on some ranks only.
    if (context_.comm.any(!ready())) clear();
    throw;
  }
  return results;
}

// From the first batch that runs out of memory on, the systems are solved one by one.
void Engine::solve_in_batches(const Config& config, std::span<const Column> columns, bool guess,
                              std::span<SolveResult> results) {
  bool batches_fit = true;
  for (std::size_t done = 0; done < columns.size();) {
    const std::span<const Column> rest = columns.subspan(done);
    const std::size_t count = smaller<std::size_t>(rest.size(), batch_width);
    BatchKrylov* batch = count > 1 && batches_fit ? multigrid_->batch_method(config) : nullptr;
    if (batch == nullptr) {
      solve_alone(config, rest[0], guess, results[done++]);
      continue;
    }
    const std::span<SolveResult> own = results.subspan(done, count);
    batches_fit =
        fits_in_memory(context_.comm, [&] { solve_once(config, rest.first(count), guess, batch, own); });
    if (batches_fit) {
      done += count;
      continue;
    }
    std::ranges::fill(own, SolveResult());
    multigrid_->drop_batch_method();
    if (context_.comm.any(!ready())) multigrid_->drop_hierarchy();  // A rebuild has failed on some ranks.
  }
}

void Engine::solve_alone(const Config& config, const Column& column, bool guess, SolveResult& result) {
  const Config built = multigrid_->asked();
  const Lessons lessons = multigrid_->kept.lessons;
  if (!ready()) multigrid_.reset();
  const auto attempt = [&] {
    if (!multigrid_) {
      map_->move_to(memory_.finest_place(built));
      hold_vectors(column.b.exec);
      multigrid_.emplace(context_, *map_, built, memory_.resources(), Reusable{.lessons = lessons});
      result.notes = {memory_.resources().host_levels > 0
                          ? "moved levels to the host, because the solve did not fit in device memory"
                          : "built the hierarchy anew, because the solve did not fit in memory"};
    }
    solve_once(config, {&column, 1}, guess, nullptr, {&result, 1});
  };
  while (!memory_.fits(built, attempt)) multigrid_.reset();
}

// The jobs of a batch share its time equally.
void Engine::solve_once(const Config& config, std::span<const Column> columns, bool guess, BatchKrylov* batch,
                        std::span<SolveResult> results) {
  const auto transfer = context_.ledger.open(Phase::transfer);
  const auto stage = context_.ledger.open(Stage::copies);
  const double start = context_.now();
  std::vector<VectorRoom> more_room(columns.size());
  std::deque<SolveJob> jobs;
  for (const std::size_t n : below(columns.size()))
    jobs.emplace_back(context_, *map_, columns[n], guess, n == 0 ? room_ : more_room[n], results[n]);
  const double solve_start = context_.now();
  {
    const auto phase = context_.ledger.open(Phase::solve);
    for (SolveJob& job : jobs) job.begin(*multigrid_, config);
    if (batch != nullptr) SolveJob::iterate_in_batch(jobs, *batch);
    for (SolveJob& job : jobs) job.finish(*multigrid_, config);
  }
  const double solve_seconds = context_.now() - solve_start;
  for (const SolveJob& job : jobs) job.hand_back();
  std::array seconds{solve_seconds, context_.now() - start - solve_seconds};
  context_.comm.reduce(std::span<double>(seconds), MPI_MAX);
  for (SolveResult& result : results) {
    result.seconds = seconds[0] / static_cast<double>(results.size());
    result.transfer_seconds = seconds[1] / static_cast<double>(results.size());
  }
}

void Engine::apply(Located<const double> r, Located<double> z) {
  const auto phase = context_.ledger.open(Phase::solve);
  const Span<const double> given_r = map_->take(r, rows(), room_.b, true);
  const Span<double> given_z = map_->take(z, rows(), room_.x, false);
  if (map_->order().changes()) {
    const DistMatrix& A = map_->matrix();
    Buffer<double> own_r(A.exec(), A.rows());
    Buffer<double> own_z(A.exec(), A.rows());
    map_->order().forward(given_r, own_r.span());
    precondition(own_r.view(), own_z.span());
    map_->order().backward(own_z.view(), given_z);
  } else {
    precondition(given_r, given_z);
  }
  map_->hand_back(given_z, z);
}

// z = Q C M R Q r, where Q takes out a declared null space.
void Engine::precondition(Span<const double> r, Span<double> z) {
  const DistMatrix& A = map_->matrix();
  const Conditioning& conditioning = map_->conditioning();
  const NullSpace& null_space = map_->null_space();
  const Plan& plan = multigrid_->plan();
  Preconditioner& M = multigrid_->preconditioner();
  Buffer<double> projected;
  Buffer<double> scaled;
  if (null_space.declared()) {
    projected = {A.exec(), A.rows()};
    copy(A.exec(), r, projected.span());
    null_space.remove(projected.span());
    r = projected.view();
  }
  if (conditioning.scales_rows()) {
    scaled = {A.exec(), A.rows()};
    conditioning.scale_rows(r, 1, scaled.span());
    r = scaled.view();
  }
  const bool identity = plan.config.preconditioner == Preconditioning::none;
  const double factor = identity ? plan.properties.sign : plan.properties.scale;
  if (plan.fp64() || plan.config.apply_precision == Precision::fp64) {
    M.apply_in_fp64(r, z, factor);
  } else {
    M.prepare();
    M.apply(r, std::nullopt, z, factor);
  }
  if (conditioning.scales_columns()) conditioning.scale_columns(z);
  if (null_space.declared()) null_space.remove(z);
}

}  // namespace cairn
