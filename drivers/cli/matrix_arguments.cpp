#include "drivers/cli/matrix_arguments.hpp"

#include "drivers/common/room.hpp"
#include "drivers/io/system.hpp"

namespace cairn {

void MatrixArguments::add_to(Command& command) {
  problem_.add_to(command, all_problem_names());
  const std::string group = "Problem";
  command.arguments.insert(
      command.arguments.end(),
      {{"--matrix", &path_, "A from a Matrix Market file, or from hypre IJ files by their prefix", "FILE",
        group},
       {"--coordinates", &coordinates_, "One node per row, in 2 or 3 columns; gives the rigid-body modes",
        "FILE", group},
       {"--near-null-space", &near_null_space_, "Vectors that A maps to nearly zero, one per column", "FILE",
        group}});
}

bool MatrixArguments::names_a_matrix() const {
  return problem_.named() || !path_.empty() || !coordinates_.empty() || !near_null_space_.empty();
}

bool MatrixArguments::from_file() const {
  if (path_.empty() != problem_.given()) {
    throw Error(Fault::bad_input, path_.empty()
                                      ? "give --problem NAME with a size, or --matrix FILE"
                                      : "--matrix does not go with --problem, -n, --size, -P or -c");
  }
  if (path_.empty() && !coordinates_.empty()) {
    throw Error(Fault::bad_input, "--coordinates goes with --matrix; a generated problem brings its own");
  }
  return !path_.empty();
}

std::string MatrixArguments::describe(int ranks) const {
  return from_file() ? path_ : cairn::describe(problem_.spec(), ranks);
}

LinearSystem MatrixArguments::load(const Comm& world, const Options& options) const {
  const RoomCheck check = room_to_solve(world, options);
  LinearSystem system;
  if (from_file()) {
    const std::string block_size = options.values().at("block-size");
    system = read_system(world, path_, coordinates_,
                         block_size == "auto" ? 0 : static_cast<int>(std::stod(block_size)), check);
    world.collectively([&] { system.b = right_hand_side(system.A.share(), RightHandSide::ones); });
  } else {
    system = generate(world, problem_.spec(), check);
  }
  if (!near_null_space_.empty())
    system.hints.near_null_space = read_dense(world, near_null_space_, system.A.share());
  return system;
}

Hints MatrixArguments::generated_hints(const Comm& world, const RowShare& share) const {
  const ProblemSpec spec = problem_.spec();
  Hints hints;
  world.collectively([&] { hints = hints_of(spec, spec.grid.on(world.size()), world.rank()); });
  if (!near_null_space_.empty()) hints.near_null_space = read_dense(world, near_null_space_, share);
  return hints;
}

}  // namespace cairn
