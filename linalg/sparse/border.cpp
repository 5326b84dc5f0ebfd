#include "linalg/sparse/border.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

template <class Team, class Row>
CAIRN_HD int count_ghosts(const Team& team, const Row& row, Index owned) {
  int count = 0;
  for (const Index e : team.share(below(row.length()))) count += row.column(e) >= owned ? 1 : 0;
  return count;
}

template <class Source>
struct FlagRow {
  Source source;
  Index owned;
  Span<std::uint8_t> flags;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const bool any = team.any(count_ghosts(team, source.row(i), owned) > 0);
    if (team.leads()) flags[i] = any;
  }
};

template <class Source>
struct CountGhosts {
  Source source;
  Index owned;
  Span<const Index> rows;
  Span<Offset> counts;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    const int count = team.sum(count_ghosts(team, source.row(rows[n]), owned));
    if (team.leads()) counts[n] = count;
  }
};

template <class Source>
struct CopyGhosts {
  Source source;
  Index owned;
  Span<const Index> rows;
  Span<const Offset> ptr;
  Span<Index> col;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    const auto row = source.row(rows[n]);
    Offset k = ptr[n] + team.sum_before(count_ghosts(team, row, owned));
    for (const Index e : team.share(below(row.length()))) {
      if (row.column(e) < owned) continue;
      col[k] = row.column(e) - owned;
      val[k++] = row[e].value;
    }
  }
};

struct Mark {
  Span<const Index> rows;
  Span<BorderMark> marks;

  CAIRN_HD void operator()(Index group) const {
    BorderMark mark{0, static_cast<Index>(lower_bound(rows, group << 5))};
    for (Index n = mark.before; n < rows.size && rows[n] >> 5 == group; ++n)
      mark.rows |= 1U << (rows[n] & 31);
    marks[group] = mark;
  }
};

}  // namespace

template <class Source>
Buffer<std::uint8_t> rows_with_ghosts(const Exec& exec, const Source& source, const Shape& shape,
                                      Index owned_columns) {
  Buffer<std::uint8_t> flags(exec, shape.rows);
  for_each_row(exec,
               {shape.rows, 4 * shape.entries + 9 * Offset{shape.rows}, lanes_for(shape.rows, shape.entries)},
               FlagRow<Source>{source, owned_columns, flags.span()});
  return flags;
}
template Buffer<std::uint8_t> rows_with_ghosts(const Exec&, const OffDiagonalRows&, const Shape&, Index);
template Buffer<std::uint8_t> rows_with_ghosts(const Exec&, const SlotRows&, const Shape&, Index);

template <class Source>
Border find_border(const Exec& exec, const Source& source, const Shape& shape, Index owned_columns,
                   Span<const std::uint8_t> has_ghosts) {
  Border border{owned_columns, Source::square, positions_of(exec, has_ghosts)};

  const auto rows = static_cast<Index>(border.rows.size());
  const Offset read = shape.entries / larger(shape.rows, 1) * rows;
  const Work work{rows, 12 * read, lanes_for(rows, read)};
  Csr& C = border.entries = {rows, shape.columns - owned_columns, {exec, Offset{rows} + 1}};
  for_each_row(exec, work,
               CountGhosts<Source>{source, owned_columns, border.rows.view(), C.ptr.span().from(1)});
  border.marks = {exec, ceil_div<Offset>(shape.rows, 32)};
  for_each(exec, {border.marks.size(), border.marks.bytes()}, Mark{border.rows.view(), border.marks.span()});
  C.col = {exec, counts_to_offsets(exec, C.ptr.span())};
  C.val = {exec, C.entries()};
  for_each_row(exec, work,
               CopyGhosts<Source>{source, owned_columns, border.rows.view(), C.ptr.view(), C.col.span(),
                                  C.val.span()});
  border.partial = {exec, Offset{rows} + Border::most_totals};
  return border;
}
template Border find_border(const Exec&, const OffDiagonalRows&, const Shape&, Index,
                            Span<const std::uint8_t>);
template Border find_border(const Exec&, const SlotRows&, const Shape&, Index, Span<const std::uint8_t>);

}  // namespace cairn
