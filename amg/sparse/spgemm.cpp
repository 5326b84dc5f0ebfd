#include "amg/sparse/spgemm.hpp"

#include <algorithm>

#include "amg/core/launch.hpp"
#include "amg/core/primitives.hpp"
#include "amg/sparse/overflow.hpp"
#include "amg/sparse/row_sources.hpp"
#include "amg/sparse/table.hpp"

namespace cairn {
namespace {

// Longer rows are sorted in their table, and shorter ones as they are put in order.
constexpr Index longest_ranked = 256;

// Entries of a row's intermediate table and of its result.
struct Capacity {
  Index inner;
  Index result;

  Offset bytes() const { return Table::bytes_for(inner) + Table::bytes_for(result); }
};

struct TermMagnitude {
  TransposeView R;
  Span<const double> norms;
  Span<double> magnitudes;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index row) const {
    double largest = 0;
    for (const Offset k : team.share(R.row(row)))
      largest = larger(largest, fabs(R.weight(k)) * norms[R.column(k)]);
    largest = team.max(largest);
    if (team.leads()) magnitudes[row] = largest * static_cast<double>(R.row(row).size());
  }
};

// A row source fills `result` and returns the value of one fixed-point step.
struct TripleRow {
  TransposeView R;
  CsrView A;
  int lanes_a_row;  // Of A.
  Span<const double> magnitudes;

  template <class Team>
  CAIRN_HD double operator()(const Team& team, Index row, Table& inner, Table& result) const {
    const Range<Offset> terms = R.row(row);
    const double scale = fixed_point_scale(largest_weight * magnitudes[row], 63);
    team.sync();

    const int group = smaller(lanes_a_row, team.size());
    const int member = team.lane() & (group - 1);
    const int shift = lowest_set_bit(group);
    for (const Offset k :
         Range<Offset>{terms.first + (team.lane() >> shift), terms.last, team.size() >> shift}) {
      const double weight = R.weight(k) * scale;
      const Range<Offset> entries = A.row(R.column(k));
      const auto length = static_cast<Index>(entries.size());
      // The next entry is loaded while this one is added.
      const auto entry = [&](Index e) {
        return e < length ? RowEntry{A.col[entries.first + e], A.val[entries.first + e]} : RowEntry{};
      };
      RowEntry next = entry(member);
      for (Index e = member; e < length; e += group) {
        const RowEntry now = next;
        next = entry(e + group);
        inner.add(team, now.column, static_cast<std::int64_t>(weight * now.value));
      }
    }
    team.sync();

    for (const Index e : team.share(below(inner.overflowed() ? 0 : inner.count()))) {
      const auto value = static_cast<double>(inner.value(e));
      R.P.for_row(inner.column(e), [&](Index column, double weight) {
        result.add(team, column, static_cast<std::int64_t>(value * weight));
      });
    }
    return inverse_of_power(scale);
  }
};

struct SummedRow {
  CsrView own;
  CsrView extra;
  Span<const Offset> source_ptr;
  Span<const std::uint32_t> sources;
  Span<const double> magnitudes;

  template <class Team>
  CAIRN_HD double operator()(const Team& team, Index row, Table& /*inner*/, Table& result) const {
    const double scale = fixed_point_scale(largest_weight * magnitudes[row], 62);
    const auto add = [&](const CsrView& from, Index i) {
      for (const Offset k : team.share(from.row(i))) {
        result.add(team, from.col[k], static_cast<std::int64_t>(from.val[k] * scale));
      }
    };
    team.sync();
    add(own, row);
    for (const Offset k : Range<Offset>{source_ptr[row], source_ptr[row + 1]}) {
      add(extra, static_cast<Index>(sources[k]));
    }
    return inverse_of_power(scale);
  }
};

// Rows in the order in which they finish. `used` goes on counting when the arrays are full.
struct Heap {
  Span<Offset> used;
  Span<Offset> start;
  Span<Offset> length;
  Span<Index> col;
  Span<double> val;
};

// Builds rows into the heap or, when given `counts`, only measures a sample of them.
template <class Source>
struct BuildRow {
  Source source;
  Capacity capacity;
  Attempt attempt;
  Heap heap;
  Span<Capacity> counts;
  Index rows;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset i, std::byte* scratch) const {
    const Index row = counts.empty() ? attempt.row(i) : static_cast<Index>(scramble(i) % rows);
    Table inner(team, scratch, capacity.inner);
    Table result(team, scratch + Table::bytes_for(capacity.inner), capacity.result);
    const double step = source(team, row, inner, result);
    team.sync();
    if (!counts.empty()) {
      if (team.leads())
        counts[i] = {smaller(inner.count(), capacity.inner), smaller(result.count(), capacity.result)};
      return;
    }
    if (inner.overflowed() || result.overflowed()) return attempt.fail(team, row);

    const Index length = result.count();
    Offset start = 0;
    if (team.leads()) start = atomic_add(heap.used[0], length);
    if (length > longest_ranked) result.sort(team);
    start = team.max(start);
    if (team.leads()) {
      heap.start[row] = start;
      heap.length[row] = length;
    }
    if (start + length > heap.col.size) return;
    for (const Index e : team.share(below(length))) {
      heap.col[start + e] = result.column(e);
      heap.val[start + e] = static_cast<double>(result.value(e)) * step;
    }
  }
};

