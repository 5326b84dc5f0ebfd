#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <deque>
#include <optional>

#include "amg/api/c/option_text.hpp"
#include "amg/api/c/reports.hpp"
#include "amg/api/c/status.hpp"
#include "linalg/dist/comm.hpp"
#include "linalg/exec/require.hpp"

namespace cairn {
namespace {

thread_local std::array<char, 1024> last_message{};

void require_mpi() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  require(started != 0 && ended == 0, "a solver must be created between MPI_Init and MPI_Finalize");
}

Options agreed_options(const Comm& comm, const char* text) {
  Options options;
  comm.collectively([&] { options = with_changes({}, text == nullptr ? "" : text); });
  return options;
}

Integers integers(const void* data, int bits, const char* field) {
  if (bits == 32) return static_cast<const std::int32_t*>(data);
  if (bits == 64) return static_cast<const std::int64_t*>(data);
  throw Error(Fault::bad_input, fmt::format("the matrix's {} must be 32 or 64, not {}", field, bits));
}

Memory memory_of(cairn_memory memory) { return memory == CAIRN_DEVICE ? Memory::device : Memory::host; }

Matrix matrix_of(const cairn_matrix& A) {
  return {.rows = A.rows,
          .offsets = integers(A.offsets, A.offset_bits, "offset_bits"),
          .columns = integers(A.columns, A.column_bits, "column_bits"),
          .values = A.values,
          .memory = memory_of(A.memory),
          .borrow = A.borrow != 0};
}

Matrix matrix_of(const cairn_blocks& A) {
  Matrix matrix = matrix_of(A.diagonal);
  require(A.diagonal_width == matrix.rows,
          "the matrix is not square, or its columns are not shared out as its rows are");
  matrix.off_diagonal.emplace();
  if (A.off_diagonal_width == 0) return matrix;
  const Matrix block = matrix_of(A.off_diagonal);
  require(block.rows == matrix.rows && block.memory == matrix.memory,
          "the matrix's blocks differ in their rows or their memory");
  matrix.borrow = matrix.borrow && block.borrow;
  matrix.off_diagonal = {block.offsets, block.columns, block.values, A.off_diagonal_width,
                         integers(A.global_columns, A.global_column_bits, "global_column_bits")};
  return matrix;
}

struct FortranMatrix {
  const cairn_matrix* A;
};

Matrix matrix_of(const FortranMatrix& given) {
  require(given.A != nullptr, "the matrix is NULL");
  Matrix matrix = matrix_of(*given.A);
  matrix.counts_from_one = true;
  return matrix;
}

DenseMatrix matrix_of(const cairn_dense_matrix& A) {
  return {A.rows, A.columns, A.values, A.storage == CAIRN_BY_COLUMNS ? Storage::by_columns : Storage::by_rows,
          memory_of(A.memory)};
}

template <class Given>
auto agreed_matrix(const Comm& comm, const Given* A) {
  decltype(matrix_of(*A)) matrix;
  comm.collectively([&] {
    require(A != nullptr, "the matrix is NULL");
    matrix = matrix_of(*A);
  });
  return matrix;
}

Statistics agreed_statistics(const Comm& comm, const Solver& solver, const void* place) {
  comm.collectively([&] { require(place != nullptr, "the place for the statistics is NULL"); });
  Statistics all = solver.statistics();
  require(!all.levels.empty(), "there are no statistics before a setup");
  return all;
}

template <class Work>
cairn_status with(const cairn_solver* solver, const Work& work) noexcept {
  return solver == nullptr ? report(CAIRN_BAD_INPUT, "the solver is NULL") : status_of(work);
}

}  // namespace

cairn_status report(cairn_status status, const char* message) noexcept {
  std::snprintf(last_message.data(), last_message.size(), "%s", message);
  return status;
}

}  // namespace cairn

using namespace cairn;

struct cairn_solver {
  cairn_solver(MPI_Comm ranks, const char* options, void* stream)
      : comm(ranks), solver(ranks, agreed_options(comm, options), stream) {}

