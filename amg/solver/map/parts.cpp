#include "amg/solver/map/parts.hpp"

#include <cmath>

#include "amg/solver/map/gather.hpp"
#include "amg/solver/policy/map.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

using Count = Totals<Offset, 1>;
constexpr double ground = 0x1p53;  // A label above every row's number.
constexpr int piece_length = 1024;
constexpr int longest_jump = 16;

template <class Team>
CAIRN_HD bool sums_to_zero(const Team& team, const CsrView& A, Index i, double slack) {
  Totals<double, 2> row;
  A.for_row(team, i, [&](Index /*j*/, double a) { row.merge({{a, fabs(a)}}); });
  row = team.merge(row);
  const double roundings = policy::zero_sum_roundings + sqrt(static_cast<double>(A.row(i).size()));
  return fabs(row[0]) <= larger(slack, roundings * 0x1p-53) * row[1];
}

struct MarkGrounded {
  using Sum = Count;
  CsrView A;
  double slack;
  Span<std::uint8_t> grounded;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Count& count) const {
    const bool zero = sums_to_zero(team, A, i, slack);
    if (!team.leads()) return;
    grounded[i] = zero ? 0 : 1;
    count[0] += zero ? 0 : 1;
  }
};

struct SignalZeroSum {
  CsrView A;
  Span<Index> flag;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    if (sums_to_zero(team, A, i, policy::coarse_zero_sum) && team.leads()) atomic_max(flag[1], 1);
  }
};

struct SignalLonePoint {
  CsrView A;
  Span<Index> flag;

  CAIRN_HD void operator()(Index i) const {
    if (A.row(i).size() == 1) atomic_add(flag[0], 1);
  }
};

// Hangs each tree below the highest root that it touches.
struct Hook {
  using Sum = Count;
  CsrView A;
  Span<const Index> roots;
  Span<Index> parents;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Count& hooks) const {
    const Index mine = roots[i];
    for (const Offset k : team.share(A.row(i))) {
      const Index theirs = roots[A.col[k]];
      if (theirs == mine || A.val[k] == 0) continue;
      atomic_max(parents[smaller(mine, theirs)], larger(mine, theirs));
      ++hooks[0];
    }
  }
};

struct Jump {
  using Sum = Count;
  Span<const Index> parents;
  Span<Index> ancestors;

  CAIRN_HD void operator()(Index i, Count& unfinished) const {
    Index at = parents[i];
    for (int step = 0; step < longest_jump && parents[at] != at; ++step) at = parents[at];
    ancestors[i] = at;
    unfinished[0] += parents[at] != at ? 1 : 0;
  }
};

// For each column, the highest column that this rank's rows join it to (Shiloach and Vishkin, 1982).
Buffer<Index> local_roots(const Exec& exec, const Csr& A) {
  Buffer<Index> roots = counting_from<Index>(exec, 0, A.columns);
  while (true) {
    Buffer<Index> parents = clone(exec, roots);
    if (for_each_row(exec, A.pass(16, 4), Hook{A.view(), roots.view(), parents.span()})[0] == 0) return roots;
    while (for_each(exec, {A.columns, 3 * roots.bytes()}, Jump{parents.view(), roots.span()})[0] > 0)
      std::swap(parents, roots);
  }
}

struct FirstLabel {
  ColumnView columns;
  Span<const std::uint8_t> grounded;
  Span<double> labels;

  CAIRN_HD void operator()(Index i) const {
    labels[i] = i < grounded.size && grounded[i] != 0 ? ground : static_cast<double>(columns.global(i));
  }
};

struct RaiseRoot {
  Span<const Index> roots;
  Span<const double> labels;
  Span<Global> highest;

  CAIRN_HD void operator()(Index i) const {
    if (labels[i] > labels[roots[i]]) atomic_max(highest[roots[i]], static_cast<Global>(labels[i]));
  }
};

