// An Operator with the halo that feeds it.
#pragma once

#include "linalg/dist/halo.hpp"
#include "linalg/sparse/operator.hpp"

namespace cairn {

// Whether a vector's ghosts hold their owners' values.
enum class Ghosts { stale, current };

struct DistOperator {
  Operator local;
  std::shared_ptr<const Halo> halo;

  const Exec& exec() const { return *local.exec; }
  Index rows() const { return local.shape.rows; }
  // The length of a vector that it multiplies, ghosts included.
  Index columns() const { return local.shape.columns; }
};

}  // namespace cairn
