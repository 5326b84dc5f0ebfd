#include "interp/interpolation.hpp"

#include "interp/methods.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct CountIsolated {
  using Sum = Totals<Offset, 1>;
  Span<const std::uint8_t> kinds;

  CAIRN_HD void operator()(Index i, Sum& count) const { count[0] += kinds[i] == isolated_point ? 1 : 0; }
};

// The error at an isolated point is nil after smoothing, so couplings to it act as a boundary's do.
struct ExcessWithoutIsolated {
  CsrView A;
  Span<const std::uint8_t> kinds;
  Span<const float> with;
  Span<float> without;

  CAIRN_HD Offset entries_of(Index i) const { return A.row(i).size(); }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    // Few rows have such a coupling, and the others need no values.
    const Span<const Index> columns = A.columns_of(i);
    const auto length = static_cast<Index>(columns.size);
    bool any = false;
    for (Index e = team.lane(); e < length; e += loads_in_flight * team.size()) {
      CAIRN_UNROLL
      for (int u = 0; u < loads_in_flight; ++u)
        any |= kinds[columns[smaller(e + u * team.size(), length - 1)]] == isolated_point;
    }
    if (team.leads()) without[i] = with[i];
    if (!team.any(any)) return;

    Totals<double, 2> sums;
    for (const Offset k : team.share(A.row(i))) {
      const Index j = A.col[k];
      if (j == i) sums[0] = A.val[k];
      if (j != i && kinds[j] == isolated_point) sums[1] += A.val[k];
    }
    sums = team.merge(sums);
    if (team.leads()) without[i] = with[i] - static_cast<float>(sums[1] / sums[0]);
  }
};

}  // namespace

Prolongator interpolate(const Strength& S, const Splitting& cf, const InterpolationOptions& options,
                        bool aggressive) {
  const Exec& exec = S.A.exec();
  const auto stage = exec.ledger().open(Stage::interpolation);
  Buffer<float> excess;
  const Span<const std::uint8_t> ghosts = cf.kinds.view().from(S.A.rows());
  if (S.has_empty_rows || for_each(exec, {ghosts.size, ghosts.size}, CountIsolated{ghosts})[0] > 0) {
    excess = {exec, S.A.rows()};
    for_each_row(exec, S.A.local().pass(4, 17),
                 ExcessWithoutIsolated{S.A.local().view(), cf.kinds.view(), S.excess.view(), excess.span()});
  }
  const Interpolating level{S, excess.empty() ? S.excess.view() : excess.view(), cf, options};
  return aggressive ? multipass_interpolation(level) : standard_interpolation(level);
}

}  // namespace cairn
