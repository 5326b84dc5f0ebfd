// Direct, modified classical and the extended interpolations.
//
// The last three hand the coupling to a strong fine neighbour j on to j's coarse neighbours, in
// proportion to j's couplings to them. They differ in what stays behind for the diagonal. With beta_j
// the sum of j's strong coarse couplings, the share handed on is beta_j / (beta_j + a_ji) in
// extended+i, and the same with the mean of j's strong fine couplings for a_ji in extended+e (Li,
// Sjoegreen and Yang, 2021). Classical hands on all of it, to those that are i's neighbours too.
#include "interp/combine.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct FromCoarse : EveryFineRow {
  static constexpr int registers = 12;
  static constexpr bool selective = true;

  CAIRN_HD bool may_use(Index j) const { return kinds[j] == coarse_point; }
};

// Writes beta_i / -a_ii or, with `as_share`, extended+e's share.
struct SumCoarseCouplings {
  GraphView S;
  Span<const std::uint8_t> kinds;
  bool as_share;
  Span<float> out;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    enum { coarse, fine, fine_count };
    Totals<float, 3> sums;
    for (const Offset k : team.share(S.row(i))) {
      const int kind = kinds[S.strong[k]];
      const float weight = S.weights[k];
      sums[coarse] += kind == coarse_point ? weight : 0;
      sums[fine] += kind == fine_point ? weight : 0;
      sums[fine_count] += kind == fine_point ? 1 : 0;
    }
    sums = team.merge(sums);
    if (!team.leads()) return;
    const float beta = sums[coarse];
    out[i] = as_share && beta != 0 ? beta / (beta + sums[fine] / larger(sums[fine_count], 1.0F)) : beta;
    if (kinds[i] == coarse_point) out[i] = 1;
  }
};

struct ExtendedE : EveryFineRow {
  static constexpr int registers_of_small_level = 48;
  Span<const float> shares;

  CAIRN_HD double share(Index /*i*/, Index j) const { return shares[j]; }
};

struct ExtendedI : EveryFineRow {
  Span<const float> betas;
  CsrView A;
  ColumnView columns;
  Span<const Offset> ghost_ptr;
  Span<const Global> ghost_col;
  Span<const double> ghost_val;

  // -a_ji / a_jj
  CAIRN_HD double weight_back(Index j, Index i) const {
    const bool own = j < columns.owned;
    const Offset ghost = j - columns.owned;
    double back = 0;
    double diagonal = 0;
    for (const Offset k : own ? A.row(j) : Range<Offset>{ghost_ptr[ghost], ghost_ptr[ghost + 1]}) {
      const Global column = own ? A.col[k] : ghost_col[k];
      if (column == (own ? i : columns.global(i))) back = own ? A.val[k] : ghost_val[k];
      if (column == (own ? j : columns.global(j))) diagonal = own ? A.val[k] : ghost_val[k];
    }
    return -back / diagonal;
  }
  CAIRN_HD double share(Index i, Index j) const {
    if (kinds[j] == coarse_point) return 1;
    return betas[j] == 0 ? 0 : betas[j] / (betas[j] + larger(weight_back(j, i), 0.0));
  }
};

struct Classical : EveryFineRow {
  static constexpr bool restricted = true;
  static constexpr int registers = 12;
};

Prolongator from_coarse_neighbours(const Interpolating& level, const Strength& S, Divisor divisor,
                                   const Truncation& truncation) {
  Prolongator P = first_source(level, truncation.most);
  combine(level, S, FromCoarse{{level.cf.kinds.view()}}, P, P, divisor, truncation);
  return P;
}

Buffer<float> coarse_couplings(const Interpolating& level, bool as_share) {
  const DistMatrix& A = level.S.A;
  Buffer<float> sums(A.exec(), A.columns().size());
  for_each_row(A.exec(), level.S.pass(8, 6),
               SumCoarseCouplings{level.S.view(), level.cf.kinds.view(), as_share, sums.span()});
  A.halo().update(sums.span());
  return sums;
}

}  // namespace

Prolongator standard_interpolation(const Interpolating& level) {
  const Interpolation method = level.options.method;
  const DistMatrix& A = level.S.A;
  const EveryFineRow rows{level.cf.kinds.view()};
  const Truncation truncation = truncation_for(level.options, true);
  if (method == Interpolation::direct)
    return from_coarse_neighbours(level, level.S, Divisor::proportional, truncation);

  // Each fine point's proportions, to as many coarse points as P will keep.
  const Truncation unrounded{truncation.most, 0, truncation_for(level.options, false).bits};
  if (method == Interpolation::classical) {  // Its proportions take in the weak couplings too.
    Prolongator proportions =
        from_coarse_neighbours(level, strong_couplings(A, {0, 1}), Divisor::unit_sum, unrounded);
    return combine_anew(level, Classical{rows}, proportions, truncation);
  }
  Prolongator proportions = from_coarse_neighbours(level, level.S, Divisor::unit_sum, unrounded);
  const Buffer<float> sums = coarse_couplings(level, method == Interpolation::extended_e);
  if (method == Interpolation::extended_e)
    return combine_anew(level, ExtendedE{rows, sums.view()}, proportions, truncation);

  const GlobalRows ghosts = fetch_ghost_rows(A);
  const ExtendedI rule{rows,
                       sums.view(),
                       A.local().view(),
                       A.columns().view(),
                       ghosts.ptr.view(),
                       ghosts.col.view(),
                       ghosts.val.view()};
  return combine_anew(level, rule, proportions, truncation);
}

}  // namespace cairn
