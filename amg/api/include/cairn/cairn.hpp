// Cairn's C++ interface.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cairn/error.hpp"
#include "cairn/statistics.hpp"

namespace cairn {

struct OptionInfo {
  std::string name;  // As on the command line, without the dashes.
  std::string group;
  std::string help;
  std::string default_value;
  std::vector<std::string> choices;  // Empty for numbers and free text.
};

// Options by name. An unknown name or a value out of range throws Error.
class Options {
 public:
  Options& set(std::string_view name, std::string_view value);
  // Sets the options in a JSON file that holds one object of names and values.
  Options& read(const std::string& path);
  // Every option, defaults included.
  std::map<std::string, std::string> values() const;
  static std::vector<OptionInfo> describe();

 private:
  std::map<std::string, std::string> given_;
};

enum class Memory { host, device };

// An array of 32-bit or 64-bit integers.
struct Integers {
  Integers() = default;
  Integers(const std::int32_t* values) : data(values), bits(32) {}
  Integers(const std::int64_t* values) : data(values), bits(64) {}
  const void* data = nullptr;
  int bits = 64;
};

// The entries of one rank's rows in other ranks' columns, as hypre and PETSc keep them. A block without
// entries may leave everything unset.
struct OffDiagonalBlock {
  Integers offsets;  // rows + 1 of them, the first 0.
  Integers columns;  // Positions in `global_columns`.
  const double* values = nullptr;
  std::int64_t width = 0;
  Integers global_columns;  // `width` of them, in any order, and always in host memory.
};

// One rank's rows as CSR. Ranks own consecutive rows in rank order, and may own none. Columns are
// global and count from 0; they may come in any order, and duplicates are summed.
struct Matrix {
  std::int64_t rows = 0;
  Integers offsets;  // rows + 1 of them, the first 0.
  Integers columns;
  const double* values = nullptr;
  Memory memory = Memory::host;
  // The arrays stay valid and unchanged until the next setup or update, or the solver's end, so the
  // solver may use them in place of a copy.
  bool borrow = false;
  // With this, the arrays above are the diagonal block, whose columns count from this rank's first row.
  std::optional<OffDiagonalBlock> off_diagonal = std::nullopt;
  // For an update: only the values differ from those of the last matrix, so only they need be copied.
  // Offsets and columns may then be null, if that matrix came with `reusable` on or in an update.
  bool same_pattern = false;
  // Offsets and columns count from 1, as in Fortran. There can then be no off-diagonal block.
  bool counts_from_one = false;
  // The length of the shorter of `columns` and `values`, if it is known. A matrix or an update that needs
  // more is refused.
  std::int64_t capacity = INT64_MAX;
};

enum class Storage { by_rows, by_columns };

// One rank's rows of a dense matrix with few columns. Every rank gives the same number of columns.
struct DenseMatrix {
  std::int64_t rows = 0;
  int columns = 0;
  const double* values = nullptr;
  Storage storage = Storage::by_rows;
  Memory memory = Memory::host;
};

enum class Guess { zero, given };

// Every call but on_progress is collective, and an Error is thrown on all ranks. The solver can be
// used again afterwards. Results are complete when a call returns.
class Solver {
 public:
  // `stream` is a cudaStream_t to work on; without one the solver makes its own.
  explicit Solver(MPI_Comm comm, const Options& options = {}, void* stream = nullptr);
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  // Options of the group "Solve" hold from the next solve, others from the next setup or update. An
  // update builds anew if it must, to heed them. `device`, `gpu-aware-mpi` and `transport` are fixed at
  // construction. The ranks must agree on all options but `device-memory`, `keep-pool` and `timing`.
  void set(std::string_view name, std::string_view value);
  // Called on this rank with a short line at each level of setup and each iteration. If it throws, the call
  // throws Error on all ranks.
  void on_progress(std::function<void(std::string_view)> report);

  // These three copy their argument, and hold from the next setup or update. One with no columns withdraws
  // the last. An update builds anew if one of the first two has come or gone.
  // The position of each node, in 2 or 3 columns, from which the solver makes the rigid-body modes.
  void set_coordinates(const DenseMatrix& coordinates);
  // Vectors that A maps to nearly zero, one per column, for the coarse levels to represent.
  void set_near_null_space(const DenseMatrix& vectors);
  // Vectors that A maps to zero, one per column. They are projected out of b and x.
  void set_null_space(const DenseMatrix& vectors);

  // Builds the hierarchy from nothing.
  void setup(const Matrix& A);
  // Takes new values for the same rows and keeps the interpolation. The first update builds anew
  // unless the option `reusable` was on at setup.
  void update(const Matrix& A);

  // If it does not converge, x is the best iterate, and never has a larger residual than the guess.
  SolveResult solve(const double* b, double* x, Memory memory = Memory::host, Guess guess = Guess::zero);
  // The same for several right-hand sides, with a result for each. Where the method allows it, they share
  // their passes over the matrices.
  std::vector<SolveResult> solve_many(const std::vector<const double*>& b, const std::vector<double*>& x,
                                      Memory memory = Memory::host, Guess guess = Guess::zero);
  // z = M r: one cycle from a zero guess. It is a fixed linear map to fp64 rounding, or with
  // `apply-precision` mixed to fp32 rounding.
  void apply(const double* r, double* z, Memory memory = Memory::host);

  Statistics statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Throws Error (out_of_memory) on every rank, with the bytes needed and the bytes there are, if a
// matrix of this size a rank cannot be held and solved. Allocates nothing. Collective.
void require_room(MPI_Comm comm, const Options& options, double rows, double entries);

struct BuildInfo {
  std::string version;
  std::string commit;
  std::string mpi;
  std::string cuda;  // Empty when built without CUDA.
};
BuildInfo build_info();

// Whether this process sees a GPU that this build can use.
bool gpu_available();

}  // namespace cairn
