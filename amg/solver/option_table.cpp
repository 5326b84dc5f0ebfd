// Every option's name, range and help. docs/options.md is generated from this table.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "amg/solver/config.hpp"
#include "cairn/error.hpp"

namespace cairn {
namespace {

// How values of one kind are read and written.
template <class T>
struct Kind {
  std::function<std::optional<T>(const std::string&)> parse;
  std::function<std::string(const T&)> print;
  std::string allowed;
  std::vector<std::string> choices;  // If it takes only words.
};

// As people write it: 1e-8, and not 1e-08.
template <class T>
std::string number_text(const T& value) {
  std::string text = fmt::format("{}", value);
  if (const std::size_t at = text.find("e-0"); at != std::string::npos) text.erase(at + 2, 1);
  return text;
}

// A whole number may be written like any other, as in 1e3 or 1000.0.
template <class T>
Kind<T> number(T least, T most) {
  constexpr bool whole = std::is_integral_v<T>;
  return {[=](const std::string& text) -> std::optional<T> {
            double value = 0;
            const char* last = text.data() + text.size();
            const auto [end, error] = std::from_chars(text.data(), last, value);
            const bool in_range = error == std::errc() && end == last && value >= least && value <= most;
            if (!in_range || (whole && value != std::floor(value))) return std::nullopt;
            return static_cast<T>(value);
          },
          number_text<T>, fmt::format("a {}number from {} to {}", whole ? "whole " : "", least, most)};
}

template <class T>
Kind<T> or_auto(const Kind<T>& kind, std::type_identity_t<T> stand_in = automatic) {
  return {[=](const std::string& text) { return text == "auto" ? stand_in : kind.parse(text); },
          [=](const T& value) { return value == stand_in ? "auto" : kind.print(value); },
          "auto or " + kind.allowed};
}

// The words stand for the values 0, 1, ... of T.
template <class T>
Kind<T> one_of(const std::vector<std::string>& words) {
  return {[=](const std::string& text) -> std::optional<T> {
            const auto word = std::find(words.begin(), words.end(), text);
            if (word == words.end()) return std::nullopt;
            return static_cast<T>(word - words.begin());
          },
          [=](const T& value) { return words.at(static_cast<std::size_t>(value)); },
          fmt::format("one of {}", fmt::join(words, ", ")), words};
}

Kind<std::vector<Place>> list_of_places() {
  const Kind<Place> place = one_of<Place>({"device", "host"});
  return {[=](const std::string& text) -> std::optional<std::vector<Place>> {
            std::vector<Place> places;
            if (text == "auto") return places;
            std::istringstream list(text + ",");
            for (std::string word; std::getline(list, word, ',');) {
              const std::optional<Place> next = place.parse(word);
              if (!next) return std::nullopt;
              places.push_back(*next);
            }
            return places;
          },
          [=](const std::vector<Place>& places) {
            std::string text;
            for (const Place each : places) text += (text.empty() ? "" : ",") + place.print(each);
            return text.empty() ? "auto" : text;
          },
          "auto or a list such as device,device,host"};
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

Kind<Offset> size_in_bytes() {
  return {parse_bytes, [](const Offset& bytes) { return bytes == 0 ? "none" : std::to_string(bytes); },
          "none or a size such as 4GiB"};
}

class SpecList {
 public:
  std::string group;
  std::vector<OptionSpec> specs;

  // `path` is the chain of members from Config to the value.
  template <class T, class... Path>
  void add(const std::string& name, const Kind<T>& kind, const std::string& help, Path... path) {
    const auto apply = [=](Config& config, const std::string& text) {
      const std::optional<T> value = kind.parse(text);
      if (!value)
        throw Error(Fault::bad_input, fmt::format("{} must be {}, not '{}'", name, kind.allowed, text));
      (config.*....*path) = *value;
    };
    const auto value = [=](const Config& config) { return kind.print((config.*....*path)); };
    specs.push_back({name, group, help, value(Config{}), kind.allowed, kind.choices, std::is_same_v<T, int>,
                     apply, value});
  }
};

void add_solve_options(SpecList& list) {
  list.group = "Solve";
  list.add("tol", number(0.0, 1.0), "Stop when |b - A x| is at most this times |b|", &Config::tolerance);
  list.add("max-iterations", number(0, 1000000000), "Give up after this many iterations",
           &Config::max_iterations);
  list.add("krylov", one_of<KrylovMethod>({"auto", "pcg", "gmres", "bicgstab", "none"}),
           "auto is PCG for a symmetric matrix, BiCGStab for a large unsymmetric one, and GMRES otherwise or "
           "if those fail",
           &Config::krylov);
  list.add("restart", number(1, 1000), "GMRES's restart length", &Config::restart);
}

void add_hierarchy_options(SpecList& list) {
  list.group = "Hierarchy";
  list.add("preconditioner", one_of<Preconditioning>({"amg", "diagonal", "none"}),
           "What each iteration applies", &Config::preconditioner);
  list.add("method", one_of<MethodChoice>({"auto", "classical", "aggregation"}),
           "Classical AMG or smoothed aggregation; auto chooses from the matrix and the coordinates",
           &Config::method);
  list.add("null-space", one_of<NullSpaceChoice>({"auto", "none", "constant"}),
           "constant projects the constant out of b and x; auto finds constant null vectors and keeps them "
           "out of x",
           &Config::null_space);
  list.add("reorder", one_of<Choice>({"auto", "on", "off"}),
           "Renumber the rows inside the solver; auto does where their order is poor", &Config::reorder);
  list.add("precision", one_of<Precision>({"mixed", "double"}),
           "The precision of the hierarchy; the answer is always fp64", &Config::precision);
  list.add("apply-precision", one_of<Precision>({"mixed", "double"}),
           "The precision of the vectors in the library's apply; mixed is faster, and suits only CG and "
           "flexible methods",
           &Config::apply_precision);
  list.add("strength", number(0.0, 0.999), "A coupling is strong above this share of its row's largest",
           &Config::strength, &StrengthOptions::threshold);
  list.add("strength-rise", or_auto(number(0.0, 10.0)),
           "A row's strength threshold rises by this times the squared ratio of its positive couplings to "
           "its negative "
           "ones; 0 gives the textbook measure",
           &Config::strength, &StrengthOptions::rise);
  list.add("max-row-sum", number(0.0, 1.0),
           "Rows that sum to more than this times the diagonal are only smoothed", &Config::strength,
           &StrengthOptions::max_row_sum);
  list.add("coarsening", one_of<Coarsening>({"pmis", "hmis", "falgout", "cljp", "ruge-stueben"}),
           "How coarse points are chosen", &Config::coarsening, &CoarsenOptions::method);
  list.add(
      "aggressive-levels", or_auto(number(0, 25)),
      "How many of the finest levels are coarsened at distance two; auto decides from the estimated cost",
      &Config::aggressive_levels);
  list.add("aggressive-coarsening", one_of<Aggression>({"distance-two", "twice"}),
           "An independent set at distance two, or the coarsener run again on its coarse points",
           &Config::coarsening, &CoarsenOptions::aggression);
  list.add(
      "multipass-sweeps", or_auto(number(0, 8)),
      "Jacobi sweeps that improve an aggressive level's interpolation; auto is 0 or 1, by the estimated cost",
      &Config::interpolation, &InterpolationOptions::multipass_sweeps);
  list.add("interpolation", one_of<Interpolation>({"ext+e", "ext+i", "classical", "direct"}),
           "The interpolation on levels that are not aggressive", &Config::interpolation,
           &InterpolationOptions::method);
  list.add(
      "max-weights", or_auto(number(1, 32)),
      "Most weights in a row of the interpolation; auto is 4, or fewer where the coarse matrices would fill",
      &Config::interpolation, &InterpolationOptions::max_weights);
  list.add("truncation", number(0.0, 1.0), "Drop weights below this share of their row's largest",
           &Config::interpolation, &InterpolationOptions::truncation);
  list.add("sparsify", or_auto(number(0.0, 0.5)),
           "In the coarse matrices of an unsymmetric matrix, add couplings below this share of their row's "
           "largest to the diagonal",
           &Config::sparsify);
  list.add("block-size", or_auto(number(1, 255)), "Unknowns per node, interleaved", &Config::block_size);
  list.add("coarsest-size", number(1, 4000), "Most rows of the level that is solved directly",
           &Config::coarsest_size);
  list.add("max-levels", number(1, 100), "Most levels of the hierarchy", &Config::max_levels);
}

void add_cycle_options(SpecList& list) {
  list.group = "Cycle";
  list.add("cycle", one_of<CycleShape>({"v", "w", "f"}), "The cycle's shape", &Config::cycle);
  list.add("smoother",
           one_of<Smoothing>({"auto", "l1-jacobi", "jacobi", "chebyshev", "gauss-seidel",
                              "symmetric-gauss-seidel", "line"}),
           "The relaxation method; auto chooses one for each level", &Config::smoother,
           &SmootherOptions::method);
  list.add("weight", or_auto(number(0.001, 4.0), 0.0),
           "The weight of the Jacobi, l1-Jacobi and line smoothers; auto finds a safe one from the matrix",
           &Config::smoother, &SmootherOptions::weight);
  list.add("sweeps", number(1, 16), "Sweeps of the smoother before and after each coarse correction",
           &Config::smoother, &SmootherOptions::sweeps);
  list.add("chebyshev-degree", or_auto(number(1, 6)), "Products with A in one Chebyshev sweep",
           &Config::smoother, &SmootherOptions::chebyshev_degree);
}

void add_machine_options(SpecList& list) {
  const Kind<bool> on_off = one_of<bool>({"off", "on"});
  list.group = "Machine";
  list.add("device", one_of<DeviceChoice>({"auto", "cpu", "gpu", "checking"}),
           "auto takes the GPU if every rank has one; checking is a slow emulated GPU for tests",
           &Config::device);
  list.add("placement", list_of_places(),
           "Each level's place, as in device,device,host; the last holds for the levels below",
           &Config::placement);
  list.add("device-memory", size_in_bytes(), "Most device memory that each rank may use, as in 4GiB",
           &Config::device_memory);
  list.add("host-rows", number(0, INT32_MAX), "Coarse levels with fewer rows per rank go to the host",
           &Config::host_rows);
  list.add("rows-per-rank", or_auto(number(0, INT32_MAX)),
           "Coarse levels with fewer rows per rank move onto fewer ranks", &Config::rows_per_rank);
  list.add("gpu-aware-mpi", one_of<Choice>({"auto", "on", "off"}),
           "Hand MPI device memory; auto does if MPI says that it can", &Config::gpu_aware_mpi);
  list.add(
      "transport", one_of<TransportChoice>({"auto", "mpi", "peer"}),
      "How a solve's halos travel; peer stores into the memory of GPUs on the same node, and auto does where "
      "each rank has its own and a check shows that to be right and fast",
      &Config::transport);
  list.add("kernels", one_of<ProductKernels>({"cairn", "cusparse"}),
           "Whose SpMV and SpGEMM run on a GPU; cusparse implies double precision", &Config::kernels);
  list.add("matrix-format", one_of<Format>({"auto", "csr", "sliced"}),
           "The format of the hierarchy's matrices; auto slices large matrices", &Config::format);
  list.add("reusable", on_off, "Keep from the first setup what an update needs", &Config::reusable);
  list.add("keep-pool", on_off, "Keep freed memory for the next setup", &Config::keep_pool);
  list.add("timing", on_off, "Time each level and stage, which slows the run", &Config::timing);
  list.add("row-ranges", on_off, "Put the extremes of each level's rows in the statistics",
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

}  // namespace cairn
