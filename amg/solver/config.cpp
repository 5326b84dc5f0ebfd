#include "amg/solver/config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "cairn/error.hpp"

namespace cairn {
namespace {

// A value's parser, with the words it takes if it takes only words.
template <class T>
struct Kind {
  std::function<std::optional<T>(const std::string&)> parse;
  std::string expected;
  std::vector<std::string> choices;
};

template <class T>
Kind<T> number(T least, T most) {
  return {[=](const std::string& text) -> std::optional<T> {
            T value{};
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
            if (error == std::errc() && end == text.data() + text.size() && value >= least && value <= most)
              return value;
            return std::nullopt;
          },
          fmt::format("a {}number from {} to {}", std::is_integral_v<T> ? "whole " : "", least, most)};
}

template <class T>
Kind<T> or_auto(const Kind<T>& kind, T value) {
  return {[=](const std::string& text) { return text == "auto" ? value : kind.parse(text); },
          "auto or " + kind.expected};
}

// The words stand for the values 0, 1, ... of T.
template <class T>
Kind<T> one_of(const std::vector<std::string>& words) {
  return {[=](const std::string& text) -> std::optional<T> {
            const auto word = std::find(words.begin(), words.end(), text);
            if (word == words.end()) return std::nullopt;
            return static_cast<T>(word - words.begin());
          },
          fmt::format("one of {}", fmt::join(words, ", ")), words};
}

std::optional<std::vector<Place>> parse_placement(const std::string& text) {
  std::vector<Place> places;
  if (text == "auto") return places;
  std::istringstream list(text + ",");
  for (std::string word; std::getline(list, word, ',');) {
    const std::optional<Place> place = one_of<Place>({"device", "host"}).parse(word);
    if (!place) return std::nullopt;
    places.push_back(*place);
  }
  return places;
}

std::optional<Offset> parse_bytes(const std::string& text) {
  if (text == "none") return 0;
  static const std::map<std::string, double> units{
      {"", 1},       {"b", 1},        {"k", 0x1p10},   {"kib", 0x1p10}, {"kb", 1e3},
      {"m", 0x1p20}, {"mib", 0x1p20}, {"mb", 1e6},     {"g", 0x1p30},   {"gib", 0x1p30},
      {"gb", 1e9},   {"t", 0x1p40},   {"tib", 0x1p40}, {"tb", 1e12}};
  double count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  std::string unit(end, text.data() + text.size());
  std::erase(unit, ' ');
  std::transform(unit.begin(), unit.end(), unit.begin(), [](unsigned char c) { return std::tolower(c); });
  if (error != std::errc() || !units.contains(unit)) return std::nullopt;
  const double bytes = count * units.at(unit);
  if (bytes >= 1 && bytes < 0x1p62) return static_cast<Offset>(bytes);
  return std::nullopt;
}

class SpecList {
 public:
  std::string group;
  std::vector<OptionSpec> specs;

