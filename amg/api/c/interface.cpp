#include <fmt/format.h>

#include <array>
#include <cstdio>

#include "amg/api/c/option_text.hpp"
#include "amg/api/c/status.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {
namespace {

thread_local std::array<char, 1024> last_message{};

void require(bool holds, const char* message) {
  if (!holds) throw Error(Fault::bad_input, message);
}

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

Matrix agreed_matrix(const Comm& comm, const cairn_matrix* A) {
  Matrix matrix;
  comm.collectively([&] {
    require(A != nullptr, "the matrix is NULL");
    matrix = {.rows = A->rows,
              .offsets = integers(A->offsets, A->offset_bits, "offset_bits"),
              .columns = integers(A->columns, A->column_bits, "column_bits"),
              .values = A->values,
              .memory = memory_of(A->memory),
              .borrow = A->borrow != 0};
  });
  return matrix;
}

cairn_statistics summary_of(const Statistics& all) {
  require(!all.levels.empty(), "there are no statistics before a setup");
  cairn_statistics summary{.rows = all.levels[0].rows,
                           .nonzeros = all.levels[0].nonzeros,
                           .levels = static_cast<int>(all.levels.size()),
                           .on_gpu = all.device == "gpu",
                           .reused = all.reused,
                           .grid_complexity = all.grid_complexity,
                           .operator_complexity = all.operator_complexity,
                           .setup_seconds = all.setup_seconds,
                           .peak_device_bytes = all.peak_device_bytes,
                           .peak_host_bytes = all.peak_host_bytes};
  for (const LedgerRow& row : all.ledger) {
    summary.bytes_to_device += row.bytes_to_device;
    summary.bytes_to_host += row.bytes_to_host;
  }
  return summary;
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

  Comm comm;  // For agreeing on faults that only a C caller can make.
  Solver solver;
};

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

cairn_status cairn_setup(cairn_solver* solver, const cairn_matrix* A) {
  return with(solver, [&] { solver->solver.setup(agreed_matrix(solver->comm, A)); });
}

cairn_status cairn_update(cairn_solver* solver, const cairn_matrix* A) {
  return with(solver, [&] { solver->solver.update(agreed_matrix(solver->comm, A)); });
}

cairn_status cairn_solve(cairn_solver* solver, const double* b, double* x, cairn_memory memory,
                         cairn_guess guess, cairn_result* result) {
  SolveResult solve;
  const cairn_status status = with(solver, [&] {
    solve = solver->solver.solve(b, x, memory_of(memory),
                                 guess == CAIRN_GUESS_GIVEN ? Guess::given : Guess::zero);
  });
  if (status != CAIRN_OK) return status;
  if (result != nullptr) *result = {solve.iterations, solve.relative_residual, solve.seconds};
  return solve.converged ? CAIRN_OK : report(CAIRN_NOT_CONVERGED, solve.reason.c_str());
}

cairn_status cairn_apply(cairn_solver* solver, const double* r, double* z, cairn_memory memory) {
  return with(solver, [&] { solver->solver.apply(r, z, memory_of(memory)); });
}

cairn_status cairn_get_statistics(const cairn_solver* solver, cairn_statistics* statistics) {
  return with(solver, [&] {
    solver->comm.collectively(
        [&] { require(statistics != nullptr, "the place for the statistics is NULL"); });
    *statistics = summary_of(solver->solver.statistics());
  });
}

const char* cairn_error_message() { return last_message.data(); }

int cairn_gpu_available() {
  bool available = false;
  status_of([&] { available = gpu_available(); });
  return available ? 1 : 0;
}
