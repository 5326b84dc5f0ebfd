// The problem that a command line of amg2006 names: a cube, or a semi-structured input.
#pragma once

#include <memory>

#include "drivers/amg2006/settings.hpp"
#include "drivers/compat/placed_system.hpp"

namespace cairn::amg2006 {

inline constexpr const char* default_input = "sstruct.in.AMG.FD";

// Building and writing are collective.
class Workload {
 public:
  virtual ~Workload() = default;

  // The lines that open the output.
  virtual std::string title() const = 0;
  // The heading and name of the first timing block.
  virtual std::string phase() const = 0;
  // On the host.
  virtual LinearSystem build(const RoomCheck& check) const = 0;
  // Where a solver with these options will work, if it can be made there.
  virtual compat::PlacedSystem place(const Options& options) const = 0;
  // -printsystem, before the solve and after it.
  virtual void write_system(const LinearSystem& system) const = 0;
  virtual void write_solution(std::span<const double> /*x*/) const {}
};

// Reads the input file, if there is one, and checks the rank count. `world` must outlive the result.
std::unique_ptr<Workload> make_workload(const Comm& world, const Settings& settings);

}  // namespace cairn::amg2006
