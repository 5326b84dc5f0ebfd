#include "drivers/compat/output.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <map>

namespace cairn::compat {
namespace {

using Settings = std::map<std::string, std::string>;

// BoomerAMG's word for a method, or Cairn's where it has none.
std::string translate(const Settings& words, const std::string& name) {
  const auto word = words.find(name);
  return word == words.end() ? name : word->second;
}

std::string coarsening_remarks(const Settings& s) {
  const std::string& levels = s.at("aggressive-levels");
  std::string text =
      levels == "0" || levels == "auto" ? "" : " No. of levels of aggressive coarsening: " + levels + "\n";
  if (s.at("coarsening") == "pmis" || s.at("coarsening") == "cljp") return text;
  return text +
         " Hybrid Coarsening (switch to CLJP when coarsening slows)\n measures are determined locally\n";
}

std::string setup_parameters(const Settings& s, std::size_t levels) {
  const Settings coarsenings = {{"falgout", "Falgout-CLJP"},
                                {"hmis", "HMIS"},
                                {"pmis", "PMIS"},
                                {"cljp", "Cleary-Luby-Jones-Plassman"},
                                {"ruge-stueben", "Ruge"}};
  const Settings interpolations = {
      {"classical", "modified classical"}, {"ext+i", "extended+i"}, {"ext+e", "extended+e"}};
  return fmt::format(
      "\nBoomerAMG SETUP PARAMETERS:\n\n Max levels = {}\n Num levels = {}\n\n"
      " Strength Threshold = {:f}\n Interpolation Truncation Factor = {:f}\n"
      " Maximum Row Sum Threshold for Dependency Weakening = {:f}\n\n"
      " Coarsening Type = {} \n{}\n Interpolation = {} interpolation\n",
      s.at("max-levels"), levels, std::stod(s.at("strength")), std::stod(s.at("truncation")),
      std::stod(s.at("max-row-sum")), translate(coarsenings, s.at("coarsening")), coarsening_remarks(s),
      translate(interpolations, s.at("interpolation")));
}

std::string operator_table(const std::vector<LevelStatistics>& levels) {
  std::string text = fmt::format(
      "\nOperator Matrix Information:\n\n"
      "            nonzero         entries per row        row sums\n"
      "lev   rows  entries  sparse  min  max   avg       min         max\n{:=<67}\n",
      "");
  for (std::size_t l = 0; l < levels.size(); ++l) {
    const LevelStatistics& level = levels[l];
    const RowRanges& A = level.matrix_ranges;
    const double average = 1.0 * level.nonzeros / level.rows;
    text += fmt::format("{:2} {:7} {:8}  {:.3f}  {:4.0f} {:4.0f}  {:4.1f}  {:10.3e}  {:10.3e}\n", l,
                        level.rows, level.nonzeros, average / level.rows, A.entries.least, A.entries.most,
                        average, A.sum.least, A.sum.most);
  }
  return text;
}

std::string interpolation_table(const std::vector<LevelStatistics>& levels) {
  std::string text = fmt::format(
      "\n\nInterpolation Matrix Information:\n\n"
      "                 entries/row    min     max         row sums\n"
      "lev  rows cols    min max     weight   weight     min       max \n{:=<65}\n",
      "");
  for (std::size_t l = 0; l + 1 < levels.size(); ++l) {
    const RowRanges& P = levels[l].interpolation_ranges;
    text += fmt::format("{:2} {:5} x {:<5} {:3.0f} {:3.0f}  {:10.3e} {:9.3e} {:9.3e} {:9.3e}\n", l,
                        levels[l].rows, levels[l + 1].rows, P.entries.least, P.entries.most, P.value.least,
                        P.value.most, P.sum.least, P.sum.most);
  }
  return text;
}

std::string solver_parameters(const Settings& s, const std::vector<LevelStatistics>& levels) {
  const bool chosen = s.at("smoother") == "auto" && !levels[0].smoother.empty();
  const std::string smoother = translate({{"jacobi", "0"},
                                          {"gauss-seidel", "3"},
                                          {"symmetric-gauss-seidel", "6"},
                                          {"chebyshev", "16"},
                                          {"l1-jacobi", "18"}},
                                         chosen ? levels[0].smoother : s.at("smoother"));
  return fmt::format(
      "\n\n\n\nBoomerAMG SOLVER PARAMETERS:\n\n"
      "  Maximum number of cycles:         1 \n  Stopping Tolerance:               0.000000e+00 \n"
      "  Cycle type (1 = V, 2 = W, etc.):  {0}\n\n"
      "  Relaxation Parameters:\n   Visiting Grid:                     down   up  coarse\n"
      "            Number of partial sweeps: {1:>4} {1:>4}     1 \n"
      "   Type 0=Jac, 3=hGS, 6=hSGS, 9=GE:   {2:>4} {2:>4}  {3:>4} \n"
      "   Point types, partial sweeps (1=C, -1=F):\n"
      "                  Pre-CG relaxation (down):   0\n                   Post-CG relaxation (up):   0\n"
      "                             Coarsest grid:   0\n\n",
      translate({{"v", "1"}, {"w", "2"}}, s.at("cycle")), s.at("sweeps"), smoother,
      levels.back().format == "dense" ? "9" : smoother);
}

}  // namespace

void say(const Comm& world, std::string_view text) {
  if (world.rank() != 0) return;
  std::fwrite(text.data(), 1, text.size(), stdout);  // A failure is reported when the program ends.
  std::fflush(stdout);
}

void warn(const Comm& world, std::string_view program, std::string_view message) {
  if (world.rank() == 0) fmt::print(stderr, "{}: {}\n", program, message);
}

std::string timing_block(std::string_view heading, std::string_view name, double seconds) {
  return fmt::format("{0:=<45}\n{1}:\n{0:=<45}\n{2}:\n  wall clock time = {3:f} seconds\n", "", heading, name,
                     seconds);
}

std::string iterations_and_residual(const SolveResult& result) {
  return fmt::format("Iterations = {}\nFinal Relative Residual Norm = {:e}\n\n", result.iterations,
                     result.relative_residual);
}

std::string hierarchy_report(const Options& options, const Statistics& statistics) {
  const Settings settings = options.values();
  const std::vector<LevelStatistics>& levels = statistics.levels;
  return setup_parameters(settings, levels.size()) + operator_table(levels) + interpolation_table(levels) +
         fmt::format("\n\n     Complexity:    grid = {:f}\n                operator = {:f}\n",
                     statistics.grid_complexity, statistics.operator_complexity) +
         solver_parameters(settings, levels);
}

}  // namespace cairn::compat
