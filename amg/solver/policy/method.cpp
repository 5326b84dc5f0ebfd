#include "amg/solver/policy/method.hpp"

#include <fmt/format.h>

#include "amg/solver/policy/classical.hpp"

namespace cairn {

void choose_method(Plan& plan) {
  Config& config = plan.config;
  if (config.block_size == automatic) config.block_size = 1;
  if (plan.properties.rows % config.block_size != 0) {
    throw Error(Fault::bad_input, fmt::format("block-size {} does not divide the {} rows", config.block_size,
                                              plan.properties.rows));
  }
  if (config.method == MethodChoice::aggregation)
    throw Error(Fault::bad_input, "there is no aggregation method");
  config.method = MethodChoice::classical;
}

std::unique_ptr<Method> make_method(const Plan& plan, const Geometry& /*geometry*/) {
  return make_classical(
      [&plan](const std::vector<LevelSize>& levels) { return classical_settings(plan, levels); },
      plan.config.block_size);
}

}  // namespace cairn