struct TakeRootsLabel {
  using Sum = Count;
  Span<const Index> roots;
  Span<const Global> highest;
  Span<double> labels;

  CAIRN_HD void operator()(Index i, Count& changed) const {
    const auto label = static_cast<double>(highest[roots[i]]);
    changed[0] += label != labels[i] ? 1 : 0;
    labels[i] = label;
  }
};

// For each row, the last row of its part, or `ground`. Each round crosses one boundary between ranks.
Buffer<double> part_labels(const DistMatrix& A, Span<const std::uint8_t> grounded) {
  const Exec& exec = A.exec();
  const Buffer<Index> roots = local_roots(exec, A.local());
  Buffer<double> labels(exec, roots.size());
  const Work work{labels.size(), 3 * labels.bytes()};
  for_each(exec, work, FirstLabel{A.columns().view(), grounded, labels.span()});
  for (bool changed = true; changed;) {
    A.halo().accumulate(labels.span(), Merge::largest);
    A.halo().update(labels.span());
    Buffer<Global> highest = converted<Global>(exec, labels);
    for_each(exec, work, RaiseRoot{roots.view(), labels.view(), highest.span()});
    changed = A.comm().any(
        for_each(exec, work, TakeRootsLabel{roots.view(), highest.view(), labels.span()})[0] > 0);
  }
  return labels;
}

struct MarkFloating {
  using Sum = Count;
  Global first;
  Span<const double> labels;
  Span<std::uint8_t> floating;

  CAIRN_HD void operator()(Index i, Count& roots) const {
    floating[i] = labels[i] < ground ? 1 : 0;
    roots[0] += labels[i] == static_cast<double>(first + i) ? 1 : 0;
  }
};

struct StartsRun {
  Span<const Index> keys;
  Index longest;
  Span<std::uint8_t> starts;

  CAIRN_HD void operator()(Index k) const { starts[k] = k % longest == 0 || keys[k - 1] != keys[k] ? 1 : 0; }
};

Buffer<Index> run_starts(const Exec& exec, const Buffer<Index>& keys, Index longest) {
  Buffer<std::uint8_t> starts(exec, keys.size());
  for_each(exec, {keys.size(), keys.bytes()}, StartsRun{keys.view(), longest, starts.span()});
  return positions_of(exec, starts.view());
}

CAIRN_HD Range<Offset> run(Span<const Index> starts, Index k, Offset end) {
  return {starts[k], k + 1 < starts.size ? starts[k + 1] : end};
}

struct SumPiece {
  Span<const Index> starts;
  Span<const Index> members;
  Span<const double> values;
  Span<double> sums;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index piece) const {
    double sum = 0;
    for (const Offset k : team.share(run(starts, piece, members.size))) sum += values[members[k]];
    sum = team.sum(sum);
    if (team.leads()) sums[piece] = sum;
  }
};

struct SumPart {
  Span<const Index> starts;
  Span<const Index> roots;
  Span<const double> piece_sums;
  Span<double> sums;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index part) const {
    double sum = 0;
    for (const Offset piece : team.share(run(starts, part, roots.size))) sum += piece_sums[piece];
    sum = team.sum(sum);
    if (team.leads()) sums[roots[starts[part]]] = sum;
  }
};

struct SubtractMean {
  using Sum = Totals<double, 1>;
  Span<const Index> members;
  Span<const Index> roots;
  Span<const double> sums;
  Span<const double> sizes;
  Span<double> values;

  CAIRN_HD void operator()(Index k, Sum& squares) const {
    const double mean = sums[roots[k]] / sizes[roots[k]];
    values[members[k]] -= mean;
    squares[0] += mean * mean;
  }
};

}  // namespace

GroundedRows grounded_rows(const DistMatrix& A, double slack) {
  Buffer<std::uint8_t> flags(A.exec(), A.rows());
  const Count count =
      for_each_row(A.exec(), A.local().pass(12, 1), MarkGrounded{A.local().view(), slack, flags.span()});
  return {std::move(flags), A.comm().sum(count[0])};
}

