#include "amg/solver/memory_fit.hpp"

#include "amg/solver/policy/placement.hpp"
#include "amg/solver/policy/solve.hpp"

namespace cairn {

bool fits_in_memory(const Comm& comm, const std::function<void()>& work) {
  try {
    comm.collectively(work);
    return true;
  } catch (const Error& error) {
    if (error.fault() != Fault::out_of_memory) throw;
    return false;
  }
}

const Exec& MemoryFit::finest_place(const Config& config) const {
  return context_.exec(place_for({config, {}, resources_}, 0, 0));
}

bool MemoryFit::fits(const Config& config, const std::function<void()>& work) {
  const bool may_economise = Plan{config, {}, resources_}.spends_memory_on_speed();
  int& host_levels = resources_.host_levels;
  try {
    context_.comm.collectively(work);
    return true;
  } catch (const Error& error) {
    // The fault and the message are all that the ranks know alike of a failure.
    const bool on_host = std::string_view(error.what()).starts_with("out of host memory");
    const bool may_move = !on_host && context_.device && config.device != DeviceChoice::gpu &&
                          config.placement.empty() && host_levels < config.max_levels;
    if (error.fault() != Fault::out_of_memory || !(may_move || may_economise)) throw;
  }
  if (!may_economise)
    host_levels = host_levels < policy::most_levels_moved_singly ? host_levels + 1 : config.max_levels;
  resources_.short_of_memory = true;
  return false;
}

}  // namespace cairn
