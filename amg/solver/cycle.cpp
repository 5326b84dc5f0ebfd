#include "amg/solver/cycle.hpp"

#include <algorithm>

#include "amg/solver/level_report.hpp"
#include "amg/solver/policy/correction.hpp"
#include "linalg/dist/dist_spmv.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

const char* format_of(const Operator& A) { return A.blocks ? "blocks" : (A.sliced ? "sliced" : "csr"); }

// An epilogue of the restriction.
template <class T>
struct StoreAndStep {
  static constexpr Offset bytes = 2 * sizeof(T) + sizeof(Weight<PartOf<T>>);
  Span<T> b;
  FirstStep<T> step;

  CAIRN_HD PartOf<T> load(Index i) const { return step.factor(i); }
  CAIRN_HD void operator()(Index i, PartOf<T> factor, T product) const {
    b[i] = product;
    step.take(i, factor, product);
  }
};

}  // namespace

template <class T>
Cycle<T>::Cycle(Context& context, const Plan& plan, Hierarchy hierarchy)
    : context_(context),
      shape_(plan.config.cycle),
      one_sweep_only_(plan.config.preconditioner != Preconditioning::amg),
      levels_(hierarchy.matrices.size()),
      statistics_(describe_levels(hierarchy, plan.config.row_ranges)) {
  for (int depth = static_cast<int>(hierarchy.links.size()); depth >= 0; --depth) {
    const auto account = context.ledger.open_level(depth);
    const Level& level = levels_[depth] = make_level(plan, hierarchy, depth);
    hierarchy.matrices.pop_back();
    if (level.direct) statistics_[depth].format = "dense";
    if (!level.smoother) continue;
    statistics_[depth].format = format_of(level.A->local);
    statistics_[depth].smoother = level.smoother->name();
  }
  statistics_ = merge_levels(context.comm, plan.config, std::move(statistics_));
  for (const int depth : below(static_cast<int>(levels_.size())))
    levels_[depth].weight = correction_weight(plan, statistics_, depth);
  make_vectors();
  plan_tail();
  if (direct() != nullptr) {
    const auto account = context.ledger.open_level(static_cast<int>(levels_.size()) - 1);
    const auto stage = context.ledger.open(Stage::coarsest);
    direct()->invert();
  }
}

template <class T>
template <class Narrow>
Cycle<T>::Cycle(const Cycle<Narrow>& narrow)
    : context_(narrow.context_),
      shape_(narrow.shape_),
      one_sweep_only_(narrow.one_sweep_only_),
      statistics_(narrow.statistics_) {
  for (const auto& level : narrow.levels_) {
    Level& copy = levels_.emplace_back(Level{level.A, level.link, nullptr, level.direct, level.weight});
    if constexpr (is_batch<T>) {
      if (level.smoother) copy.smoother = level.smoother->batched();
      if (const auto& border = level.A->local.border) border->template partials<T>();
      if (level.link && level.link->P.local.border) level.link->P.local.border->template partials<T>();
    } else {
      if (level.smoother) copy.smoother = level.smoother->widened();
    }
  }
  make_vectors();
  plan_tail();
}

template <class T>
typename Cycle<T>::Level Cycle<T>::make_level(const Plan& plan, const Hierarchy& hierarchy, int depth) {
  const DistMatrix& A = hierarchy.matrices[depth];
  const Links& links = hierarchy.links;
  const bool last = depth == std::ssize(links);
  LevelHints none;
  LevelHints& hints = last ? none : links[depth]->hints;
  const std::shared_ptr<DistOperator> packed =
      depth < std::ssize(hierarchy.packed) ? hierarchy.packed[depth] : pack_level(plan, A, depth, hints);
  Level level{packed, last ? nullptr : links[depth]};
  if (!A.comm().is_member()) return level;

  if (last && A.partition().total() <= plan.config.coarsest_size && !one_sweep_only_) {
    const auto stage = context_.ledger.open(Stage::coarsest);
    level.direct = std::make_shared<CoarseSolver>(A, plan.properties.scale);
  } else {
    level.smoother = make_smoother<T>(A, *packed, smoother_for(plan, depth), hints);
  }
  if (packed->local.sliced) packed->local.sliced->shapes = {};
  if (!last) level.link->P.halo->sharers();
  return level;
}

template <class T>
bool Cycle<T>::takes_batches() const {
  return std::ranges::all_of(levels_, [](const Level& level) {
    return level.A->local.divisible() && (!level.link || level.link->P.local.divisible()) &&
           (!level.smoother || level.smoother->takes_batches());
  });
}

template <class T>
void Cycle<T>::make_vectors() {
  for (const std::size_t depth : below(levels_.size())) {
    Level& level = levels_[depth];
    const Exec& exec = level.A->exec();
    const Index linked = depth > 0 ? levels_[depth - 1].link->P.columns() : 0;
    const Index length = std::max({level.A->columns(), linked, level.direct ? level.direct->length() : 0});
    level.b = {exec, linked};
    level.x = {exec, length};
    level.spare = {exec, length};
    if (level.link && &levels_[depth + 1].A->exec() != &exec)
      level.crossing = {exec, level.link->P.columns()};
    const Level* above = depth > 0 ? &levels_[depth - 1] : nullptr;
    if (above && &above->A->exec() == &exec && above->link->R.divisible() && !first_step(level).x.empty())
      level.first = Sweep::rest_of_first;
  }
}

