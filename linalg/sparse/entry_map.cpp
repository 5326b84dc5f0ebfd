#include "linalg/sparse/entry_map.hpp"

#include "cairn/error.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

// Ranking compares every pair of a row's entries. Beyond this length a sort is cheaper.
constexpr Offset longest_ranked_row = 256;

struct MoveEntry {
  Span<const Index> col;
  Span<const std::uint32_t> origins;
  Span<Index> sorted_col;
  Span<std::uint32_t> sorted_origins;

  CAIRN_HD void operator()(Offset from, Offset to) const {
    sorted_col[to] = col[from];
    sorted_origins[to] = origins.empty() ? static_cast<std::uint32_t>(from) : origins[from];
  }
};

// An entry's place is the number of entries that must come before it. Counts the entries of longer rows.
struct RankShortRow {
  using Sum = Totals<Offset, 1>;
  Span<const Offset> ptr;
  MoveEntry move;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Sum& left) const {
    const Offset first = ptr[i];
    if (const Offset length = ptr[i + 1] - first; length > longest_ranked_row) {
      if (team.leads()) left[0] += length;
      return;
    }
    const Span<const Index> row = move.col.first(ptr[i + 1]).from(first);
    const auto length = static_cast<int>(row.size);
    for (const int e : team.share(below(length))) {
      const Index mine = row[e];
      int place = 0;
      for (int other = 0; other < length; ++other) place += row[other] < mine + (other < e ? 1 : 0) ? 1 : 0;
      move(first + e, first + place);
    }
  }
};

struct LongLength {
  Span<const Offset> ptr;
  Span<Offset> lengths;

  CAIRN_HD void operator()(Index i) const {
    const Offset length = ptr[i + 1] - ptr[i];
    lengths[i] = length > longest_ranked_row ? length : 0;
  }
};

struct KeyOfLongEntry {
  CsrView A;
  Span<const Offset> starts;
  Global columns;
  Span<Global> keys;

  CAIRN_HD void operator()(Offset n) const {
    const Offset i = lower_bound(starts, n + 1) - 1;
    keys[n] = i * columns + A.col[A.ptr[i] + n - starts[i]];
  }
};

struct MoveLongEntry {
  Span<const Offset> ptr;
  Span<const Offset> starts;
  Global columns;
  Span<const Global> keys;
  Span<const std::uint32_t> came_from;
  MoveEntry move;

  CAIRN_HD void operator()(Offset n) const {
    const Offset i = keys[n] / columns;
    move(ptr[i] - starts[i] + came_from[n], ptr[i] - starts[i] + n);
  }
};

void sort_long_rows(const Exec& exec, const Csr& A, const MoveEntry& move) {
  Buffer<Offset> starts(exec, A.ptr.size());
  for_each(exec, {A.rows, 2 * starts.bytes()}, LongLength{A.ptr.view(), starts.span().from(1)});
  Buffer<Global> keys(exec, counts_to_offsets(exec, starts.span()));
  for_each(exec, {keys.size(), 2 * keys.bytes()},
           KeyOfLongEntry{A.view(), starts.view(), A.columns, keys.span()});
  const Buffer<std::uint32_t> came_from = sort_keys(exec, keys, Global{A.rows} * A.columns);
  for_each(exec, {keys.size(), 3 * keys.bytes()},
           MoveLongEntry{A.ptr.view(), starts.view(), A.columns, keys.view(), came_from.view(), move});
}

struct CountRepeats {
  using Sum = Totals<Offset, 1>;
  CsrView A;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Sum& repeats) const {
    for (const Offset k : team.share(Range<Offset>{A.ptr[i] + 1, A.ptr[i + 1]}))
      repeats[0] += A.col[k] == A.col[k - 1] ? 1 : 0;
  }
};

struct MarkRunStarts {
  CsrView A;
  Span<Offset> starts;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    for (const Offset k : team.share(A.row(i))) starts[k] = k == A.ptr[i] || A.col[k] != A.col[k - 1] ? 1 : 0;
  }
};

struct KeepRunStarts {
  CsrView A;
  Span<const Offset> places;
  Span<Offset> ptr;
  Span<Index> col;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    if (team.leads()) ptr[i + 1] = places[A.ptr[i + 1]];
    for (const Offset k : team.share(A.row(i))) {
      if (places[k] < places[k + 1]) col[places[k]] = A.col[k];
    }
  }
};

Buffer<Offset> merge_duplicates(const Exec& exec, Csr& A) {
  Buffer<Offset> places(exec, A.entries() + 1);
  for_each_row(exec, A.pass(12, 0), MarkRunStarts{A.view(), places.span().from(1)});
  Buffer<Index> col(exec, counts_to_offsets(exec, places.span()));
  Buffer<Offset> ptr = zeros<Offset>(exec, A.ptr.size());
  for_each_row(exec, A.pass(16, 8), KeepRunStarts{A.view(), places.view(), ptr.span(), col.span()});
  A.ptr = std::move(ptr);
  A.col = std::move(col);
  return places;
}

struct GatherValue {
  Span<const std::uint32_t> origins;
  Span<const double> given;
  Span<double> values;

  CAIRN_HD double load(Offset k) const { return given[origins[k]]; }
  CAIRN_HD void operator()(Offset k, double value) const { values[k] = value; }
};

struct SumRun {
  Span<const std::uint32_t> origins;
  Span<const Offset> places;
  Span<const double> given;
  Span<double> values;

  CAIRN_HD void operator()(Offset k) const {
    if (places[k] == places[k + 1]) return;
    double sum = 0;
    for (Offset run = k; run < origins.size && places[run + 1] == places[k + 1]; ++run)
      sum += given[origins[run]];
    values[places[k]] = sum;
  }
};

}  // namespace

void require_mappable(Offset entries) {
  if (entries > UINT32_MAX)
    throw Error(Fault::bad_input, "one rank would reorder more than 2^32 entries; use more ranks");
}

EntryMap order_rows(const Exec& exec, Csr& A, Buffer<std::uint32_t> origins) {
  require_mappable(A.entries());
  Buffer<Index> col(exec, A.entries());
  EntryMap map{{exec, A.entries()}};
  const MoveEntry move{A.col.view(), origins.view(), col.span(), map.origins.span()};
  Work ranking = A.pass(12, 0);
  ranking.lanes = power_of_two(static_cast<double>(A.entries()) / larger(A.rows, 1));  // Its stores coalesce.
  if (for_each_row(exec, ranking, RankShortRow{A.ptr.view(), move})[0] > 0) sort_long_rows(exec, A, move);
  A.col = std::move(col);
  origins = {};
  if (for_each_row(exec, A.pass(4, 0), CountRepeats{A.view()})[0] > 0) map.places = merge_duplicates(exec, A);
  return map;
}

Buffer<double> mapped_values(const Exec& exec, const EntryMap& map, Buffer<double> given, Offset entries) {
  if (map.origins.empty()) return given;
  Buffer<double> values(exec, entries);
  const Work work{given.size(), given.bytes() + map.origins.bytes() + map.places.bytes() + values.bytes()};
  if (map.places.empty()) {
    for_each_element(exec, work, GatherValue{map.origins.view(), given.view(), values.span()});
  } else {
    for_each(exec, work, SumRun{map.origins.view(), map.places.view(), given.view(), values.span()});
  }
  return values;
}

}  // namespace cairn
