// Multipass interpolation (Stueben, 2001), improved by Jacobi sweeps.
#include "interp/combine.hpp"
#include "linalg/exec/launch.hpp"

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
  static constexpr int registers = 12;
  int pass;
  Span<std::uint8_t> formed_in;

  CAIRN_HD bool wants(Index i) const { return formed_in[i] == never; }
  CAIRN_HD bool may_use(Index j) const { return formed_in[j] < pass; }
  CAIRN_HD void finished(Index i) const { formed_in[i] = static_cast<std::uint8_t>(pass); }
};

struct JacobiSweep : EveryFineRow {
  static constexpr int registers = 16;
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
    combine(level, level.S, OnePass{{kinds}, pass, formed_in.span()}, P, P, Divisor::proportional,
            truncation);
    const Offset left =
        A.comm().sum(for_each(exec, {A.rows(), 2 * kinds.size}, CountWaiting{kinds, formed_in.view()})[0]);
    if (left == 0 || left == waiting) break;
    waiting = left;
    A.halo().update(formed_in.span());
    fetch_ghost_rows(A.halo(), P, P.slots.width());
  }
  return P;
}

}  // namespace

Prolongator multipass_interpolation(const Interpolating& level) {
  const int sweeps = level.options.multipass_sweeps;
  Prolongator P = passes(level, truncation_for(level.options, sweeps == 0));
  for (int sweep = 1; sweep <= sweeps; ++sweep) {
    P = combine_anew(level, JacobiSweep{{level.cf.kinds.view()}}, P,
                     truncation_for(level.options, sweep == sweeps));
  }
  return P;
}

}  // namespace cairn
