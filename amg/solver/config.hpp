// The solver's options, typed. An option's default is its member's initial value, here or in the options of
// its stage. Names, ranges and help are in option_table.cpp.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "coarsen/coarsen.hpp"
#include "interp/interpolation.hpp"
#include "linalg/sparse/operator.hpp"
#include "linalg/sparse/spgemm.hpp"
#include "relax/smoother.hpp"

namespace cairn {

enum class KrylovMethod { automatic, pcg, gmres, bicgstab, stationary };
enum class Preconditioning { amg, diagonal, none };
enum class Precision { mixed, fp64 };
enum class CycleShape { v, w, f };
enum class DeviceChoice { automatic, cpu, gpu, checking };
enum class Place { device, host };
enum class Choice { automatic, on, off };
enum class MethodChoice { automatic, classical, aggregation };
enum class NullSpaceChoice { automatic, none, constant };
enum class TransportChoice { automatic, mpi, peer };

inline constexpr int automatic = -1;

struct Config {
  double tolerance = 1e-8;
  int max_iterations = 1000;
  KrylovMethod krylov = KrylovMethod::automatic;
  int restart = 30;

  Preconditioning preconditioner = Preconditioning::amg;
  NullSpaceChoice null_space = NullSpaceChoice::automatic;
  Choice reorder = Choice::automatic;
  MethodChoice method = MethodChoice::automatic;
  Precision precision = Precision::mixed;
  Precision apply_precision = Precision::fp64;
  StrengthOptions strength{.rise = automatic};
  CoarsenOptions coarsening;
  int aggressive_levels = automatic;
  InterpolationOptions interpolation{
      .multipass_sweeps = automatic, .max_weights = automatic, .truncation = 0.2};
  double sparsify = automatic;
  int block_size = automatic;
  SmootherOptions smoother{.method = Smoothing::automatic, .chebyshev_degree = automatic};
  CycleShape cycle = CycleShape::v;
  int coarsest_size = 128;
  int max_levels = 25;

  DeviceChoice device = DeviceChoice::automatic;
  std::vector<Place> placement;  // By level, the last for all below it; empty to choose.
  Offset device_memory = 0;      // 0 for no limit.
  int host_rows = 0;
  int rows_per_rank = automatic;
  Choice gpu_aware_mpi = Choice::automatic;
  TransportChoice transport = TransportChoice::automatic;
  ProductKernels kernels = ProductKernels::cairn;
  Format format = Format::automatic;
  bool reusable = false;
  bool keep_pool = false;
  bool timing = false;
  bool row_ranges = false;

  // No option's: the automatic choices aim at the fewest iterations, and not at the least time.
  bool sturdy = false;
};

struct OptionSpec {
  std::string name;
  std::string group;
  std::string help;
  std::string default_value;
  std::string allowed;  // In words.
  std::vector<std::string> choices;
  bool whole_number = false;
  // Throws Error for a value that is not allowed.
  std::function<void(Config&, const std::string&)> apply;
  // The text that `apply` turns into the configuration's value. Equal values give equal text.
  std::function<std::string(const Config&)> value;
};

const std::vector<OptionSpec>& option_specs();
// Throws Error for an unknown name.
const OptionSpec& option_spec(const std::string& name);

// The defaults, changed by `given`. Throws Error for an unknown name or a bad value.
Config make_config(const std::map<std::string, std::string>& given);

}  // namespace cairn
