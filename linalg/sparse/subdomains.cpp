#include "linalg/sparse/subdomains.hpp"

#include <cmath>

#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

// The round in which a row joined a cell; 0 until it has. The rows that no round reaches form one more cell.
using Round = std::uint8_t;
// Cells grow in two phases, each of at most this many rounds. Those of a plane or a solid meet sooner. Those
// of a chain do not, but its row order serves as well.
constexpr int most_rounds = 120;
// The host looks at the growth only once in this many rounds.
constexpr int rounds_per_wait = 8;
// The classical threshold: a coupling of this share of its row's largest is strong.
constexpr double strong_share = 0.25;

// One seed in each run of rows, at a hashed place.
struct Sow {
  Index run;
  Index seeds;
  Span<Index> cell;
  Span<Round> joined;

  CAIRN_HD void operator()(Index i) const {
    const Index n = i / run;
    const bool seed = n < seeds && static_cast<Index>(scramble(n) % run) == i % run;
    cell[i] = seed ? n : seeds;
    joined[i] = seed ? 1 : 0;
  }
};

// Replaces the columns of weak couplings by the row's own.
struct KeepStrong {
  CsrView A;
  Span<Index> strong;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Range<Offset> mine = team.share(A.row(i));
    double largest = 0;
    for (const Offset k : mine) largest = larger(largest, A.col[k] == i ? 0 : fabs(A.val[k]));
    largest = team.max(largest);
    for (const Offset k : mine) strong[k] = fabs(A.val[k]) >= strong_share * largest ? A.col[k] : i;
  }
};

// Looks only at neighbours that joined in an earlier round, so the order of the rows does not matter.
struct Grow {
  CsrView A;
  Round round;
  Span<Index> cell;
  Span<Round> joined;
  Span<int> last_growth;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    if (joined[i] != 0) return;
    Index nearest = INT32_MAX;
    for (const Offset k : team.share(A.row(i))) {
      const Index j = A.col[k];
      const Round when = j < joined.size ? joined[j] : 0;
      if (when != 0 && when < round) nearest = smaller(nearest, cell[j]);
    }
    nearest = team.min(nearest);
    if (!team.leads() || nearest == INT32_MAX) return;
    cell[i] = nearest;
    joined[i] = round;
    if (last_growth[0] != round) last_growth[0] = round;
  }
};

struct Arrange {
  Span<const std::uint32_t> origins;
  Span<const Index> sorted_cells;
  Span<Index> order;
  Span<Index> place;
  Span<Index> cell_starts;

  CAIRN_HD void operator()(Index position) const {
    order[position] = static_cast<Index>(origins[position]);
    place[origins[position]] = position;
    if (position < cell_starts.size)
      cell_starts[position] = static_cast<Index>(lower_bound(sorted_cells, position));
  }
};

Buffer<Index> nearest_seeds(const Exec& exec, const Csr& A, Index run, Index seeds) {
  Buffer<Index> cell(exec, A.rows);
  Buffer<Round> joined(exec, A.rows);
  for_each(exec, {A.rows, cell.bytes() + joined.bytes()}, Sow{run, seeds, cell.span(), joined.span()});
  Buffer<Index> strong(exec, A.entries());
  for_each_row(exec, A.pass(16, 0), KeepStrong{A.view(), strong.span()});

  Buffer<int> last_growth = zeros<int>(exec, 1);
  const Work work{A.rows, joined.bytes(), lanes_for(A.rows, A.entries())};
  int round = 1;
  for (const Span<const Index> couplings : {strong.view(), A.col.view()}) {
    exec.ledger().current().kernel_bytes += couplings.bytes();
    for (const int end = round + most_rounds; round < end;) {
      for (const int batch_end = round + rounds_per_wait; round < batch_end;) {
        for_each_row(exec, work,
                     Grow{{A.ptr.view(), couplings},
                          static_cast<Round>(++round),
                          cell.span(),
                          joined.span(),
                          last_growth.span()});
      }
      if (download_one(exec, last_growth.view(), 0) < round) break;
    }
  }
  return cell;
}

}  // namespace

Subdomains find_subdomains(const Exec& exec, const Csr& A, Index most_rows) {
  if (A.rows <= most_rows) {
    return {counting_from<Index>(exec, 0, A.rows), counting_from<Index>(exec, 0, A.rows),
            upload(exec, std::vector<Index>{0, A.rows}), A.rows};
  }
  // Cells vary by two fifths around their mean, so few of this size must be cut.
  const Index run = larger(most_rows - most_rows / 4, 2);
  const Index seeds = A.rows / run;
  Buffer<Index> cells = nearest_seeds(exec, A, run, seeds);
  const Buffer<std::uint32_t> origins = sort_keys(exec, cells, seeds);
  Subdomains result{{exec, A.rows}, {exec, A.rows}};
  Buffer<Index> cell_starts(exec, seeds + 1);
  for_each(
      exec, {A.rows, 3 * origins.bytes()},
      Arrange{origins.view(), cells.view(), result.order.span(), result.place.span(), cell_starts.span()});

  std::vector<Index> bounds = download(cell_starts);
  bounds.push_back(A.rows);
  std::vector<Index> starts{0};
  for (const Index c : below(seeds + 1)) {
    const Offset rows = bounds[c + 1] - bounds[c];
    const Offset pieces = ceil_div(rows, most_rows);
    for (const Offset piece : below(pieces)) {
      starts.push_back(static_cast<Index>(bounds[c] + rows * (piece + 1) / pieces));
      result.largest = larger(result.largest, starts.back() - starts.end()[-2]);
    }
  }
  result.starts = upload(exec, starts);
  return result;
}

}  // namespace cairn