  // `path` is the chain of members from Config to the value.
  template <class T, class... Path>
  void add(const std::string& name, const std::string& default_value, const Kind<T>& kind,
           const std::string& help, Path... path) {
    const auto apply = [=](Config& config, const std::string& text) {
      const std::optional<T> value = kind.parse(text);
      if (!value)
        throw Error(Fault::bad_input, fmt::format("{} must be {}, not '{}'", name, kind.expected, text));
      (config.*....*path) = *value;
    };
    specs.push_back({name, group, help, default_value, kind.choices, apply});
  }
};

void add_solve_options(SpecList& list) {
  list.group = "Solve";
  list.add("tol", "1e-8", number(0.0, 1.0), "Stop when |b - A x| is at most this times |b|",
           &Config::tolerance);
  list.add("max-iterations", "1000", number(0, 1000000000), "Give up after this many",
           &Config::max_iterations);
  list.add("krylov", "auto", one_of<KrylovMethod>({"auto", "pcg", "gmres", "bicgstab", "none"}),
           "auto is PCG for a symmetric matrix, and GMRES otherwise or if PCG fails", &Config::krylov);
  list.add("restart", "30", number(1, 1000), "GMRES's restart length", &Config::restart);
}

void add_hierarchy_options(SpecList& list) {
  list.group = "Hierarchy";
  list.add("preconditioner", "amg", one_of<Preconditioning>({"amg", "diagonal", "none"}),
           "What each iteration applies", &Config::preconditioner);
  list.add("method", "auto", one_of<MethodChoice>({"auto", "classical", "aggregation"}),
           "Classical AMG or smoothed aggregation; auto chooses from the matrix and the coordinates",
           &Config::method);
  list.add("null-space", "auto", one_of<NullSpaceChoice>({"auto", "none", "constant"}),
           "constant projects the constant out of b and x; auto finds constant null vectors and keeps them "
           "out of x",
           &Config::null_space);
  list.add("reorder", "auto", one_of<Choice>({"auto", "on", "off"}),
           "Renumber the rows inside the solver; auto does where their order is poor", &Config::reorder);
  list.add("precision", "mixed", one_of<Precision>({"mixed", "double"}),
           "Of the hierarchy; the answer is always fp64", &Config::precision);
  list.add("apply-precision", "double", one_of<Precision>({"mixed", "double"}),
           "Of the vectors in the library's apply; mixed is faster, and suits only CG and flexible methods",
           &Config::apply_precision);
  list.add("strength", "0.25", number(0.0, 0.999),
           "A coupling is strong above this share of its row's largest", &Config::strength,
           &StrengthOptions::threshold);
  list.add("max-row-sum", "0.9", number(0.0, 1.0),
           "Rows that sum to more than this times the diagonal are only smoothed", &Config::strength,
           &StrengthOptions::max_row_sum);
  list.add("coarsening", "pmis", one_of<Coarsening>({"pmis", "hmis", "falgout", "cljp", "ruge-stueben"}),
           "How coarse points are chosen", &Config::coarsening, &CoarsenOptions::method);
  list.add("aggressive-levels", "auto", or_auto(number(0, 25), automatic),
           "Levels coarsened at distance two; auto is 1 or 2 for a large matrix close to an M-matrix",
           &Config::aggressive_levels);
  list.add("aggressive-coarsening", "distance-two", one_of<Aggression>({"distance-two", "twice"}),
           "An independent set at distance two, or the coarsener run again on its coarse points",
           &Config::coarsening, &CoarsenOptions::aggression);
  list.add("multipass-sweeps", "auto", or_auto(number(0, 8), automatic),
           "Jacobi sweeps that improve an aggressive level's interpolation; auto is 1 if under a tenth of "
           "its points are coarse, but on the CPU only for short rows",
           &Config::interpolation, &InterpolationOptions::multipass_sweeps);
  list.add("interpolation", "ext+e", one_of<Interpolation>({"ext+e", "ext+i", "classical", "direct"}),
           "On levels that are not aggressive", &Config::interpolation, &InterpolationOptions::method);
  list.add("max-weights", "4", number(1, 32), "Most weights in a row of the interpolation",
           &Config::interpolation, &InterpolationOptions::max_weights);
  list.add("truncation", "0.2", number(0.0, 1.0), "Drop weights below this share of their row's largest",
           &Config::interpolation, &InterpolationOptions::truncation);
  list.add("block-size", "auto", or_auto(number(1, 255), automatic), "Unknowns per node, interleaved",
           &Config::block_size);
  list.add("coarsest-size", "128", number(1, 4000), "Most rows of the level that is solved directly",
           &Config::coarsest_size);
  list.add("max-levels", "25", number(1, 100), "Most levels", &Config::max_levels);
}

void add_cycle_options(SpecList& list) {
  list.group = "Cycle";
  list.add("cycle", "v", one_of<CycleShape>({"v", "w", "f"}), "The cycle's shape", &Config::cycle);
  list.add("smoother", "l1-jacobi",
           one_of<Smoothing>({"l1-jacobi", "jacobi", "chebyshev", "gauss-seidel", "symmetric-gauss-seidel"}),
           "The relaxation method", &Config::smoother, &SmootherOptions::method);
  list.add("weight", "auto", or_auto(number(0.001, 4.0), 0.0), "Of Jacobi and l1-Jacobi", &Config::smoother,
           &SmootherOptions::weight);
  list.add("sweeps", "1", number(1, 16), "Before and after each coarse correction", &Config::smoother,
           &SmootherOptions::sweeps);
  list.add("chebyshev-degree", "2", number(1, 6), "Products with A in one Chebyshev sweep", &Config::smoother,
           &SmootherOptions::chebyshev_degree);
}

void add_machine_options(SpecList& list) {
  const Kind<bool> on_off = one_of<bool>({"off", "on"});
  list.group = "Machine";
  list.add("device", "auto", one_of<DeviceChoice>({"auto", "cpu", "gpu", "checking"}),
           "auto takes the GPU if every rank has one; checking is a slow emulated GPU for tests",
           &Config::device);
  list.add("placement", "auto",
           Kind<std::vector<Place>>{parse_placement, "auto or a list such as device,device,host"},
           "Each level's place, as in device,device,host; the last holds for the levels below",
           &Config::placement);
  list.add("device-memory", "none", Kind<Offset>{parse_bytes, "none or a size such as 4GiB"},
           "Most device memory a rank may use, as in 4GiB", &Config::device_memory);
  list.add("host-rows", "0", number(0, INT32_MAX), "Coarse levels with fewer rows a rank go to the host",
           &Config::host_rows);
  list.add("rows-per-rank", "auto", or_auto(number(0, INT32_MAX), automatic),
           "Coarse levels with fewer rows a rank move onto fewer ranks", &Config::rows_per_rank);
  list.add("gpu-aware-mpi", "auto", one_of<Choice>({"auto", "on", "off"}),
           "Hand MPI device memory; auto does if MPI says that it can", &Config::gpu_aware_mpi);
  list.add(
      "transport", "auto", one_of<TransportChoice>({"auto", "mpi", "peer"}),
      "How a solve's halos travel; peer stores into the memory of GPUs on the same node, and auto does where "
      "a check shows that to be right and fast",
      &Config::transport);
  list.add("kernels", "cairn", one_of<ProductKernels>({"cairn", "cusparse"}),
           "Whose SpMV and SpGEMM run on a GPU; cusparse implies double precision", &Config::kernels);
  list.add("matrix-format", "auto", one_of<Format>({"auto", "csr", "sliced"}),
           "Of a mixed-precision hierarchy; auto slices large matrices", &Config::format);
  list.add("reusable", "off", on_off, "Keep from the first setup what an update needs", &Config::reusable);
  list.add("keep-pool", "off", on_off, "Keep freed memory for the next setup", &Config::keep_pool);
  list.add("timing", "off", on_off, "Time each level and stage, which slows the run", &Config::timing);
  list.add("row-ranges", "off", on_off, "Put the extremes of each level's rows in the statistics",
           &Config::row_ranges);
}

}  // namespace

const std::vector<OptionSpec>& option_specs() {
  static const std::vector<OptionSpec> specs = [] {
    SpecList list;
    add_solve_options(list);
    add_hierarchy_options(list);
    add_cycle_options(list);
    add_machine_options(list);
    return list.specs;
  }();
  return specs;
}

Config make_config(const std::map<std::string, std::string>& given) {
  const std::vector<OptionSpec>& specs = option_specs();
  for (const auto& entry : given) {
    if (std::none_of(specs.begin(), specs.end(),
                     [&](const OptionSpec& spec) { return spec.name == entry.first; })) {
      throw Error(Fault::bad_input, fmt::format("unknown option '{}'", entry.first));
    }
  }
  Config config;
  for (const OptionSpec& spec : specs) {
    const auto value = given.find(spec.name);
    spec.apply(config, value == given.end() ? spec.default_value : value->second);
  }
  return config;
}

}  // namespace cairn