struct PutInOrder {
  Heap heap;
  Span<const Offset> ptr;
  Span<Index> col;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Offset first = ptr[i];
    const auto length = static_cast<Index>(ptr[i + 1] - first);
    const Span<const Index> columns = heap.col.from(heap.start[i]);
    for (const Index e : team.share(below(length))) {
      const Index column = columns[e];
      Index rank = e;
      if (length <= longest_ranked) {
        rank = 0;
        for (Index other = 0; other < length; ++other) rank += columns[other] < column ? 1 : 0;
      }
      col[first + rank] = column;
      val[first + rank] = heap.val[heap.start[i] + e];
    }
  }
};

struct Estimate {
  Capacity capacity;
  Offset entries;
};

// Tables that nearly every row fits, and room for the result, from a sample of the rows.
template <class Source>
Estimate estimate(const Exec& exec, const Source& source, Index rows, Capacity most) {
  constexpr int samples = 96;
  const Capacity roomy{smaller(most.inner, 4000), smaller(most.result, 1000)};
  Buffer<Capacity> counts(exec, samples);
  for_each_row(exec, {samples, 0, 256}, roomy.bytes(),
               BuildRow<Source>{source, roomy, {}, {}, counts.span(), rows});
  const std::vector<Capacity> sample = download(counts);
  const auto ample = [&](Index Capacity::*table) {
    std::vector<Index> sizes(samples);
    for (const int n : below(samples)) sizes[n] = sample[n].*table;
    std::sort(sizes.begin(), sizes.end());
    return sizes[samples - 2] + sizes[samples - 2] / 4 + 4;
  };
  double mean = 0;
  for (const Capacity& row : sample) mean += row.result / double{samples};
  // Emptier tables need fewer probes. A GPU's shared memory leaves room for that only in the smaller.
  const int spare = exec.on_host() ? 3 : 1;
  return {{spare * ample(&Capacity::inner), spare * ample(&Capacity::result) * 3 / 2},
          static_cast<Offset>(1.15 * mean * rows) + 100000};
}

// Each row is formed once. Only if the estimate of the result's size was too low is all done again.
template <class Source>
Csr build_rows(const Exec& exec, const Source& source, Index rows, Capacity most, Offset bytes_read,
               Index first_capacity) {
  Csr C{rows, most.result, {exec, Offset{rows} + 1}, {exec, 0}, {exec, 0}};
  if (rows == 0) {
    set_zero(exec, C.ptr.span());
    return C;
  }
  most = {larger(most.inner, 1), larger(most.result, 1)};
  auto [first, room] = first_capacity > 0 ? Estimate{{first_capacity, first_capacity}, first_capacity}
                                          : estimate(exec, source, rows, most);
  for (Buffer<Offset> start(exec, rows);;) {
    Buffer<Offset> used = zeros<Offset>(exec, 1);
    Buffer<Index> col(exec, room);
    Buffer<double> val(exec, room);
    const Heap heap{used.span(), start.span(), C.ptr.span().from(1), col.span(), val.span()};
    until_none_overflow(exec, rows, [&, first = first](const Attempt& attempt) {
      const Capacity capacity{attempt.capacity(first.inner, most.inner),
                              attempt.capacity(first.result, most.result)};
      const double fill_the_gpu = 1e5 / static_cast<double>(attempt.count);
      const int lanes = power_of_two(larger((capacity.inner + capacity.result) / 8.0, fill_the_gpu), 4, 256);
      for_each_row(exec, {attempt.count, bytes_read * attempt.count / rows, lanes}, capacity.bytes(),
                   BuildRow<Source>{source, capacity, attempt, heap, {}, rows});
    });
    const Offset entries = counts_to_offsets(exec, C.ptr.span());
    if (entries > room) {
      room = entries;
      continue;
    }
    C.col = {exec, entries};
    C.val = {exec, entries};
    for_each_row(exec, {rows, 36 * entries, power_of_two(0.3 * static_cast<double>(entries) / rows)},
                 PutInOrder{heap, C.ptr.view(), C.col.span(), C.val.span()});
    return C;
  }
}

}  // namespace

Buffer<double> term_magnitudes(const Exec& exec, const Transpose& R, Span<const double> norms,
                               const Slots& P) {
  Buffer<double> magnitudes(exec, R.rows);
  for_each_row(exec, {R.rows, 4 * R.entries + P.bytes() + norms.bytes(), lanes_for(R.rows, 2 * R.entries)},
               TermMagnitude{{R, P}, norms, magnitudes.span()});
  return magnitudes;
}

Product triple_product(const Exec& exec, const Transpose& R, const Csr& A, Span<const double> norms,
                       const Slots& P, Index columns, Index first_capacity) {
  Buffer<double> magnitudes = term_magnitudes(exec, R, norms, P);
  const int lanes_a_row = power_of_two(static_cast<double>(A.entries()) / (A.rows + 1) / 8);
  const TripleRow source{{R, P}, A.view(), lanes_a_row, magnitudes.view()};
  const Offset bytes = A.bytes() + P.bytes() + 4 * R.entries;
  return {build_rows(exec, source, R.rows, {A.columns, columns}, bytes, first_capacity),
          std::move(magnitudes)};
}

Csr add_rows(const Exec& exec, Index rows, const Csr& own, const Csr& extra, const Transpose& sources,
             Span<const double> magnitudes) {
  const SummedRow source{own.view(), extra.view(), sources.ptr.view(), sources.slot.view(), magnitudes};
  return build_rows(exec, source, rows, {1, own.columns}, own.bytes() + extra.bytes(), 0);
}

}  // namespace cairn
