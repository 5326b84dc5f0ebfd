#include "linalg/sparse/dense_block.hpp"

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct GatherRow {
  Span<const double> by_columns;
  Index rows;
  int columns;
  Span<double> by_rows;

  CAIRN_HD void operator()(Offset i) const {
    for (const Offset c : below<Offset>(columns)) by_rows[i * columns + c] = by_columns[c * rows + i];
  }
};

}  // namespace

DenseBlock from_columns(const Exec& exec, const DenseBlock& block) {
  DenseBlock turned{block.rows, block.columns, {exec, block.values.size()}};
  for_each(exec, {block.rows, 2 * block.values.bytes()},
           GatherRow{block.values.view(), block.rows, block.columns, turned.values.span()});
  return turned;
}

}  // namespace cairn
