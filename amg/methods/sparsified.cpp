#include "amg/methods/sparsified.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

// What a row keeps: the couplings from `bar` on, and this diagonal.
struct Verdict {
  double bar;
  double diagonal;
};

struct JudgeRow {
  CsrView A;
  double share;
  Span<Verdict> verdicts;
  Span<Offset> counts;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    enum { diagonal, dropped, kept };
    const HeldRow row(team, A, i);
    double largest = 0;
    row.for_each([&](Index j, double a) { largest = larger(largest, j == i ? 0 : fabs(a)); });
    const double bar = share * team.max(largest);
    Totals<double, 3> sums;
    row.for_each([&](Index j, double a) {
      const bool stays = fabs(a) > bar;
      sums[diagonal] += j == i ? a : 0;
      sums[dropped] += j != i && !stays ? a : 0;
      sums[kept] += j != i && stays ? 1 : 0;
    });
    sums = team.merge(sums);
    if (!team.leads()) return;
    // If the small couplings together rival the diagonal, it must not cancel.
    const bool modest = fabs(sums[dropped]) < fabs(sums[diagonal]) / 2;
    verdicts[i] = modest ? Verdict{bar, sums[diagonal] + sums[dropped]} : Verdict{-1, sums[diagonal]};
    counts[i] = modest ? static_cast<Offset>(sums[kept]) + 1 : A.row(i).size();
  }
};

// The entries keep their order.
struct CopyKept {
  CsrView A;
  Span<const Verdict> verdicts;
  Span<const Offset> ptr;
  Span<Index> col;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Verdict verdict = verdicts[i];
    const Range<Offset> row = A.row(i);
    Offset done = ptr[i];
    for (Offset first = row.first; first < row.last; first += team.size()) {
      const Offset k = smaller(first + team.lane(), row.last - 1);
      const Index j = A.col[k];
      const double a = A.val[k];
      const int stays = first + team.lane() < row.last && (j == i || fabs(a) > verdict.bar) ? 1 : 0;
      const Offset place = done + team.sum_before(stays);
      done += team.sum(stays);
      if (stays == 0) continue;
      col[place] = j;
      val[place] = j == i ? verdict.diagonal : a;
    }
  }
};

class Sparsified final : public Transfer {
 public:
  Sparsified(std::unique_ptr<Transfer> exact, double share) : exact_(std::move(exact)), share_(share) {}

  DistMatrix coarse_matrix(const DistMatrix& A, Span<const double> norms,
                           const GalerkinOptions& options) override {
    GalerkinOptions unrecorded = options;
    unrecorded.record = false;  // A's pattern may have been sparsified too, and would change with its values.
    return sparsify(exact_->coarse_matrix(A, norms, unrecorded), share_);
  }
  PackedTransfer pack(const OperatorOptions& options) const override { return exact_->pack(options); }
  bool fits(const DistMatrix& A) const override { return exact_->fits(A); }
  void forget_pattern() override { exact_->forget_pattern(); }
  RowRanges ranges() const override { return exact_->ranges(); }

 private:
  std::unique_ptr<Transfer> exact_;
  double share_;
};

}  // namespace

DistMatrix sparsify(const DistMatrix& A, double share) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::rap);
  const Csr& full = A.local();
  Buffer<Verdict> verdicts(exec, full.rows);
  Csr kept{full.rows, full.columns, {exec, Offset{full.rows} + 1}};
  for_each_row(exec, full.pass(12, 24),
               JudgeRow{full.view(), share, verdicts.span(), kept.ptr.span().from(1)});
  kept.col = {exec, counts_to_offsets(exec, kept.ptr.span())};
  kept.val = {exec, kept.col.size()};
  Work work = full.pass(12, 24);
  work.bytes += kept.col.bytes() + kept.val.bytes();
  work.lanes = power_of_two(static_cast<double>(full.entries()) / larger(full.rows, 1) / 3);
  for_each_row(exec, work,
               CopyKept{full.view(), verdicts.view(), kept.ptr.view(), kept.col.span(), kept.val.span()});
  return {exec, std::move(kept), clone(exec, A.columns())};
}

std::unique_ptr<Transfer> sparsified(std::unique_ptr<Transfer> transfer, double share) {
  return std::make_unique<Sparsified>(std::move(transfer), share);
}

}  // namespace cairn
