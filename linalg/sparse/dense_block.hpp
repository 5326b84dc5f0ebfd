// One rank's rows of a dense matrix with few columns, such as coordinates or a basis.
#pragma once

#include "linalg/exec/buffer.hpp"

namespace cairn {

struct DenseBlock {
  Index rows = 0;
  int columns = 0;        // 0 when there is no such matrix.
  Buffer<double> values;  // Row by row.
};

inline DenseBlock clone(const Exec& exec, const DenseBlock& block) {
  return {block.rows, block.columns, clone(exec, block.values)};
}

// The same matrix, whose `values` were given column by column.
DenseBlock from_columns(const Exec& exec, const DenseBlock& block);

}  // namespace cairn
