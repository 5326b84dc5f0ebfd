// Multipass interpolation (Stueben, 2001), improved by Jacobi sweeps.
#include "interp/combine.hpp"

namespace cairn {
namespace {

constexpr std::uint8_t never = 255;

struct StartPasses {
  Span<const std::uint8_t> kinds;
  Span<std::uint8_t> formed_in;

  CAIRN_HD void operator()(Index i) const { formed_in[i] = kinds[i] == coarse_point ? 0 : never; }
};

struct CountWaiting {
  using Sum = Totals<Offset, 1>;
  Span<const std::uint8_t> kinds;
  Span<const std::uint8_t> formed_in;

  CAIRN_HD void operator()(Index i, Sum& count) const {
    count[0] += kinds[i] == fine_point && formed_in[i] == never ? 1 : 0;
  }
};

// Forms the rows that depend strongly on a row of an earlier pass.
struct OnePass : EveryFineRow {
  int pass;
  Span<std::uint8_t> formed_in;

  template <class Team>
  CAIRN_HD bool wants(const Team& team, const LevelView& level, Index i) const {
    if (formed_in[i] != never || level.kinds[i] != fine_point) return false;
    bool ready = false;
    for (const Offset k : team.share(level.A.row(i))) {
      const Index j = level.strong[k];
      ready |= formed_in[j == weak ? i : j] < pass;
    }
    return team.any(ready);
  }
  CAIRN_HD double share(const LevelView& level, Index /*i*/, Index j, Offset k) const {
    return level.strong[k] != weak && formed_in[j] < pass ? 1 : 0;
  }
  CAIRN_HD void finished(Index i) const { formed_in[i] = static_cast<std::uint8_t>(pass); }
};

struct JacobiSweep : EveryFineRow {
  CAIRN_HD static double share(const LevelView& level, Index /*i*/, Index /*j*/, Offset k) {
    return level.strong[k] != weak ? 1 : 0;
  }
};

Prolongator passes(const Interpolating& level, const Truncation& truncation) {
  const DistMatrix& A = level.S.A;
  const Exec& exec = A.exec();
  const Span<const std::uint8_t> kinds = level.cf.kinds.view();
  Buffer<std::uint8_t> formed_in(exec, kinds.size);
  for_each(exec, {kinds.size, 2 * kinds.size}, StartPasses{kinds, formed_in.span()});
  Prolongator P = first_source(level, truncation.most);

  Offset waiting = A.partition().total();
  for (int pass = 1; pass < never; ++pass) {
    combine(level, OnePass{{}, pass, formed_in.span()}, P, P, Divisor::proportional, truncation, 8);
    const Offset left =
        A.comm().sum(for_each(exec, {A.rows(), 2 * kinds.size}, CountWaiting{kinds, formed_in.view()})[0]);
    if (left == 0 || left == waiting) break;
    waiting = left;
    A.halo().update(formed_in.span());
    fetch_ghost_rows(A.halo(), P);
  }
  return P;
}

}  // namespace

Prolongator multipass_interpolation(const Interpolating& level) {
  const int sweeps = level.options.multipass_sweeps;
  Prolongator P = passes(level, truncation_for(level.options, sweeps == 0));
  for (int sweep = 1; sweep <= sweeps; ++sweep) {
    P = combine_anew(level, JacobiSweep{}, P, truncation_for(level.options, sweep == sweeps));
  }
  return P;
}

}  // namespace cairn
