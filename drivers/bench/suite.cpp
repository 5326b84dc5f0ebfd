#include "drivers/bench/suite.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

namespace cairn {
namespace {

struct Standard {
  std::string_view name;
  Problem problem;
  Global edge;
  double along_z = 1;
};

constexpr int model_cases = 6;  // They come first.
constexpr std::array generated{Standard{"laplace", Problem::laplace, 256},
                               Standard{"27pt", Problem::twenty_seven_point, 200},
                               Standard{"jumps", Problem::jumps, 256},
                               Standard{"aniso", Problem::laplace, 256, 0.001},
                               Standard{"cloud", Problem::cloud, 200},
                               Standard{"small", Problem::laplace, 64},
                               Standard{"beam", Problem::beam, 64},
                               Standard{"stretched", Problem::stretched, 160},
                               Standard{"rotated", Problem::rotated, 2000},
                               Standard{"plane", Problem::plane, 4000},
                               Standard{"reservoir", Problem::reservoir, 200},
                               Standard{"bubbles", Problem::bubbles, 200},
                               Standard{"convection", Problem::convection, 200},
                               Standard{"shuffled", Problem::shuffled, 200}};

const Standard* standard_of(const std::string& text) {
  const auto* const found = std::ranges::find(generated, text.substr(0, text.find(':')), &Standard::name);
  return found == generated.end() ? nullptr : found;
}

Global parse_edge(const std::string& text, std::size_t from) {
  Global edge = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data() + from, end, edge).ptr != end || edge < 1) {
    throw Error(Fault::bad_input, fmt::format("the size in '{}' must be a positive whole number", text));
  }
  return edge;
}

}  // namespace

std::vector<std::string> case_names(const std::string& suite) {
  std::vector<std::string> names(generated.size());
  std::ranges::transform(generated, names.begin(), &Standard::name);
  names.insert(names.begin() + model_cases, {"mesh", "heat", "bracket"});
  if (suite == "model") names.resize(model_cases);
  if (suite == "applications") names.erase(names.begin(), names.begin() + model_cases);
  return names;
}

bool is_generated(const std::string& text) { return standard_of(text) != nullptr; }

CaseFiles files_of(const std::string& folder, const std::string& name) {
  const auto first_of = [&](std::initializer_list<const char*> endings) {
    for (const char* ending : endings) {
      const std::filesystem::path path = std::filesystem::path(folder) / (name + ending);
      if (std::filesystem::exists(path)) return path.string();
    }
    return std::string();
  };
  return {first_of({".petsc", ".npz", ".mtx", ".mtx.gz", ".tar.gz"}), first_of({"_xyz.mtx"})};
}

Case case_named(const std::string& text, double scale) {
  const Standard* const standard = standard_of(text);
  if (standard == nullptr) {
    throw Error(Fault::bad_input,
                fmt::format("unknown case '{}': choose from {}; those on a mesh, and your own, need --files",
                            text, fmt::join(case_names("all"), ", ")));
  }
  const bool flat = is_flat(standard->problem);
  const std::size_t colon = text.find(':');
  const Global edge =
      colon == std::string::npos
          ? std::max<Global>(2, std::llround(std::pow(scale, flat ? 1.5 : 1) * standard->edge))
          : parse_edge(text, colon + 1);
  return {text,
          {.problem = standard->problem,
           .grid = {.size = shape_of(standard->problem, edge), .per_rank = false, .flat = flat},
           .coefficients = {1, 1, standard->along_z},
           .rhs = RightHandSide::hashed}};
}

}  // namespace cairn
