// One rank's matrix in the form in which the solve multiplies by it. The products are in spmv.hpp.
#pragma once

#include <memory>
#include <optional>

#include "linalg/sparse/block_operator.hpp"
#include "linalg/sparse/border.hpp"
#include "linalg/sparse/cusparse.hpp"
#include "linalg/sparse/long_rows.hpp"
#include "linalg/sparse/slicing.hpp"

namespace cairn {

// cuSPARSE takes fp64 vectors only, and is CSR where there is no GPU.
enum class Format { automatic, csr, sliced, cusparse };

struct OperatorOptions {
  Format format = Format::automatic;
  double scale = 1;                 // A power of two that multiplies the matrix.
  Values values = Values::rounded;  // Of a sliced matrix. The host keeps exact ones in CSR.
  bool avoid_padding = false;       // Saves a device's memory, and costs a little time.
};

struct Operator {
  const Exec* exec = nullptr;
  Shape shape{};
  double scale = 1;
  std::optional<Sliced> sliced;
  std::shared_ptr<const Csr> csr;               // Without the scale. Null if the matrix is sliced.
  std::shared_ptr<const BlockOperator> blocks;  // Null unless it is stored by blocks. Has the scale.
  ExternalSpmv external;                        // Empty unless a library multiplies.
  std::optional<Border> border;  // Empty if there are no ghosts, or if a product takes them with the rest.
  LongRows long_rows;            // Empty unless the matrix is CSR on a device.

  // Whether it is sliced with values that are not exact.
  bool rounded() const { return sliced && !sliced->exact; }
  // Whether its products can go into a graph.
  bool recordable() const { return !external; }
  // Whether some of its rows can be multiplied without the others.
  bool divisible() const { return !external && !blocks; }
};

// A small matrix stays in the cache, and its product is bound by latency. Neither packing it nor overlapping
// its exchange can pay, least of all where a packed matrix would need a second launch for its ghosts.
inline bool is_small(const Exec& exec, const Shape& shape, bool has_ghosts) {
  if (exec.on_host()) return shape.entries < 50000;
  return shape.entries < (has_ghosts ? 1500000 : 500000);
}

// Columns from `owned_columns` on are ghosts. A shape may count more entries than there are, but no fewer.
Operator make_operator(const Exec& exec, std::shared_ptr<const Csr> A, Index owned_columns,
                       const OperatorOptions& options);
Operator make_operator(const Exec& exec, const SlotRows& P, const Shape& shape, Index owned_columns,
                       const OperatorOptions& options);
Operator make_operator(const Exec& exec, const TransposedRows& R, const Shape& shape,
                       const OperatorOptions& options);

}  // namespace cairn
