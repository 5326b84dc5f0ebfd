// Direct, modified classical and the extended interpolations.
//
// The last three hand the coupling to a strong fine neighbour j on to j's coarse neighbours, in
// proportion to j's couplings to them. They differ in what stays behind for the diagonal. With beta_j
// the sum of j's strong coarse couplings, the share handed on is beta_j / (beta_j + a_ji) in
// extended+i, and the same with the mean of j's strong fine couplings for a_ji in extended+e (Li,
// Sjoegreen and Yang, 2021). Classical hands on all of it, to those that are i's neighbours too.
#include "interp/combine.hpp"

namespace cairn {
namespace {

struct FromCoarse : EveryFineRow {
  bool weak_ones_too;

  CAIRN_HD double share(const LevelView& level, Index i, Index j, Offset k) const {
    if (level.kinds[j] != coarse_point) return 0;
    if (level.strong[k] != weak) return 1;
    if (!weak_ones_too) return 0;
    for (const Offset other : level.A.row(i)) {  // Strong couplings have the sign that is wanted.
      if (level.strong[other] != weak) return (level.A.val[other] < 0) == (level.A.val[k] < 0) ? 1 : 0;
    }
    return 0;
  }
};

// Writes beta_i or, with `as_share`, extended+e's share.
struct SumCoarseCouplings {
  LevelView level;
  bool as_share;
  Span<double> out;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    enum { coarse, fine, fine_count };
    Totals<double, 3> sums;
    for (const Offset k : team.share(level.A.row(i))) {
      const Index j = level.strong[k];
      const int kind = j == weak ? int{isolated_point} : level.kinds[j];
      sums[coarse] += kind == coarse_point ? level.A.val[k] : 0;
      sums[fine] += kind == fine_point ? level.A.val[k] : 0;
      sums[fine_count] += kind == fine_point ? 1 : 0;
    }
    sums = team.merge(sums);
    if (!team.leads()) return;
    const double beta = sums[coarse];
    out[i] = as_share && beta != 0 ? beta / (beta + sums[fine] / larger(sums[fine_count], 1.0)) : beta;
    if (as_share && level.kinds[i] == coarse_point) out[i] = 1;
  }
};

struct ExtendedE : EveryFineRow {
  Span<const double> shares;

  CAIRN_HD double share(const LevelView& level, Index /*i*/, Index j, Offset k) const {
    return level.strong[k] != weak ? shares[j] : 0;
  }
};

struct ExtendedI : EveryFineRow {
  Span<const double> betas;
  ColumnView columns;
  Span<const Offset> ghost_ptr;
  Span<const Global> ghost_col;
  Span<const double> ghost_val;

  CAIRN_HD double entry(const CsrView& A, Index row, Index column) const {
    if (row < columns.owned) {
      for (const Offset k : A.row(row)) {
        if (A.col[k] == column) return A.val[k];
      }
      return 0;
    }
    for (const Offset k : Range<Offset>{ghost_ptr[row - columns.owned], ghost_ptr[row - columns.owned + 1]}) {
      if (ghost_col[k] == columns.first + column) return ghost_val[k];
    }
    return 0;
  }
  CAIRN_HD double share(const LevelView& level, Index i, Index j, Offset k) const {
    if (level.strong[k] == weak) return 0;
    if (level.kinds[j] == coarse_point) return 1;
    return betas[j] == 0 ? 0 : 1 / (1 + larger(entry(level.A, j, i) / betas[j], 0.0));
  }
};

struct Classical : EveryFineRow {
  static constexpr bool restricted = true;

  CAIRN_HD static double share(const LevelView& level, Index /*i*/, Index /*j*/, Offset k) {
    return level.strong[k] != weak ? 1 : 0;
  }
};

Prolongator from_coarse_neighbours(const Interpolating& level, Divisor divisor,
                                   const Truncation& truncation) {
  Prolongator P = first_source(level, truncation.most);
  const bool classical = level.options.method == Interpolation::classical;
  combine(level, FromCoarse{{}, classical}, P, P, divisor, truncation, larger(8, truncation.most));
  return P;
}

Buffer<double> coarse_couplings(const Interpolating& level, bool as_share) {
  const DistMatrix& A = level.S.A;
  Buffer<double> sums(A.exec(), A.columns().size());
  for_each_row(A.exec(), A.local().pass(12, 9), SumCoarseCouplings{LevelView(level), as_share, sums.span()});
  A.halo().update(sums.span());
  return sums;
}

}  // namespace

Prolongator standard_interpolation(const Interpolating& level) {
  const Interpolation method = level.options.method;
  const Truncation truncation = truncation_for(level.options, true);
  if (method == Interpolation::direct)
    return from_coarse_neighbours(level, Divisor::proportional, truncation);

  // Each fine point's proportions, to twice as many coarse points as P will keep.
  const Truncation roomy{smaller<int>(tune("T_ROOMY", 2) * truncation.most, 32), 0,
                         truncation_for(level.options, false).bits};
  Prolongator proportions = from_coarse_neighbours(level, Divisor::unit_sum, roomy);
  if (method == Interpolation::classical) return combine_anew(level, Classical{}, proportions, truncation);

  const Buffer<double> sums = coarse_couplings(level, method == Interpolation::extended_e);
  if (method == Interpolation::extended_e)
    return combine_anew(level, ExtendedE{{}, sums.view()}, proportions, truncation);

  const GlobalRows ghosts = fetch_ghost_rows(level.S.A);
  const ExtendedI rule{
      {}, sums.view(), level.S.A.columns().view(), ghosts.ptr.view(), ghosts.col.view(), ghosts.val.view()};
  return combine_anew(level, rule, proportions, truncation);
}

}  // namespace cairn
