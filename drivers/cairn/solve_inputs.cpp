#include "drivers/cairn/solve_inputs.hpp"

#include <fmt/format.h>

#include "drivers/common/output_file.hpp"
#include "drivers/common/room.hpp"
#include "linalg/sparse/batch.hpp"

namespace cairn {
namespace {

RightHandSide default_b(const InputArguments& given) {
  return given.benchmark ? RightHandSide::hashed : RightHandSide::ones;
}

}  // namespace

SolveInputs::SolveInputs(const Comm& world, const InputArguments& given, const Options& options)
    : world_(world), guess_(given.guess.empty() ? Guess::zero : Guess::given) {
  world.collectively([&] {
    if (given.matrix.path().empty()) {
      generate(given, options);
    } else {
      LoadedSystem system = given.matrix.read(world, options, given.rhs.empty() && !given.benchmark);
      stored_ = std::move(system.A);
      hints_ = std::move(system.hints);
      b_ = std::move(system.b);
      if (!b_.empty()) notes_.emplace_back("b is the right-hand side that the matrix's file holds");
      if (system.holds_guess && given.guess.empty()) {
        notes_.emplace_back("the file also holds an x, which is not used unless --guess names the file");
      }
      if (hints_.block_size_is_the_files)
        notes_.push_back(fmt::format("the file gives the block size {}", hints_.block_size));
    }
    if (!placed_vectors_) load_vectors(given);
  });
}

void SolveInputs::generate(const InputArguments& given, const Options& options) {
  const ProblemSpec spec = given.matrix.problem().spec();
  const Grid grid = spec.grid.on(world_.size());
  const ShareSize size = share_size(spec, world_.rank(), world_.size());
  room_to_solve(world_, options)(size);
  const Exec& exec = place_.emplace(world_, options, size).exec();
  generated_ = assemble(exec, grid, world_.rank(), stencil_of(spec, grid));
  hints_ = hints_of(spec, grid, world_.rank());
  hints_.near_null_space = given.matrix.near_null_space(world_, generated_.share);
  placed_vectors_ = given.rhs.empty() && given.guess.empty();
  if (placed_vectors_) {
    placed_b_ = {exec, generated_.share.rows};
    placed_x_ = {exec, generated_.share.rows};
    fill_right_hand_side(exec, default_b(given), generated_.share.first_row, placed_b_.span());
  }
  exec.wait();
  exec.trim();
}

void SolveInputs::load_vectors(const InputArguments& given) {
  const RoomCheck room = room_for_vectors(world_);
  if (!given.rhs.empty()) b_ = read_vectors(world_, given.rhs, Role::rhs, share(), room);
  if (b_.empty()) b_.push_back(right_hand_side(share(), default_b(given)));
  if (given.guess.empty()) {
    for (const Array<double>& b : b_) x_.emplace_back(b.size());
    return;
  }
  // A file that x is to replace must not hold a whole system.
  const bool replaced = world_.any(same_file(given.out, given.guess));
  x_ = read_vectors(world_, given.guess, replaced ? Role::other : Role::guess, share(), room);
  if (x_.size() != b_.size()) {
    throw Error(Fault::bad_input, fmt::format("{}: the guess and the right-hand side have {} and {} columns",
                                              given.guess, x_.size(), b_.size()));
  }
}

std::vector<SolveResult> SolveInputs::solve_into(Solver& solver, Vectors& x, Guess guess) const {
  std::vector<const double*> all_b;
  std::vector<double*> all_x;
  for (const std::size_t k : below(x.size())) {
    all_b.push_back(b_[k].data());
    all_x.push_back(x[k].data());
  }
  return solver.solve_many(all_b, all_x, Memory::host, guess);
}

std::vector<SolveResult> SolveInputs::solve(Solver& solver) {
  if (placed_vectors_) return {solver.solve(placed_b_.data(), placed_x_.data(), matrix().memory)};
  return solve_into(solver, x_, guess_);
}

void SolveInputs::warm_up(Solver& solver) {
  if (placed_vectors_) {
    solve(solver);
    return;
  }
  Vectors x;  // One batch loads all kernels.
  world_.collectively(
      [&] { x.resize(smaller<std::size_t>(b_.size(), batch_width), Array<double>(b_[0].size(), 0)); });
  solve_into(solver, x, Guess::zero);
}

const Vectors& SolveInputs::solutions() {
  world_.collectively([&] {
    if (!placed_vectors_) return;
    x_.resize(1);
    x_[0].resize(placed_x_.size());
    placed_x_.exec().download(x_[0].data(), placed_x_.data(), placed_x_.bytes());
  });
  return x_;
}

}  // namespace cairn
