#include "multigrid.hpp"

#include <array>
#include <cstdio>

#include "thread_scope.hpp"

namespace cairn::petsc {
namespace {

constexpr PetscInt largest_block = 255;  // That the option block-size takes.

Options options_from(const OptionValues& values) {
  Options options;
  for (const auto& [name, value] : values) options.set(name, value);
  return options;
}

HostColumns space_of(decltype(MatGetNullSpace) get, Mat A, Mat fallback, PetscInt rows) {
  MatNullSpace space = nullptr;
  check(get(A, &space));
  if (space == nullptr) check(get(fallback, &space));
  return columns_of(space, rows);
}

// PCFIELDSPLIT hands down a position per row, where Cairn takes one per node.
HostColumns per_node(HostColumns coordinates, PetscInt rows, PetscInt block_size) {
  if (coordinates.rows != rows) return coordinates;
  coordinates.rows = rows / block_size;
  for (std::int64_t k = 0; k < std::int64_t{coordinates.rows} * coordinates.columns; ++k) {
    const std::int64_t axis = k % coordinates.columns;
    coordinates.values[k] = coordinates.values[(k - axis) * block_size + axis];
  }
  return coordinates;
}

std::string exactly(double value) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.17g", value);
  return text.data();
}

}  // namespace

Multigrid::Multigrid(MPI_Comm comm, OptionValues options)
    : options_(std::move(options)),
      threads_(threads_for(comm)),
      solver_(comm, options_from(options_)),
      reach_(solver_.statistics().device == "cpu" ? Reach::host : Reach::host_and_device) {}

void Multigrid::set_unless_given(const char* name, const std::string& value) {
  if (!options_.contains(name)) solver_.set(name, value);
}

void Multigrid::build(Mat A, Mat fallback, const HostColumns& coordinates) {
  const ThreadScope scope(threads_);
  PetscInt rows = 0;
  PetscInt block_size = 1;
  check(MatGetLocalSize(A, &rows, nullptr));
  check(MatGetBlockSize(A, &block_size));
  set_unless_given("block-size",
                   block_size > 1 && block_size <= largest_block ? std::to_string(block_size) : "auto");
  solver_.set_coordinates(per_node(coordinates, rows, block_size).view());
  solver_.set_near_null_space(space_of(MatGetNearNullSpace, A, fallback, rows).view());
  solver_.set_null_space(space_of(MatGetNullSpace, A, fallback, rows).view());
  with_matrix(A, reach_, [&](const Matrix& matrix) { solver_.setup(matrix); });
  note_build(A);
}

void Multigrid::note_build(Mat A) {
  reused_ = false;
  ++builds_;
  staleness_.start_over(A);
}

void Multigrid::rebuild(Mat A) {
  solver_.set("reusable", "on");  // This caller is known to update.
  with_matrix(A, reach_, [&](const Matrix& matrix) { solver_.setup(matrix); });
  note_build(A);
}

void Multigrid::update(Mat A) {
  const ThreadScope scope(threads_);
  if (staleness_.has_slowed() || staleness_.has_drifted(A)) return rebuild(A);
  with_matrix(A, reach_, [&](Matrix matrix) {
    matrix.same_pattern = is_aij(A);  // A conversion may drop zeros.
    solver_.update(matrix);
  });
  if (!statistics().reused) return note_build(A);
  reused_ = true;
  ++updates_;
}

void Multigrid::freshen(Mat A) {
  const ThreadScope scope(threads_);
  if (staleness_.has_slowed()) rebuild(A);
}

void Multigrid::apply(Vec r, Vec z) {
  const ThreadScope scope(threads_);
  with_vectors(r, z, reach_,
               [&](const double* in, double* out, Memory memory) { solver_.apply(in, out, memory); });
}

SolveResult Multigrid::solve(Vec b, Vec x, Guess guess, const Tolerances& tolerances) {
  const ThreadScope scope(threads_);
  set_unless_given("tol", exactly(tolerances.relative));
  set_unless_given("max-iterations", std::to_string(tolerances.iterations));
  SolveResult result;
  with_vectors(b, x, reach_, [&](const double* in, double* out, Memory memory) {
    result = solver_.solve(in, out, memory, guess);
  });
  return result;
}

}  // namespace cairn::petsc