std::optional<FloatingParts> FloatingParts::find(const DistMatrix& A, const GroundedRows& grounded) {
  if (grounded.count == A.partition().total()) return std::nullopt;
  const Exec& exec = A.exec();
  const Buffer<double> labels = part_labels(A, grounded.flags.view());
  Buffer<std::uint8_t> floating(exec, A.rows());
  const Global count =
      A.comm().sum(for_each(exec, {A.rows(), labels.bytes()},
                            MarkFloating{A.partition().first(), labels.view(), floating.span()})[0]);
  if (count == 0) return std::nullopt;
  Buffer<Index> members = positions_of(exec, floating.view());
  const Buffer<Global> roots = converted<Global>(exec, gathered(exec, labels.view(), members.view()));
  return FloatingParts(A, std::move(members), roots, count);
}

FloatingParts::FloatingParts(const DistMatrix& A, Buffer<Index> members, const Buffer<Global>& roots,
                             Global count)
    : comm_(&A.comm()), count_(count) {
  const Exec& exec = A.exec();
  const Columns columns = covering(exec, A.partition(), roots.view());
  halo_ = std::make_unique<Halo>(exec, columns);
  roots_ = to_local(exec, columns, roots.view());
  members_ = gathered(exec, members.view(), sort_keys(exec, roots_, columns.size()).view());
  piece_starts_ = run_starts(exec, roots_, piece_length);
  piece_roots_ = gathered(exec, roots_.view(), piece_starts_.view());
  part_starts_ = run_starts(exec, piece_roots_, INT32_MAX);
  piece_sums_ = {exec, piece_starts_.size()};
  sums_ = {exec, columns.size()};
  add_up(filled(exec, A.rows(), 1.0).view());
  sizes_ = std::exchange(sums_, {exec, columns.size()});
}

void FloatingParts::add_up(Span<const double> values) const {
  const Exec& exec = halo_->exec();
  const Offset pieces = piece_starts_.size();
  for_each_row(exec, {pieces, 3 * members_.bytes(), lanes_for(pieces, members_.size())},
               SumPiece{piece_starts_.view(), members_.view(), values, piece_sums_.span()});
  for_each_row(exec, {part_starts_.size(), piece_sums_.bytes(), lanes_for(part_starts_.size(), pieces)},
               SumPart{part_starts_.view(), piece_roots_.view(), piece_sums_.view(), sums_.span()});
  halo_->accumulate(sums_.span());
  halo_->update(sums_.span());
}

double FloatingParts::remove_means(Span<double> values) const {
  add_up(values);
  const SubtractMean subtract{members_.view(), roots_.view(), sums_.view(), sizes_.view(), values};
  return std::sqrt(comm_->sum(for_each(halo_->exec(), {members_.size(), 6 * members_.bytes()}, subtract)[0]));
}

Span<Index> FloatingSigns::flag_on(const Exec& exec) {
  for (Buffer<Index>& flag : flags_) {
    if (&flag.exec() == &exec) return flag.span();
  }
  return flags_.emplace_back(zeros<Index>(exec, 2)).span();
}

void FloatingSigns::look_for_lone_points(const DistMatrix& coarse) {
  for_each(coarse.exec(), {coarse.rows(), coarse.local().ptr.bytes()},
           SignalLonePoint{coarse.local().view(), flag_on(coarse.exec())});
}

void FloatingSigns::look_for_zero_sums(const DistMatrix& last) {
  for_each_row(last.exec(), last.local().pass(12, 0),
               SignalZeroSum{last.local().view(), flag_on(last.exec())});
}

FloatingSigns::Counts FloatingSigns::found() const {
  Counts counts;
  for (const Buffer<Index>& flags : flags_) {
    const std::vector<Index> values = download(flags);
    counts = {counts.lone_points + values[0], counts.zero_sums + values[1]};
  }
  return counts;
}

}  // namespace cairn
