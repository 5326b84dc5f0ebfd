// What a file holds, once its header has been read and before its data is.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "drivers/common/linear_system.hpp"

namespace cairn {

// Rank r owns the rows from starts[r] up to starts[r + 1].
using RowStarts = std::vector<Global>;

// One rank's rows of some vectors.
using Vectors = std::vector<Array<double>>;

struct StoredVectors {
  std::string place;  // Where their size is given, for messages.
  Global rows = 0;
  Global columns = 0;
  std::function<Vectors(const RowStarts&)> read;  // Collective. The values are finite.
};

// A square matrix with at least one row.
struct StoredSystem {
  std::string place;
  Global rows = 0;
  double entries = 0;  // An estimate.
  // Collective. Columns ascend in each row, repeats are summed, and the diagonal is there and not zero.
  std::function<LocalRows(const RowStarts&)> read;
  int block_size = 0;  // If the file gives one.
  // Collective, and empty if the file holds no such vectors.
  std::function<StoredVectors()> rhs;
  std::function<StoredVectors()> guess;
};

// A false claim up to this size is cheap to follow to the line or row where it fails.
constexpr Offset small_claim = Offset{1} << 20;

// The largest value of the option block-size.
constexpr int largest_block = 255;

}  // namespace cairn
