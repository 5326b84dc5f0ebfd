// The policy: pure functions from what was measured of a matrix, and the user's options, to the settings of
// each level. Every threshold of the defaults is in this folder.
#pragma once

#include "amg/solver/config.hpp"
#include "amg/solver/survey.hpp"
#include "linalg/dist/galerkin.hpp"

namespace cairn {

// What the machine has, and what it has been found to lack.
struct Resources {
  bool has_device = false;
  int host_levels = 0;  // The finest levels that do not fit on the device.
  bool short_of_memory = false;
};

// A configuration with the automatic choices made that do not wait for the coarse levels.
struct Plan {
  Config config;
  Properties properties;
  Resources resources;
  std::vector<std::string> notes;  // What was chosen, and why.
  bool smooths_lines = false;      // On the finest level.

  bool fp64() const { return config.precision == Precision::fp64; }
  // On recipes, or on slices that are a second fp64 copy of A. A setup that runs out of memory first does
  // without.
  bool spends_memory_on_speed() const { return (config.reusable || fp64()) && !resources.short_of_memory; }
  bool keeps_recipes() const { return config.reusable && !resources.short_of_memory; }
  OperatorOptions operator_options(double scale) const;
  GalerkinOptions galerkin_options() const { return {properties.sign, keeps_recipes(), {config.kernels}}; }
  // Whether PCG's vectors, and its A, may be fp32.
  bool suits_fp32_pcg() const;
};

Plan make_plan(const Config& config, const Properties& properties, const Resources& resources);

// After a slow solve: `asked`, with the automatic choices set for the fewest iterations. Empty if that would
// change nothing of `used`.
std::optional<Config> sturdier_config(const Config& asked, const Plan& used);

// The Krylov method for a user who has asked for `asked`.
KrylovMethod krylov_for(const Plan& plan, KrylovMethod asked);
// Nothing in the result is left automatic, except the weight.
SmootherOptions smoother_for(const Plan& plan, int depth);

}  // namespace cairn
