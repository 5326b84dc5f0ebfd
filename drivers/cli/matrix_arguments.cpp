#include "drivers/cli/matrix_arguments.hpp"

#include "amg/solver/config.hpp"
#include "drivers/common/room.hpp"

namespace cairn {

int given_block_size(const Options& options) { return std::max(0, make_config(options.values()).block_size); }

void MatrixArguments::add_without_hints_to(Command& command) {
  problem_.add_to(command, all_problem_names());
  command.arguments.push_back({"--matrix", &path_,
                               "A from a file: Matrix Market (also .gz, SuiteSparse's .tar.gz and AmgX's "
                               "dump), PETSc binary, SciPy's .npz, or hypre IJ files by their prefix",
                               "FILE", "Problem"});
}

void MatrixArguments::add_to(Command& command) {
  add_without_hints_to(command);
  command.arguments.insert(
      command.arguments.end(),
      {{"--coordinates", &coordinates_, "One node per row, in 2 or 3 columns; gives the rigid-body modes",
        "FILE", "Problem"},
       {"--near-null-space", &near_null_space_, "Vectors that A maps to nearly zero, one per column", "FILE",
        "Problem"}});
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
  LinearSystem system;
  if (from_file()) {
    LoadedSystem loaded = read(world, options, /*with_rhs=*/true);
    system = {std::move(loaded.A), {}, std::move(loaded.hints)};
    world.collectively([&] {
      system.b =
          loaded.b.empty() ? right_hand_side(system.A.share(), RightHandSide::ones) : std::move(loaded.b[0]);
    });
  } else {
    system = generate(world, problem_.spec(), room_to_solve(world, options));
    system.hints.near_null_space = near_null_space(world, system.A.share());
  }
  return system;
}

LoadedSystem MatrixArguments::read(const Comm& world, const Options& options, bool with_rhs) const {
  LoadedSystem system = read_system(
      world, path_, {room_to_solve(world, options), given_block_size(options), coordinates_, with_rhs});
  system.hints.near_null_space = near_null_space(world, system.A.share());
  return system;
}

DenseRows MatrixArguments::near_null_space(const Comm& world, const RowShare& share) const {
  return near_null_space_.empty() ? DenseRows() : read_dense(world, near_null_space_, share);
}

}  // namespace cairn
