// What the level loop asks of a multigrid method.
#pragma once

#include <functional>
#include <optional>

#include "linalg/dist/galerkin.hpp"
#include "linalg/dist/packed_transfer.hpp"
#include "linalg/sparse/dense_block.hpp"
#include "relax/smoother.hpp"

namespace cairn {

// From a level to the next. It lives where the finer level does. Calls are collective, except `fits`.
class Transfer {
 public:
  virtual ~Transfer() = default;
  // R A P, also for an update. `norms` are A's row_norms.
  virtual DistMatrix coarse_matrix(const DistMatrix& A, Span<const double> norms,
                                   const GalerkinOptions& options) = 0;
  virtual PackedTransfer pack(const OperatorOptions& options) const = 0;
  // Whether this rank's part can serve a new A.
  virtual bool fits(const DistMatrix& A) const = 0;
  // Drops what coarse_matrix has recorded about A's pattern.
  virtual void forget_pattern() {}
  virtual RowRanges ranges() const = 0;
};

struct Step {
  std::unique_ptr<Transfer> transfer;
  LevelHints hints;  // For the smoother of the level that was coarsened.
};

// Given who would own the coarse points if none moved, says who is to own them. Only whole ranks merge.
using CoarseOwners = std::function<Partition(const Partition&)>;

// A method holds its settings, and whatever it carries from one level to the next.
class Method {
 public:
  virtual ~Method() = default;
  // As the option `method` calls it.
  virtual const char* name() const = 0;
  // Collective over A.comm(), and called for each level in turn. A need not be in the place of the level
  // before it. Empty when coarsening stalls.
  virtual std::optional<Step> coarsen(const DistMatrix& A, const CoarseOwners& owners) = 0;
};

// What a caller knows about the problem besides A. Either may have no columns.
struct Geometry {
  DenseBlock coordinates;      // One row per node.
  DenseBlock near_null_space;  // One row per row of A.
};

}  // namespace cairn
