// The solver's options, typed. Their names, ranges and help are in config.cpp.
#pragma once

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
  double tolerance = 0;
  int max_iterations = 0;
  KrylovMethod krylov{};
  int restart = 0;

  Preconditioning preconditioner{};
  NullSpaceChoice null_space{};
  Choice reorder{};
  MethodChoice method{};
  Precision precision{};
  Precision apply_precision{};
  StrengthOptions strength;
  CoarsenOptions coarsening;
  int aggressive_levels = 0;
  InterpolationOptions interpolation;
  int block_size = 0;
  SmootherOptions smoother;
  CycleShape cycle{};
  int coarsest_size = 0;
  int max_levels = 0;

  DeviceChoice device{};
  std::vector<Place> placement;  // By level, the last for all below it; empty to choose.
  Offset device_memory = 0;
  int host_rows = 0;
  int rows_per_rank = 0;
  Choice gpu_aware_mpi{};
  TransportChoice transport{};
  ProductKernels kernels{};
  Format format{};
  bool reusable = false;
  bool keep_pool = false;
  bool timing = false;
  bool row_ranges = false;
};

struct OptionSpec {
  std::string name;
  std::string group;
  std::string help;
  std::string default_value;
  std::vector<std::string> choices;
  // Throws Error for a value that is not allowed.
  std::function<void(Config&, const std::string&)> apply;
};

const std::vector<OptionSpec>& option_specs();

// The defaults, changed by `given`. Throws Error for an unknown name or a bad value.
Config make_config(const std::map<std::string, std::string>& given);

}  // namespace cairn