  template <class Given>
  void take(void (Solver::*call)(const Matrix&), const Given* given) {
    const Matrix A = agreed_matrix(comm, given);
    (solver.*call)(A);
    rows = A.rows;
    in_blocks = A.off_diagonal.has_value();
  }

  Comm comm;  // For agreeing on faults that only a C caller can make.
  Solver solver;
  std::int64_t rows = 0;  // This and the next are of the last matrix.
  bool in_blocks = false;
  std::optional<SetupReport> setup_report;
  std::deque<SolveReport> solve_reports;
};

namespace {

cairn_status solve_columns(cairn_solver* solver, const std::vector<const double*>& b,
                           const std::vector<double*>& x, cairn_memory memory, cairn_guess guess,
                           cairn_result* results) {
  const cairn_status status = with(solver, [&] {
    solver->solve_reports.clear();
    const Guess start = guess == CAIRN_GUESS_GIVEN ? Guess::given : Guess::zero;
    for (SolveResult& result : solver->solver.solve_many(b, x, memory_of(memory), start))
      solver->solve_reports.emplace_back(std::move(result));
  });
  if (status != CAIRN_OK) return status;
  const char* reason = nullptr;
  for (const std::size_t n : below(b.size())) {
    const cairn_solve_report& solve = solver->solve_reports[n].view;
    if (results != nullptr) results[n] = {solve.iterations, solve.relative_residual, solve.seconds};
    if (solve.converged == 0 && reason == nullptr) reason = solve.reason;
  }
  return reason == nullptr ? CAIRN_OK : report(CAIRN_NOT_CONVERGED, reason);
}

}  // namespace

cairn_status cairn_create(MPI_Comm comm, const char* options, void* stream, cairn_solver** solver) {
  return status_of([&] {
    require(solver != nullptr, "the place for the solver is NULL");
    *solver = nullptr;
    require_mpi();
    require(comm != MPI_COMM_NULL, "the communicator is MPI_COMM_NULL");
    *solver = new cairn_solver(comm, options, stream);
  });
}

cairn_status cairn_create_f(MPI_Fint comm, const char* options, void* stream, cairn_solver** solver) {
  return cairn_create(status_of(require_mpi) == CAIRN_OK ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, options,
                      stream, solver);
}

void cairn_destroy(cairn_solver* solver) { delete solver; }

cairn_status cairn_set(cairn_solver* solver, const char* name, const char* value) {
  return with(solver, [&] {
    solver->comm.collectively(
        [&] { require(name != nullptr && value != nullptr, "an option's name or value is NULL"); });
    solver->solver.set(name, value);
  });
}

cairn_status cairn_on_progress(cairn_solver* solver, cairn_progress report, void* context) {
  return with(solver, [&] {
    if (report == nullptr) return solver->solver.on_progress({});
    solver->solver.on_progress([=](std::string_view line) { report(std::string(line).c_str(), context); });
  });
}

cairn_status cairn_set_coordinates(cairn_solver* solver, const cairn_dense_matrix* coordinates) {
  return with(solver, [&] { solver->solver.set_coordinates(agreed_matrix(solver->comm, coordinates)); });
}

cairn_status cairn_set_near_null_space(cairn_solver* solver, const cairn_dense_matrix* vectors) {
  return with(solver, [&] { solver->solver.set_near_null_space(agreed_matrix(solver->comm, vectors)); });
}

cairn_status cairn_set_null_space(cairn_solver* solver, const cairn_dense_matrix* vectors) {
  return with(solver, [&] { solver->solver.set_null_space(agreed_matrix(solver->comm, vectors)); });
}

cairn_status cairn_setup(cairn_solver* solver, const cairn_matrix* A) {
  return with(solver, [&] { solver->take(&Solver::setup, A); });
}

cairn_status cairn_update(cairn_solver* solver, const cairn_matrix* A) {
  return with(solver, [&] { solver->take(&Solver::update, A); });
}

