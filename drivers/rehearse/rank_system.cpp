#include "drivers/rehearse/rank_system.hpp"

#include <chrono>
#include <string_view>

#include "drivers/common/room.hpp"
#include "drivers/peers/resident_system.hpp"

namespace cairn::rehearsal {
namespace {

template <class T>
Buffer<T> placed(const Exec& exec, const Array<T>& values) {
  return clone(exec, make_resident(exec, values));
}

PlacedRows placed(const Exec& exec, const LocalRows& A) {
  PlacedRows rows{.share = A.share(), .offsets = placed(exec, A.offsets), .values = placed(exec, A.values)};
  if (A.global_rows <= INT32_MAX) {
    rows.narrow_columns = make_resident_narrow(exec, A.columns);
  } else {
    rows.wide_columns = placed(exec, A.columns);
  }
  return rows;
}

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

RankSystem::RankSystem(int gpu) : exec_(gpu >= 0 ? make_cuda_exec(ledger_) : make_host_exec(ledger_)) {}

RankSystem::RankSystem(const Comm& world, const ProblemSpec& spec, int gpu) : RankSystem(gpu) {
  generate(world, spec);
}

RankSystem::RankSystem(const Comm& world, const MatrixArguments& matrix, const Options& options, int gpu)
    : RankSystem(gpu) {
  if (matrix.path().empty()) {
    ProblemSpec spec = matrix.problem().spec();
    if (world.size() == 1) spec.grid.ranks = {};
    room_to_solve(world, options)(share_size(spec, world.rank(), world.size()));
    generate(world, spec);
    return;
  }
  LinearSystem system = matrix.load(world, options);
  A_ = placed(*exec_, system.A);
  hints_ = std::move(system.hints);
  make_vectors(world);
}

void RankSystem::generate(const Comm& world, const ProblemSpec& spec) {
  const Grid grid = spec.grid.on(world.size());
  A_ = assemble(*exec_, grid, world.rank(), stencil_of(spec, grid));
  hints_ = hints_of(spec, grid, world.rank());
  make_vectors(world);
}

void RankSystem::make_vectors(const Comm& world) {
  b_ = {*exec_, rows()};
  x_ = {*exec_, rows()};
  fill_right_hand_side(*exec_, RightHandSide::hashed, A_.share.first_row, b_.span());
  exec_->trim();
  world.checkpoint();
}

Solver RankSystem::make_solver(MPI_Comm comm, const Options& options) const {
  Solver solver(comm, options, exec_->stream_handle());
  hints_.give_to(solver);
  return solver;
}

Run RankSystem::run(Solver& solver) {
  Run run;
  const double setup_seconds = seconds_for([&] { setup(solver); });
  const double solve_seconds =
      seconds_for([&] { run.result = solver.solve(b_.data(), x_.data(), A_.matrix().memory); });
  run.statistics = solver.statistics();
  run.statistics.setup_seconds = setup_seconds;
  run.result.seconds = solve_seconds;
  const std::vector<double> x = download(x_);
  run.hash_of_x =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(x.data()), x.size() * sizeof(double)});
  return run;
}

}  // namespace cairn::rehearsal
