#include "drivers/cli/matrix_arguments.hpp"

#include "drivers/common/room.hpp"
#include "drivers/io/read.hpp"

namespace cairn {

void MatrixArguments::add_to(Command& command) {
  problem_.add_to(command);
  command.arguments.push_back({"--matrix", &path_,
                               "A from a Matrix Market file, or from hypre IJ files by their prefix", "FILE",
                               "Problem"});
}

bool MatrixArguments::from_file() const {
  if (path_.empty() != problem_.given()) {
    throw Error(Fault::bad_input, path_.empty()
                                      ? "give --problem NAME with a size, or --matrix FILE"
                                      : "--matrix does not go with --problem, -n, --size, -P or -c");
  }
  return !path_.empty();
}

std::string MatrixArguments::describe(int ranks) const {
  return from_file() ? path_ : cairn::describe(problem_.spec(), ranks);
}

LinearSystem MatrixArguments::load(const Comm& world, const Options& options) const {
  const RoomCheck check = room_to_solve(world, options);
  if (!from_file()) return generate(world, problem_.spec(), check);
  LinearSystem system{read_matrix(world, path_, check)};
  world.collectively([&] { system.b = right_hand_side(system.A, RightHandSide::ones); });
  return system;
}

}  // namespace cairn
