// The built-in model problems.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/common/linear_system.hpp"
#include "drivers/problems/grid.hpp"
#include "drivers/problems/stencil.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

enum class Problem { laplace, twenty_seven_point, jumps, cloud };

// As on the command line, in the order of the enum.
std::vector<std::string> problem_names();
Problem problem_named(std::string_view name);

enum class RightHandSide { ones, hashed };  // b_i = 1, or b_i = hashed_unit(i).

struct ProblemSpec {
  Problem problem = Problem::laplace;
  GridSpec grid;
  std::array<double, 3> coefficients{1, 1, 1};  // Of laplace, along x, y and z.
  RightHandSide rhs = RightHandSide::ones;
};

// A number in [0, 1) with 24 bits that depends on i alone.
double hashed_unit(Global i);

Stencil stencil_of(const ProblemSpec& spec, const Grid& grid);

// What `rank` of `ranks` would hold. Exact, but for the entries of cloud, which are an estimate.
ShareSize share_size(const ProblemSpec& spec, int rank, int ranks);

Array<double> right_hand_side(const LocalRows& A, RightHandSide kind);

// Collective. `check` sees the size before anything is allocated.
LinearSystem generate(const Comm& comm, const ProblemSpec& spec, const RoomCheck& check = {});
// The same for any stencil, with b = 1.
LinearSystem generate(const Comm& comm, const Grid& grid, const Stencil& stencil,
                      const RoomCheck& check = {});

}  // namespace cairn
