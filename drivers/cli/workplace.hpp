// The memory in which a program generates its problem.
#pragma once

#include <optional>

#include "drivers/common/linear_system.hpp"
#include "linalg/dist/comm.hpp"
#include "linalg/exec/gpu.hpp"

namespace cairn {

// The device of a solver with these options, if its finest level will be there. Otherwise the host.
class Workplace {
 public:
  // Collective. `size` is of this rank's share of the matrix.
  Workplace(const Comm& world, const Options& options, ShareSize size);

  const Exec& exec() const { return *exec_; }

 private:
  Ledger ledger_;
  std::optional<GpuScope> gpu_;
  std::unique_ptr<Exec> exec_;
};

}  // namespace cairn
