// One rank's matrix in the form in which the solve multiplies by it. The products are in spmv.hpp.
#pragma once

#include <memory>
#include <optional>

#include "amg/sparse/slicing.hpp"
#include "amg/sparse/vendor.hpp"

namespace cairn {

enum class Format { automatic, csr, sliced };

struct OperatorOptions {
  Format format = Format::automatic;  // Sliced matrices take fp32 vectors only.
  bool vendor = false;                // cuSPARSE, on a GPU, for fp64 vectors only.
  double scale = 1;                   // A power of two that multiplies the matrix.
  bool with_tails = false;
  bool avoid_padding = false;  // Saves a device's memory, and costs a little time.
};

// Rows are split in blocks of this many into those that need no ghost values and the rest.
inline constexpr int block_rows = 32;

struct Operator {
  const Exec* exec = nullptr;
  Shape shape{};
  double scale = 1;
  std::optional<Sliced> sliced;
  std::shared_ptr<const Csr> csr;  // Without the scale. Null if the matrix is sliced.
  std::shared_ptr<VendorSpmv> vendor;
  bool split = false;
  Buffer<Index> inner_blocks;
  Buffer<Index> border_blocks;
};

// Columns from `owned_columns` on are ghosts.
Operator make_operator(const Exec& exec, std::shared_ptr<const Csr> A, Index owned_columns,
                       const OperatorOptions& options);
Operator make_operator(const Exec& exec, const SlotRows& P, const Shape& shape, Index owned_columns,
                       const OperatorOptions& options);
Operator make_operator(const Exec& exec, const TransposedRows& R, const Shape& shape,
                       const OperatorOptions& options);

}  // namespace cairn