template <class T>
int Cycle<T>::first_recordable() const {
  const auto exchanges_recordably = [](const Halo& halo) {
    return is_batch<T> ? halo.neighbours() == 0 : halo.recordable();
  };
  const auto multiplies_recordably = [&](const DistOperator& A) {
    return A.local.recordable() && exchanges_recordably(*A.halo);
  };
  const auto recordable = [&](const Level& level) {
    return !level.A->exec().on_host() && multiplies_recordably(*level.A) &&
           (!level.link || multiplies_recordably(level.link->P)) &&
           (!level.direct || exchanges_recordably(level.direct->halo())) &&
           (!level.smoother || level.smoother->recordable());
  };
  int depth = static_cast<int>(levels_.size());
  while (depth > 0 && !context_.ledger.timing() && recordable(levels_[depth - 1])) --depth;
  return depth;
}

template <class T>
void Cycle<T>::plan_tail() {
  const int depth = larger(first_recordable(), 1);
  if (depth + 1 >= std::ssize(levels_)) return;
  tail_depth_ = depth;
  // A device that is still packing hides this. But a cycle among peers is likely to go into a larger graph.
  if (context_.comm.size() == 1 || !recordable()) record_tail();
}

template <class T>
void Cycle<T>::record_tail() {
  const auto phase = context_.ledger.open(Phase::solve);
  tail_ = levels_[tail_depth_].A->exec().record([this] { tail_result_ = visit_coarse(tail_depth_, shape_); });
}

template <class T>
typename Cycle<T>::Result Cycle<T>::run(Span<const T> r, Sweep first, const Finish& finish) {
  Iterate<T> iterate{levels_[0].x.span(), levels_[0].spare.span()};
  const bool finished = visit(0, shape_, r, iterate, first, finish);
  return {iterate.x, finished};
}

template <class T>
bool Cycle<T>::visit(int depth, CycleShape shape, Span<const T> b, Iterate<T>& iterate, Sweep first,
                     const Finish& finish) {
  Level& level = levels_[depth];
  const auto account = context_.ledger.open_level(depth);
  if (level.direct) {
    const auto stage = context_.ledger.open(Stage::coarsest);
    level.direct->solve(b, iterate.x);
    return false;
  }
  if (!level.smoother) return false;
  {
    const auto stage = context_.ledger.open(Stage::relaxation);
    level.smoother->smooth(*level.A, b, iterate, first);
  }
  if (one_sweep_only_) return false;
  if (level.link) correct(depth, shape, b, iterate);

  const auto stage = context_.ledger.open(Stage::relaxation);
  if (!finish.empty()) return level.smoother->smooth_and_finish(*level.A, b, iterate, finish);
  level.smoother->smooth(*level.A, b, iterate, Sweep::after_correction);
  iterate.ghosts = Ghosts::stale;
  return false;
}

template <class T>
void Cycle<T>::correct(int depth, CycleShape shape, Span<const T> b, Iterate<T>& iterate) {
  Ledger& ledger = context_.ledger;
  Level& level = levels_[depth];
  Level& next = levels_[depth + 1];
  const Link& link = *level.link;
  const bool crosses = &next.A->exec() != &level.A->exec();
  {
    const auto stage = ledger.open(Stage::matvec);
    multiply(*level.A, iterate.x, AddProduct<T>{b, -1, iterate.spare});
  }
  Span<T> coarse = crosses ? level.crossing.span() : next.b.span();
  {
    const auto stage = ledger.open(Stage::restriction);
    if (link.R.divisible()) {
      const FirstStep<T> step = next.first == Sweep::rest_of_first ? first_step(next) : FirstStep<T>();
      restrict_to(link.R, *link.P.halo, iterate.spare, coarse, StoreAndStep<T>{coarse, step});
    } else {
      multiply(link.R, below(link.R.shape.rows), Span<const T>(iterate.spare), Store<T>{coarse});
      link.P.halo->accumulate(coarse);
    }
  }
  const auto cross = [&](const Level& from, Span<T> source, const Level& to, Span<T> target) {
    const auto account = ledger.open_level(depth + 1);
    const auto stage = ledger.open(Stage::copies);
    copy(from.A->exec(), source.first(next.A->rows()), to.A->exec(), target);
  };
  if (crosses) cross(level, coarse, next, next.b.span());
  const Span<T> solution = solve_coarse(depth + 1, shape);
  if (crosses) cross(next, solution, level, coarse);

  const auto stage = ledger.open(Stage::prolongation);
  multiply(link.P, crosses ? coarse : solution,
           AddProduct<T>{iterate.x, static_cast<PartOf<T>>(level.weight), iterate.x});
  // The residual has left x's ghosts current, and P may have corrected them too.
  if (link.corrects_ghosts) iterate.ghosts = Ghosts::current;
}

template <class T>
Span<T> Cycle<T>::solve_coarse(int depth, CycleShape shape) {
  if (depth != tail_depth_ || shape != shape_ || levels_[depth].A->exec().recording())
    return visit_coarse(depth, shape);
  if (!tail_) record_tail();
  tail_();
  return tail_result_;
}

// A W-cycle visits the level twice. An F-cycle's second visit is a V-cycle.
template <class T>
Span<T> Cycle<T>::visit_coarse(int depth, CycleShape shape) {
  Level& level = levels_[depth];
  Iterate<T> iterate{level.x.span(), level.spare.span()};
  visit(depth, shape, level.b.view(), iterate, level.first);
  if (shape != CycleShape::v && !level.direct) {
    visit(depth, shape == CycleShape::w ? shape : CycleShape::v, level.b.view(), iterate,
          Sweep::before_correction);
  }
  return iterate.x;
}

template class Cycle<float>;
template class Cycle<double>;
template Cycle<double>::Cycle(const Cycle<float>&);
template Cycle<Batch>::Cycle(const Cycle<float>&);
template Cycle<Batch>::Result Cycle<Batch>::run(Span<const Batch>, Sweep, const Finish&);

}  // namespace cairn
