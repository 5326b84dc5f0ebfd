#include "linalg/dist/blocks.hpp"

#include "linalg/dist/refusal.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// One of the two spans is empty.
struct IntegerView {
  Span<const std::int32_t> narrow;
  Span<const std::int64_t> wide;

  CAIRN_HD Offset size() const { return narrow.size + wide.size; }
  CAIRN_HD Offset operator[](Offset k) const { return wide.empty() ? narrow[k] : wide[k]; }
};

IntegerView view_of(const IntegerBuffer& integers) {
  if (const auto* wide = std::get_if<Buffer<std::int64_t>>(&integers)) return {{}, wide->view()};
  return {std::get<Buffer<std::int32_t>>(integers).view(), {}};
}

struct RowBlockView {
  IntegerView ptr;
  IntegerView col;

  CAIRN_HD Range<Offset> row(Index i) const {
    return ptr.size() == 0 ? Range<Offset>{0, 0} : Range<Offset>{ptr[i], ptr[i + 1]};
  }
  CAIRN_HD bool holds(Index i) const {
    const Range<Offset> span = row(i);
    return span.first >= 0 && span.first <= span.last && span.last <= col.size() &&
           (i > 0 || span.first == 0);
  }
};

// The first row with each fault.
struct BlockFaults {
  Index offsets = no_row;
  Index diagonal_block = no_row;
  Index off_diagonal_block = no_row;

  CAIRN_HD void merge(const BlockFaults& other) {
    offsets = smaller(offsets, other.offsets);
    diagonal_block = smaller(diagonal_block, other.diagonal_block);
    off_diagonal_block = smaller(off_diagonal_block, other.off_diagonal_block);
  }
};

// The diagonal block's entries go after the leading entries of the other block that lie to its left.
template <class Id>
struct JoinRow {
  using Sum = BlockFaults;
  RowBlockView own;
  RowBlockView others;
  Span<const Global> global;
  Global first;
  Global total;
  Span<Offset> ptr;
  Span<Id> col;
  Span<std::uint32_t> origins;

  // -1 if there is none.
  CAIRN_HD Global global_column(Offset k) const {
    const Offset position = others.col[k];
    return position >= 0 && position < global.size && global[position] < total ? global[position] : -1;
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, BlockFaults& faults) const {
    if (!own.holds(i) || !others.holds(i)) return faults.merge({i, no_row, no_row});
    const Range<Offset> near = own.row(i);
    const Range<Offset> far = others.row(i);
    Offset left = far.first;
    while (left < far.last && global_column(left) < first) ++left;
    if (team.leads() && i == 0) ptr[0] = 0;
    if (team.leads()) ptr[i + 1] = near.last + far.last;

    for (const Offset k : team.share(near)) {
      const Offset j = own.col[k];
      if (j < 0 || j >= ptr.size - 1) faults.merge({no_row, i, no_row});
      col[left + k] = static_cast<Id>(first + smaller(j, ptr.size));
      origins[left + k] = static_cast<std::uint32_t>(k);
    }
    for (const Offset k : team.share(far)) {
      const Global j = global_column(k);
      if (j < 0) faults.merge({no_row, no_row, i});
      const Offset place = k + (k < left ? near.first : near.last);
      col[place] = static_cast<Id>(j);
      origins[place] = static_cast<std::uint32_t>(own.col.size() + k);
    }
  }
};

}  // namespace

template <class Id>
JoinedRows<Id> join_blocks(const Exec& exec, const Partition& partition, IntegerBuffer offsets,
                           IntegerBuffer columns, RawOffDiagonal off_diagonal) {
  const RowBlockView own{view_of(offsets), view_of(columns)};
  const RowBlockView others{view_of(off_diagonal.offsets), view_of(off_diagonal.columns)};
  const Index rows = partition.count();
  const Offset entries = own.col.size() + others.col.size();
  require_mappable(entries);
  JoinedRows<Id> joined{{exec, Offset{rows} + 1}, {exec, entries}, {exec, entries}};
  const Work work{rows, 3 * joined.columns.bytes() + 2 * joined.ptr.bytes(),
                  power_of_two(static_cast<double>(entries) / larger(rows, 1))};
  const BlockFaults faults = for_each_row(
      exec, work,
      JoinRow<Id>{own, others, off_diagonal.global_columns.view(), partition.first(), partition.total(),
                  joined.ptr.span(), joined.columns.span(), joined.origins.span()});
  refuse_row(partition, faults.offsets, "has offsets that do not ascend from 0");
  refuse_row(partition, faults.diagonal_block, "has an entry of the diagonal block outside that block");
  refuse_row(partition, faults.off_diagonal_block,
             "has an entry of the off-diagonal block outside that block's columns, or outside the matrix");
  return joined;
}
template JoinedRows<Index> join_blocks(const Exec&, const Partition&, IntegerBuffer, IntegerBuffer,
                                       RawOffDiagonal);
template JoinedRows<Global> join_blocks(const Exec&, const Partition&, IntegerBuffer, IntegerBuffer,
                                        RawOffDiagonal);

}  // namespace cairn
