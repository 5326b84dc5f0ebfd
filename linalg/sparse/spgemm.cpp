#include "linalg/sparse/spgemm.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/convert.hpp"
#include "linalg/sparse/cusparse.hpp"
#include "linalg/sparse/long_rows.hpp"
#include "linalg/sparse/product_terms.hpp"
#include "linalg/sparse/row_builder.hpp"

namespace cairn {
namespace {

struct TermMagnitude {
  TransposeView R;
  Span<const double> norms;
  Span<double> magnitudes;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index row) const {
    const double magnitude = term_magnitude(team, R, norms, row);
    if (team.leads()) magnitudes[row] = magnitude;
  }
};

// Adds the first entries of `row` times P, whose weights are fp32. A CPU cannot predict how many slots a row
// of P uses, so it lists the used ones without a branch before it adds any.
CAIRN_HD void add_times(const SerialTable& row, Index entries, const EllView& P, SerialTable& result) {
  constexpr int room = 256;
  Slot slots[room];
  double values[room];
  for (Index e = 0; e < entries;) {
    int count = 0;
    for (const Index last = smaller(entries, e + (room >> P.width_bits)); e < last; ++e) {
      const auto value = static_cast<double>(row.value(e));
      const Offset start = P.start(row.column(e));
      for (const Offset first : Range<Offset>{start, start + P.width(), 4}) {
        memcpy(slots + count, &P.slots[first], sizeof(FourSlots));
        for (int n = 0; n < 4; ++n) values[count + n] = value;
        for (int n = 0; n < 4; ++n) count += P.slots[first + n].column != no_column ? 1 : 0;
      }
    }
    result.add_all(count, [&](Offset n) {
      return SerialTable::Term{slots[n].column, static_cast<std::int64_t>(values[n] * slots[n].weight)};
    });
  }
}

template <bool SharesLongRows>
struct TripleRow {
  static constexpr bool has_values = true;
  LeftProduct RA;
  Span<const double> magnitudes;

  template <class Team>
  CAIRN_HD double operator()(const Team& team, Index row, TableOf<Team>& inner, TableOf<Team>& result) const {
    const double scale = product_scale(magnitudes[row]);
    team.sync();
    RA.add_row<SharesLongRows>(team, row, scale, inner);
    inner.close(team);

    const EllView& P = RA.R.P;
    const Range<Index> entries = team.share(below(inner.overflowed() ? 0 : inner.count()));
    if constexpr (std::is_same_v<Team, SerialTeam>) {
      for (const Index e : entries) prefetch(P.slots.data + P.start(inner.column(e)));
      if (P.exact.empty()) {
        add_times(inner, entries.last, P, result);
        return inverse_of_power(scale);
      }
    }
    CAIRN_NO_UNROLL
    for (const Index e : entries) {
      const auto value = static_cast<double>(inner.value(e));
      P.for_row(inner.column(e), [&](Index column, double weight) {
        result.add(team, column, static_cast<std::int64_t>(value * weight));
      });
    }
    return inverse_of_power(scale);
  }
};

// Each sum is the row of its first term in `extra`. The other rows stay empty.
struct SummedRow {
  static constexpr bool has_values = true;
  CsrView own;
  CsrView extra;
  GroupsView targets;
  Span<const double> magnitudes;

  template <class Team>
  CAIRN_HD double operator()(const Team& team, Index position, TableOf<Team>& /*inner*/,
                             TableOf<Team>& result) const {
    if (!targets.starts_group(position)) return 0;
    const Index row = targets.keys[position];
    const double scale = fixed_point_scale(largest_weight * magnitudes[row], 62);
    const auto add = [&](const CsrView& from, Index i) {
      for (const Offset k : team.share(from.row(i))) {
        result.add(team, from.col[k], static_cast<std::int64_t>(from.val[k] * scale));
      }
    };
    team.sync();
    add(own, row);
    targets.for_members(position, [&](Index k) { add(extra, k); });
    return inverse_of_power(scale);
  }
};

struct MarkReplaced {
  GroupsView targets;
  Span<Index> replacements;

  CAIRN_HD void operator()(Index k) const {
    if (targets.starts_group(k)) replacements[targets.keys[k]] = k;
  }
};

// The rows of `own`, with some replaced by rows of `summed`.
struct SplicedRows {
  CsrView own;
  CsrView summed;
  Span<const Index> replacements;  // Negative where there is none.

  struct Row {
    const Index* col;
    const double* val;
    Index entries;

    CAIRN_HD Index length() const { return entries; }
    CAIRN_HD RowEntry operator[](Index e) const { return {col[e], val[e]}; }
  };
  CAIRN_HD static Row row_of(const CsrView& A, Index i) {
    return {A.col.data + A.ptr[i], A.val.data + A.ptr[i], static_cast<Index>(A.row(i).size())};
  }
  CAIRN_HD Row row(Index i) const {
    return replacements[i] < 0 ? row_of(own, i) : row_of(summed, replacements[i]);
  }
};

Buffer<double> term_magnitudes(const Exec& exec, const Transpose& R, Span<const double> norms,
                               const EllMatrix& P) {
  Buffer<double> magnitudes(exec, R.rows);
  for_each_row(exec, {R.rows, 4 * R.entries + P.bytes() + norms.bytes(), lanes_for(R.rows, 2 * R.entries)},
               TermMagnitude{{R, P}, norms, magnitudes.span()});
  return magnitudes;
}

}  // namespace

Product triple_product(const Exec& exec, const Transpose& R, const Csr& A, Span<const double> norms,
                       const EllMatrix& P, Index columns, const ProductOptions& options) {
  Buffer<double> magnitudes = term_magnitudes(exec, R, norms, P);
  if (options.kernels == ProductKernels::cusparse && exec.backend() == Backend::cuda) {
    const Csr restriction = to_csr(exec, TransposedRows{{R, P}}, R.rows, A.rows);
    const Csr AP = cusparse_product(exec, A, to_csr(exec, SlotRows{P.view()}, A.columns, columns));
    return {cusparse_product(exec, restriction, AP), std::move(magnitudes)};
  }
  const auto build = [&](const auto& source) {
    const Offset bytes = A.bytes() + P.bytes() + 4 * R.entries;
    return build_rows(exec, source, R.rows, {A.columns, columns}, bytes, options.first_capacity);
  };
  // With fewer than four lanes per row of A, a warp has more rows under way than the cache holds.
  const LeftProduct RA(R, A, P, {.entries = 6, .least_lanes = 4});
  Csr C = expects_long_rows(exec) ? build(TripleRow<true>{RA, magnitudes.view()})
                                  : build(TripleRow<false>{RA, magnitudes.view()});
  return {std::move(C), std::move(magnitudes)};
}

// Only the rows that gain entries go through tables.
Csr add_rows(const Exec& exec, const Csr& own, const Csr& extra, const GroupsView& targets,
             Span<const double> magnitudes) {
  const SummedRow source{own.view(), extra.view(), targets, magnitudes};
  const Csr summed = build_rows(exec, source, extra.rows, {1, own.columns}, 2 * extra.bytes(), 0);
  Buffer<Index> replacements(exec, own.rows);
  exec.set_bytes(replacements.data(), 0xFF, replacements.bytes());
  for_each(exec, {extra.rows, 12 * Offset{extra.rows}}, MarkReplaced{targets, replacements.span()});
  return to_csr(exec, SplicedRows{own.view(), summed.view(), replacements.view()}, own.rows, own.columns);
}

}  // namespace cairn
