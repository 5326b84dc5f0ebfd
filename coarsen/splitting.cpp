#include "coarsen/splitting.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

struct Classify {
  Span<const State> states;
  Span<const std::uint8_t> degree;
  Span<std::uint8_t> kinds;
  Span<std::uint8_t> is_coarse;

  CAIRN_HD void operator()(Index i) const {
    is_coarse[i] = states[i] == chosen;
    kinds[i] = states[i] == chosen ? coarse_point : (degree[i] == 0 ? isolated_point : fine_point);
  }
};

struct DropUndecided {
  Span<State> states;

  CAIRN_HD void operator()(Index i) const {
    if (undecided(states[i])) states[i] = dropped;
  }
};

}  // namespace

void drop_undecided_ghosts(const DistMatrix& A, Span<State> states) {
  const Span<State> ghosts = states.from(A.rows());
  for_each(A.exec(), {ghosts.size, 2 * ghosts.bytes()}, DropUndecided{ghosts});
}

Splitting make_splitting(const Strength& S, Span<const State> states) {
  const DistMatrix& A = S.A;
  const Exec& exec = A.exec();
  Buffer<std::uint8_t> kinds(exec, A.columns().size());
  Buffer<std::uint8_t> is_coarse(exec, A.rows());
  for_each(exec, {A.rows(), 7 * Offset{A.rows()}},
           Classify{states, S.degree.view(), kinds.span(), is_coarse.span()});
  A.halo().update(kinds.span());
  Buffer<Index> coarse = positions_of(exec, is_coarse.view());
  const Partition partition(A.comm(), coarse.size());
  return {std::move(kinds), std::move(coarse), partition};
}

}  // namespace cairn
