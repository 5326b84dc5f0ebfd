// Multipass interpolation (Stueben, 2001), improved by Jacobi sweeps.
#include "interp/combine.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

constexpr std::uint8_t never = 255;

struct StartPasses {
  Span<const std::uint8_t> kinds;
  Span<std::uint8_t> formed_in;

  CAIRN_HD void operator()(Index i) const { formed_in[i] = kinds[i] == coarse_point ? 0 : never; }
};

// Counts the rows that are still to be formed, the rows that travel, and those among them with several
// weights.
struct SurveyPass {
  enum { waiting, travelling, long_rows };
  using Sum = Totals<Offset, 3>;
  Span<const std::uint8_t> kinds;
  Span<const std::uint8_t> formed_in;
  Span<const Index> shared;
  EllView P;

  CAIRN_HD void operator()(Offset n, Sum& counts) const {
    if (n < kinds.size) counts[waiting] += (kinds[n] == fine_point) & (formed_in[n] == never);
    if (n >= shared.size) return;
    ++counts[travelling];
    counts[long_rows] += P.slots[P.start(shared[n]) + 1].column != no_column ? 1 : 0;
  }
};

struct FlagWaiting {
  Span<const std::uint8_t> kinds;
  Span<const std::uint8_t> formed_in;
  Span<std::uint8_t> flags;

  CAIRN_HD bool load(Offset i) const { return (kinds[i] == fine_point) & (formed_in[i] == never); }
  CAIRN_HD void operator()(Offset i, bool waits) const { flags[i] = waits; }
};

// Forms the rows that depend strongly on a row of an earlier pass.
struct OnePass : EveryFineRow {
  static constexpr int registers = 8;
  static constexpr bool selective = true;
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
  Buffer<Index> list;
  for (int pass = 1; pass < never; ++pass) {
    combine(level, level.S, OnePass{{kinds}, pass, formed_in.span()}, P, P, Divisor::proportional, truncation,
            list.view());
    const Span<const Index> shared = A.halo().shared();
    auto counts = for_each_byte(exec, {larger<Offset>(A.rows(), shared.size), 2 * kinds.size},
                                SurveyPass{kinds.first(A.rows()), formed_in.view(), shared, P.slots.view()});
    A.comm().reduce(std::span<Offset>(counts.value), MPI_SUM);
    const Offset left = counts[SurveyPass::waiting];
    if (left == 0 || left == waiting) break;
    waiting = left;
    if (!exec.on_host() && lanes_to_fill(A.rows()) < 0.5) {
      Buffer<std::uint8_t> flags(exec, A.rows());
      for_each_element(exec, {A.rows(), 3 * flags.size()},
                       FlagWaiting{kinds, formed_in.view(), flags.span()});
      list = positions_of(exec, flags.view());
    }
    A.halo().update(formed_in.span());
    const double share = pass == 1 ? level.options.lumped_share : 0;
    const bool lumped = static_cast<double>(counts[SurveyPass::long_rows]) <=
                        share * static_cast<double>(counts[SurveyPass::travelling]);
    fetch_ghost_rows(A.halo(), P, lumped ? Fetch::lumped_rows : Fetch::whole_rows);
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
