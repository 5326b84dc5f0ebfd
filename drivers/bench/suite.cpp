#include "drivers/bench/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace cairn {
namespace {

struct Standard {
  std::string_view name;
  Problem problem;
  Global edge;
  double along_z = 1;
};

constexpr std::array suite{
    Standard{"laplace", Problem::laplace, 256}, Standard{"27pt", Problem::twenty_seven_point, 200},
    Standard{"jumps", Problem::jumps, 256},     Standard{"aniso", Problem::laplace, 256, 0.001},
    Standard{"cloud", Problem::cloud, 200},     Standard{"small", Problem::laplace, 64}};

Global parse_edge(const std::string& text, std::size_t from) {
  Global edge = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data() + from, end, edge).ptr != end || edge < 1) {
    throw Error(Fault::bad_input, fmt::format("the size in '{}' must be a positive whole number", text));
  }
  return edge;
}

}  // namespace

std::vector<std::string> case_names() {
  std::vector<std::string> names(suite.size());
  std::ranges::transform(suite, names.begin(), &Standard::name);
  return names;
}

Case case_named(const std::string& text, double scale) {
  const std::size_t colon = text.find(':');
  const std::string name = text.substr(0, colon);
  const auto* standard = std::ranges::find(suite, name, &Standard::name);
  if (standard == suite.end()) {
    throw Error(Fault::bad_input,
                fmt::format("unknown case '{}': choose {}", name, fmt::join(case_names(), ", ")));
  }
  const Global edge = colon == std::string::npos ? std::max<Global>(2, std::llround(scale * standard->edge))
                                                 : parse_edge(text, colon + 1);
  return {text,
          {.problem = standard->problem,
           .grid = {.size = {edge, edge, edge}, .per_rank = false},
           .coefficients = {1, 1, standard->along_z},
           .rhs = RightHandSide::hashed}};
}

}  // namespace cairn
