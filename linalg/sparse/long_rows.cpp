#include "linalg/sparse/long_rows.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

template <class Source>
struct FlagLongRow {
  using Sum = Maximum<Index>;
  Source source;
  Span<std::uint8_t> flags;

  CAIRN_HD void operator()(Index i, Sum& longest) const {
    const Index length = source.row(i).length() + (Source::square ? 1 : 0);
    flags[i] = length > gpu_sizes::long_row;
    longest.merge({length});
  }
};

}  // namespace

template <class Source>
LongRows find_long_rows(const Exec& exec, const Source& source, Index rows) {
  if (!expects_long_rows(exec)) return {};
  Buffer<std::uint8_t> flags(exec, rows);
  const Index longest =
      for_each(exec, {rows, 9 * Offset{rows}}, FlagLongRow<Source>{source, flags.span()}).value;
  if (longest <= gpu_sizes::long_row) return {};
  LongRows found{positions_of(exec, flags.view())};
  // A row's own few lanes add up its pieces, so those are longer than they are many.
  const double to_fill = lanes_to_fill(found.rows.size()) / gpu_sizes::warp_lanes;
  found.pieces = power_of_two(smaller(std::sqrt(longest) / 2, 4 * to_fill), 1, 512);
  found.sums = {exec, found.rows.size() * found.pieces * batch_width};
  return found;
}
template LongRows find_long_rows(const Exec&, const OffDiagonalRows&, Index);
template LongRows find_long_rows(const Exec&, const SlotRows&, Index);
template LongRows find_long_rows(const Exec&, const TransposedRows&, Index);

}  // namespace cairn
