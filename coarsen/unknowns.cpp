#include "coarsen/unknowns.hpp"

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct TakeTurns {
  Global first;
  int block_size;
  Span<std::uint8_t> unknowns;

  CAIRN_HD void operator()(Index i) const {
    unknowns[i] = static_cast<std::uint8_t>((first + i) % block_size);
  }
};

// A coarse point is the same unknown as every point that interpolates from it.
struct Inherit {
  TransposeView R;
  Span<const std::uint8_t> fine;
  Span<std::uint8_t> coarse;

  CAIRN_HD void operator()(Index i) const { coarse[i] = R.row(i).size() > 0 ? fine[R.column(R.ptr[i])] : 0; }
};

struct ZeroAcross {
  CsrView A;
  Span<const std::uint8_t> unknowns;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    for (const Offset k : team.share(A.row(i))) {
      if (unknowns[A.col[k]] != unknowns[i]) val[k] = 0;
    }
  }
};

}  // namespace

Unknowns interleaved_unknowns(const DistMatrix& A, int block_size) {
  Unknowns unknowns(A.exec(), A.rows());
  for_each(A.exec(), {A.rows(), A.rows()}, TakeTurns{A.partition().first(), block_size, unknowns.span()});
  return unknowns;
}

Unknowns coarse_unknowns(const Unknowns& fine, const SlotTransfer& transfer) {
  const Exec& exec = transfer.halo->exec();
  Unknowns coarse(exec, transfer.R.rows);
  for_each(exec, {coarse.size(), 16 * coarse.size()},
           Inherit{{transfer.R, transfer.P.slots}, fine.view(), coarse.span()});
  transfer.halo->accumulate(coarse.span(), Merge::largest);
  return coarse;
}

DistMatrix within_unknowns(const DistMatrix& A, const Unknowns& unknowns) {
  const Exec& exec = A.exec();
  Unknowns with_ghosts(exec, A.columns().size());
  copy(exec, unknowns.view().first(A.rows()), with_ghosts.span());
  A.halo().update(with_ghosts.span());
  Csr local = clone(exec, A.local());
  for_each_row(exec, local.pass(12, 1), ZeroAcross{local.view(), with_ghosts.view(), local.val.span()});
  return {exec, std::move(local), clone(exec, A.columns())};
}

}  // namespace cairn
