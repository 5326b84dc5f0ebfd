// The generated problems.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/problems/assembly.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// The first four are the model problems, and the others stand for applications.
enum class Problem {
  laplace,
  twenty_seven_point,
  jumps,
  cloud,
  beam,
  stretched,
  rotated,
  plane,
  reservoir,
  bubbles,
  convection,
  shuffled
};

// As on the command line, in the order of the enum: the model problems, and all.
std::vector<std::string> problem_names();
std::vector<std::string> all_problem_names();
Problem problem_named(std::string_view name);

// The points along each axis when one number gives the size. Most problems have a cube of that side.
Triple shape_of(Problem problem, Global side);
// Whether the problem has two dimensions.
bool is_flat(Problem problem);

struct ProblemSpec {
  Problem problem = Problem::laplace;
  GridSpec grid;
  std::array<double, 3> coefficients{1, 1, 1};  // Of laplace, along x, y and z.
  RightHandSide rhs = RightHandSide::ones;
};

Stencil stencil_of(const ProblemSpec& spec, const Grid& grid);

// What `rank` of `ranks` would hold. Exact, but for the entries of cloud and shuffled.
ShareSize share_size(const ProblemSpec& spec, int rank, int ranks);

Array<double> right_hand_side(const RowShare& share, RightHandSide kind);

// The coordinates of the rank's nodes, for the problem that has them.
Hints hints_of(const ProblemSpec& spec, const Grid& grid, int rank);

// On the host. Collective. `check` sees the size before anything is allocated.
LinearSystem generate(const Comm& comm, const ProblemSpec& spec, const RoomCheck& check = {});
// The same for any stencil, with b = 1.
LinearSystem generate(const Comm& comm, const Grid& grid, const Stencil& stencil,
                      const RoomCheck& check = {});

}  // namespace cairn
