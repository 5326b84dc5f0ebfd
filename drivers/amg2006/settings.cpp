#include "drivers/amg2006/settings.hpp"

#include <fmt/format.h>

namespace cairn::amg2006 {
namespace {

constexpr int cairn_solver = 6;

void set_classical(Options& options) {
  options.set("strength", "0").set("coarsening", "falgout").set("aggressive-levels", "0");
  options.set("interpolation", "classical").set("truncation", "0.3").set("max-weights", "32");
}

void set_low_complexity(Options& options) {
  options.set("strength", "0.25").set("coarsening", "hmis");
  options.set("aggressive-levels", "1").set("aggressive-coarsening", "twice").set("multipass-sweeps", "0");
  options.set("interpolation", "ext+i").set("truncation", "0").set("max-weights", "4");
}

}  // namespace

std::vector<compat::Flag> flags_of(Settings& s) {
  using V = const compat::Values&;
  std::vector<compat::Flag> flags = {
      {"-laplace", "", "7-point Laplace problem on a cube", [&](V) { s.cube = Problem::laplace; }},
      {"-27pt", "", "27-point problem on a cube", [&](V) { s.cube = Problem::twenty_seven_point; }},
      {"-jumps", "", "cube with jumps in its coefficients", [&](V) { s.cube = Problem::jumps; }},
      {"-n", "NX NY NZ", "cube: points per rank (default: 10 10 10)", [&](V v) { s.points = v.sizes(); }},
      {"-c", "CX CY CZ", "-laplace: coefficients (default: 1 1 1)",
       [&](V v) {
         s.coefficients = {v.real(0), v.real(1), v.real(2)};
       }},
      {"-in", "FILE", "semi-structured input (default: sstruct.in.AMG.FD)", [&](V v) { s.input = v.text(); }},
      {"-r", "RX RY RZ", "semi-structured: refine", [&](V v) { s.refine = v.sizes(); }},
      {"-b", "BX BY BZ", "semi-structured: refine into more boxes", [&](V v) { s.blocks = v.sizes(); }},
      {"-rhsfromcosine", "", "semi-structured: b = A u for a cosine u (default)",
       [&](V) { s.load = Load::cosine; }},
      {"-rhsone", "", "semi-structured: b = 1", [&](V) { s.load = Load::ones; }},
      {"-P", "PX PY PZ", "grid of ranks (default: 1 RANKS 1 for a cube, else 1 1 1)",
       [&](V v) { s.ranks = v.sizes(); }},
      {"-solver", "ID",
       "0 PCG with AMG (default), 1 with low-complexity AMG, 2 with diagonal scaling;\n"
       "                        3, 4, 5 the same with GMRES(10); 6 Cairn's default method",
       [&](V v) { s.solver = v.integer(0, cairn_solver); }},
      {"-printstats", "", "print the AMG parameters and hierarchy", [&](V) { s.print_stats = true; }},
      {"-printsystem", "", "write the system to the working directory", [&](V) { s.print_system = true; }}};
  s.additions.add_to(flags);
  return flags;
}

Settings parse_settings(const std::vector<std::string>& arguments) {
  Settings settings;
  const std::vector<std::string> unknown = compat::parse_flags(flags_of(settings), arguments);
  if (!unknown.empty()) {
    throw Error(Fault::bad_input,
                fmt::format("unknown argument '{}' (see 'amg2006 -help')", unknown.front()));
  }
  return settings;
}

std::vector<std::string> idle_flags(const Settings& s) {
  std::vector<std::string> idle;
  if (s.points && !s.cube) idle.emplace_back("-n");
  if (s.coefficients && s.cube != Problem::laplace) idle.emplace_back("-c");
  if (s.input && s.cube) idle.emplace_back("-in");
  if (s.refine && s.cube) idle.emplace_back("-r");
  if (s.blocks && s.cube) idle.emplace_back("-b");
  if (s.load == Load::cosine && s.cube) idle.emplace_back("-rhsfromcosine");
  return idle;
}

Options method_of(int solver) {
  Options options;
  options.set("tol", "1e-6");
  if (solver == cairn_solver) return options;

  const bool pcg = solver < 3;
  options.set("krylov", pcg ? "pcg" : "gmres");
  if (!pcg) options.set("restart", "10");
  if (solver % 3 == 2) return options.set("preconditioner", "diagonal");

  options.set("smoother", pcg ? "symmetric-gauss-seidel" : "gauss-seidel")
      .set("sweeps", "1")
      .set("cycle", "v");
  options.set("precision", "double")
      .set("strength-rise", "0")
      .set("method", "classical")
      .set("reorder", "off");
  options.set("max-row-sum", "0.9").set("coarsest-size", "9").set("max-levels", "25");
  if (solver % 3 == 0) {
    set_classical(options);
  } else {
    set_low_complexity(options);
  }
  return options;
}

}  // namespace cairn::amg2006
