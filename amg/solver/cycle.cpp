#include "amg/solver/cycle.hpp"

#include <algorithm>

#include "linalg/dist/dist_spmv.hpp"
#include "linalg/dist/row_ranges.hpp"
#include "linalg/exec/launch.hpp"
#include "relax/block_smoother.hpp"

namespace cairn {

template <class T>
Cycle<T>::Cycle(Context& context, const Plan& plan, Hierarchy hierarchy, bool full_finest)
    : context_(context),
      shape_(plan.config.cycle),
      one_sweep_only_(plan.config.preconditioner != Preconditioning::amg) {
  describe(hierarchy, plan.config.row_ranges);
  for (int depth = static_cast<int>(hierarchy.links.size()); depth >= 0; --depth) {
    const auto account = context.ledger.open_level(depth);
    const Level& level = levels_.emplace_back(
        make_level(plan, hierarchy.matrices.back(), hierarchy.links, depth, full_finest));
    hierarchy.matrices.pop_back();
    statistics_[depth].format =
        level.direct ? "dense" : (context.comm.any(level.A.local.sliced.has_value()) ? "sliced" : "csr");
  }
  std::reverse(levels_.begin(), levels_.end());
  if (!context.ledger.timing()) record_silent_tail();
  if (!levels_.back().direct) return;
  const auto account = context.ledger.open_level(static_cast<int>(levels_.size()) - 1);
  const auto stage = context.ledger.open(Stage::coarsest);
  levels_.back().direct->invert();
}

template <class T>
void Cycle<T>::describe(const Hierarchy& hierarchy, bool with_ranges) {
  std::vector<Offset> counts;
  for (const std::size_t depth : below(hierarchy.matrices.size())) {
    counts.push_back(hierarchy.matrices[depth].local().entries());
    counts.push_back(depth < hierarchy.links.size() ? hierarchy.links[depth]->R.shape.entries : 0);
  }
  context_.comm.reduce(std::span(counts), MPI_SUM);
  for (const DistMatrix& A : hierarchy.matrices) {
    const std::size_t depth = statistics_.size();
    statistics_.push_back({A.partition().total(), counts[2 * depth], counts[2 * depth + 1],
                           A.partition().owners(), A.exec().on_host() ? "host" : "device"});
    if (!with_ranges) continue;
    statistics_.back().matrix_ranges = row_ranges(A);
    if (depth == hierarchy.links.size()) continue;
    if (const auto& transfer = hierarchy.links[depth]->transfer)
      statistics_.back().interpolation_ranges = transfer->ranges();
  }
}

template <class T>
typename Cycle<T>::Level Cycle<T>::make_level(const Plan& plan, const DistMatrix& A, const Links& links,
                                              int depth, bool full_finest) {
  const Exec& exec = A.exec();
  OperatorOptions options = plan.operator_options(plan.properties.scale);
  options.with_tails = full_finest && depth == 0;
  const bool last = depth == std::ssize(links);
  const NodeHints* nodes = last ? nullptr : links[depth]->hints.nodes.get();
  Level level{nodes != nullptr
                  ? pack_nodes(A, *nodes, options)
                  : DistOperator{make_operator(exec, A.share_local(), A.rows(), options), A.share_halo()}};
  if (!last) level.link = links[depth];
  if (last && A.partition().total() <= plan.config.coarsest_size && !one_sweep_only_) {
    const auto stage = context_.ledger.open(Stage::coarsest);
    level.direct = std::make_unique<CoarseSolver<T>>(A, options.scale);
  } else {
    LevelHints none;
    LevelHints& hints = last ? none : links[depth]->hints;
    level.smoother = make_smoother<T>(A, level.A, smoother_for(plan, depth, hints), hints);
  }
  if (level.A.local.sliced) level.A.local.sliced->shapes = {};

  const Index linked = depth > 0 ? links[depth - 1]->P.columns() : 0;
  const Index length = std::max({level.A.columns(), linked, level.direct ? level.direct->length() : 0});
  level.b = {exec, linked};
  level.x = {exec, length};
  level.spare = {exec, length};
  if (!last && &levels_.back().A.exec() != &exec) level.crossing = {exec, level.link->P.columns()};
  return level;
}

template <class T>
void Cycle<T>::record_silent_tail() {
  const auto silent = [](const Level& level) {
    return level.A.exec().backend() == Backend::cuda && level.A.rows() > 0 && level.A.local.recordable() &&
           level.A.halo->silent() && (!level.link || level.link->P.halo->silent()) &&
           (level.direct ? level.direct->silent() : level.smoother->recordable());
  };
  int depth = static_cast<int>(levels_.size());
  while (depth > 1 && silent(levels_[depth - 1])) --depth;
  const Comm::Steady steady(context_.comm);
  if (depth + 1 >= std::ssize(levels_)) return;
  const auto phase = context_.ledger.open(Phase::solve);
  tail_ = levels_[depth].A.exec().record([this, depth] { tail_result_ = solve_coarse(depth, shape_); });
  tail_depth_ = depth;
}

template <class T>
typename Cycle<T>::Result Cycle<T>::apply(Span<const T> r, bool want_dot) {
  Iterate<T> iterate{levels_[0].x.span(), levels_[0].spare.span()};
  const std::optional<SweepDot> dot = visit(0, shape_, r, iterate, true, want_dot);
  return {iterate.x, dot};
}

template <class T>
std::optional<SweepDot> Cycle<T>::visit(int depth, CycleShape shape, Span<const T> b, Iterate<T>& iterate,
                                        bool from_zero, bool want_dot) {
  Level& level = levels_[depth];
  const auto account = context_.ledger.open_level(depth);
  if (level.direct) {
    const auto stage = context_.ledger.open(Stage::coarsest);
    level.direct->solve(b, iterate.x);
    return std::nullopt;
  }
  {
    const auto stage = context_.ledger.open(Stage::relaxation);
    level.smoother->smooth(level.A, b, iterate, from_zero ? Sweep::first : Sweep::before_correction);
  }
  if (one_sweep_only_) return std::nullopt;
  if (level.link) correct(depth, shape, b, iterate);

  const auto stage = context_.ledger.open(Stage::relaxation);
  if (want_dot) return level.smoother->smooth_and_dot(level.A, b, iterate);
  level.smoother->smooth(level.A, b, iterate, Sweep::after_correction);
  return std::nullopt;
}

template <class T>
void Cycle<T>::correct(int depth, CycleShape shape, Span<const T> b, Iterate<T>& iterate) {
  Ledger& ledger = context_.ledger;
  Level& level = levels_[depth];
  Level& next = levels_[depth + 1];
  const Link& link = *level.link;
  const bool crosses = &next.A.exec() != &level.A.exec();
  {
    const auto stage = ledger.open(Stage::matvec);
    multiply(level.A, iterate.x, AddProduct<T>{b, -1, iterate.spare});
  }
  Span<T> coarse = crosses ? level.crossing.span() : next.b.span();
  {
    const auto stage = ledger.open(Stage::restriction);
    multiply<false, T>(link.R, Part::border, iterate.spare, Store<T>{coarse});
    link.P.halo->accumulate(coarse);
  }
  const auto cross = [&](const Level& from, Span<T> source, const Level& to, Span<T> target) {
    const auto account = ledger.open_level(depth + 1);
    const auto stage = ledger.open(Stage::copies);
    copy(from.A.exec(), source.first(next.A.rows()), to.A.exec(), target);
  };
  if (crosses) cross(level, coarse, next, next.b.span());
  const Span<T> solution = solve_coarse(depth + 1, shape);
  if (crosses) cross(next, solution, level, coarse);

  const auto stage = ledger.open(Stage::prolongation);
  multiply(link.P, crosses ? coarse : solution, AddProduct<T>{iterate.x, 1, iterate.x});
}

// A W-cycle visits the level twice. An F-cycle's second visit is a V-cycle.
template <class T>
Span<T> Cycle<T>::solve_coarse(int depth, CycleShape shape) {
  if (depth == tail_depth_ && shape == shape_) {
    tail_();
    return tail_result_;
  }
  Level& level = levels_[depth];
  Iterate<T> iterate{level.x.span(), level.spare.span()};
  visit(depth, shape, level.b.view(), iterate, true, false);
  if (shape != CycleShape::v && !level.direct) {
    visit(depth, shape == CycleShape::w ? shape : CycleShape::v, level.b.view(), iterate, false, false);
  }
  return iterate.x;
}

template class Cycle<float>;
template class Cycle<double>;

}  // namespace cairn