cairn_status cairn_setup_f(cairn_solver* solver, const cairn_matrix* A) {
  const FortranMatrix given{A};
  return with(solver, [&] { solver->take(&Solver::setup, &given); });
}

cairn_status cairn_update_f(cairn_solver* solver, const cairn_matrix* A) {
  const FortranMatrix given{A};
  return with(solver, [&] { solver->take(&Solver::update, &given); });
}

cairn_status cairn_setup_blocks(cairn_solver* solver, const cairn_blocks* A) {
  return with(solver, [&] { solver->take(&Solver::setup, A); });
}

cairn_status cairn_update_blocks(cairn_solver* solver, const cairn_blocks* A) {
  return with(solver, [&] { solver->take(&Solver::update, A); });
}

cairn_status cairn_update_values(cairn_solver* solver, const double* values,
                                 const double* off_diagonal_values, cairn_memory memory) {
  return with(solver, [&] {
    Matrix A{.rows = solver->rows, .values = values, .memory = memory_of(memory), .same_pattern = true};
    if (solver->in_blocks) A.off_diagonal = OffDiagonalBlock{.values = off_diagonal_values};
    solver->solver.update(A);
  });
}

cairn_status cairn_solve(cairn_solver* solver, const double* b, double* x, cairn_memory memory,
                         cairn_guess guess, cairn_result* result) {
  return solve_columns(solver, {b}, {x}, memory, guess, result);
}

cairn_status cairn_solve_many(cairn_solver* solver, int count, const double* b, double* x, int64_t stride,
                              cairn_memory memory, cairn_guess guess, cairn_result* results) {
  std::vector<const double*> all_b;
  std::vector<double*> all_x;
  const cairn_status status = with(solver, [&] {
    solver->solve_reports.clear();
    solver->comm.collectively([&] {
      require(count >= 0, "the count of right-hand sides is negative");
      require(count <= 1 || stride >= solver->rows, "the stride is less than the rank's rows");
      for (const int n : below(count)) {
        all_b.push_back(b == nullptr ? b : b + n * stride);
        all_x.push_back(x == nullptr ? x : x + n * stride);
      }
    });
  });
  return status == CAIRN_OK ? solve_columns(solver, all_b, all_x, memory, guess, results) : status;
}

cairn_status cairn_apply(cairn_solver* solver, const double* r, double* z, cairn_memory memory) {
  return with(solver, [&] { solver->solver.apply(r, z, memory_of(memory)); });
}

cairn_status cairn_get_statistics(const cairn_solver* solver, cairn_statistics* statistics) {
  return with(solver,
              [&] { *statistics = summary_of(agreed_statistics(solver->comm, solver->solver, statistics)); });
}

cairn_status cairn_get_setup_report(cairn_solver* solver, const cairn_setup_report** report) {
  return with(solver, [&] {
    *report = &solver->setup_report.emplace(agreed_statistics(solver->comm, solver->solver, report)).view;
  });
}

const cairn_solve_report* cairn_last_solve(const cairn_solver* solver) {
  return cairn_last_solve_of(solver, 0);
}

const cairn_solve_report* cairn_last_solve_of(const cairn_solver* solver, int column) {
  const bool exists = solver != nullptr && column >= 0 && column < std::ssize(solver->solve_reports);
  return exists ? &solver->solve_reports[column].view : nullptr;
}

const cairn_option* cairn_describe_option(int index) {
  const cairn_option* option = nullptr;
  status_of([&] {
    static const std::vector<OptionInfo> options = Options::describe();
    static const std::deque<OptionReport> reports(options.begin(), options.end());
    if (index >= 0 && index < std::ssize(reports)) option = &reports[index].view;
  });
  return option;
}

const char* cairn_error_message() { return last_message.data(); }

int cairn_gpu_available() {
  bool available = false;
  status_of([&] { available = gpu_available(); });
  return available ? 1 : 0;
}
