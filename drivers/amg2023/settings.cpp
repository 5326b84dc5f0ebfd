#include "drivers/amg2023/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace cairn::amg2023 {
namespace {

using V = const compat::Values&;
using Numbering = std::map<int, std::string>;  // Cairn's names for hypre's numbers.

std::string method_numbered(const Numbering& numbering, V value) {
  const auto found = numbering.find(value.integer(0, 1000));
  if (found != numbering.end()) return found->second;
  std::vector<std::string> choices;
  for (const auto& [number, name] : numbering) choices.push_back(fmt::format("{} ({})", number, name));
  throw Error(Fault::bad_input,
              fmt::format("this method is not implemented; choose {}", fmt::join(choices, ", ")));
}

void set_interpolation(Options& method, V value) {
  const Numbering numbering = {{0, "classical"}, {3, "direct"}, {6, "ext+i"}, {17, "ext+i"}, {18, "ext+e"}};
  method.set("interpolation", method_numbered(numbering, value));
}

void set_smoother(Options& method, V value) {
  const Numbering numbering = {{0, "jacobi"}, {3, "gauss-seidel"}, {6, "symmetric-gauss-seidel"},
                               {7, "jacobi"}, {16, "chebyshev"},   {18, "l1-jacobi"}};
  method.set("smoother", method_numbered(numbering, value)).set("weight", "1");  // As in hypre.
}

// hypre's 0 is no limit.
void set_max_weights(Options& method, V value) {
  constexpr int most = 32;
  const int count = value.integer(0, most);
  method.set("max-weights", std::to_string(count == 0 ? most : count));
}

std::string checked(std::string_view option, V value) {
  Options().set(option, value.text());
  return value.text();
}

}  // namespace

std::vector<compat::Flag> flags_of(Settings& s) {
  const auto ignore = [](V) {};
  const auto ignore_number = [](V v) { v.real(); };
  std::vector<compat::Flag> flags = {
      {"-problem", "ID", "1: 27-point with GMRES (default); 2: 7-point with PCG",
       [&](V v) { s.problem = v.integer(1, 2); }},
      {"-n", "NX NY NZ", "points per rank (default: 10 10 10)", [&](V v) { s.points = v.sizes(); }},
      {"-P", "PX PY PZ", "grid of ranks (default: RANKS 1 1)", [&](V v) { s.ranks = v.sizes(); }},
      {"-print", "", "write IJ.out.A, .b, .x0 and .x", [&](V) { s.print_system = true; }},
      {"-printstats", "", "print the AMG parameters and hierarchy", [&](V) { s.print_stats = true; }},
      {"-printallstats", "", "the same, and each iteration's residual",
       [&](V) { s.print_stats = s.print_history = true; }},
      {"-interptype", "I", "0 classical, 3 direct, 6 or 17 ext+i, 18 ext+e",
       [&](V v) { set_interpolation(s.method, v); }},
      {"-Pmx", "N", "most entries in a row of P; 0 means 32", [&](V v) { set_max_weights(s.method, v); }},
      {"-rlx", "I", "0 or 7 Jacobi, 3 Gauss-Seidel, 6 symmetric, 16 Chebyshev, 18 l1-Jacobi",
       [&](V v) { set_smoother(s.method, v); }},
      {"-k", "N", "problem 1: restart length (default: 100)",
       [&](V v) { s.restart = checked("restart", v); }},
      {"-mxrs", "X", "problem 1: max row sum", [&](V v) { s.max_row_sum = checked("max-row-sum", v); }},
      {"-agg_nl", "N", "problem 2: aggressive levels",
       [&](V v) { s.aggressive_levels = checked("aggressive-levels", v); }},
      {"-exec_host", "", "solve on the CPU", [&](V) { s.method.set("device", "cpu"); }},
      {"-memory_host", "", "the same", [&](V) { s.method.set("device", "cpu"); }},
      {"-exec_device", "", "solve on a GPU if there is one (default)",
       [&](V) { s.method.set("device", "auto"); }},
      {"-memory_device", "", "no effect: memory follows execution", ignore},
      {"-keepT", "", "no effect: the transpose of P is always kept", ignore},
      {"-dev_pool_size", "GIB", "no effect: the pool grows as needed", ignore_number},
      {"-um_pool_size", "GIB", "no effect: there is no unified memory", ignore_number}};
  s.additions.add_to(flags);
  return flags;
}

Options method_of(const Settings& s) {
  Options options = s.method;
  if (s.problem == 1) {
    options.set("krylov", "gmres").set("restart", s.restart).set("tol", "1e-12");
    if (s.max_row_sum) options.set("max-row-sum", *s.max_row_sum);
  } else {
    options.set("krylov", "pcg").set("tol", "1e-8");
    if (s.aggressive_levels) options.set("aggressive-levels", *s.aggressive_levels);
  }
  return options;
}

}  // namespace cairn::amg2023
