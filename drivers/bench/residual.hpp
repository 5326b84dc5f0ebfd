// The benchmark's own check of an answer. It shares no code with any solver's products.
#pragma once

#include <map>
#include <span>

#include "drivers/peers/ghost_columns.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// Collective throughout. The arguments must outlive the object.
class ResidualCheck {
 public:
  ResidualCheck(const Comm& world, const LinearSystem& system);

  // |b - A x| / |b| in fp64, where A has `values` on the system's pattern.
  double operator()(std::span<const double> values, std::span<const double> x) const;

 private:
  std::vector<double> fetch_ghosts(std::span<const double> x) const;

  const Comm& world_;
  const LinearSystem& system_;
  GhostColumns ghosts_;
  std::map<int, std::vector<Global>> wanted_by_;
};

}  // namespace cairn
