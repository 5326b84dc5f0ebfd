// What a solver reports about its hierarchy, its solves and its ledger.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cairn {

struct SolveResult {
  bool converged = false;
  int iterations = 0;
  double relative_residual = 0;    // |b - A x| / |b|, recomputed from the x returned.
  double seconds = 0;              // The slowest rank's, with b and x where the solver runs.
  double transfer_seconds = 0;     // Copying b and x there and back.
  std::string krylov;              // The method that ran last.
  std::string precision;           // "mixed" or "double": the hierarchy that ran last.
  std::string reason;              // Why it stopped without converging; empty otherwise.
  std::vector<std::string> notes;  // What the solver changed unasked, and why.
  std::vector<double> history;     // The method's own relative residual after each iteration.
  double null_space_share = 0;     // The part of |b| that a declared null space took out of b.
};

struct Interval {
  double least = 0;
  double most = 0;
};

// The extremes over a matrix's rows.
struct RowRanges {
  Interval entries;
  Interval sum;
  Interval value;  // Of P, the weights of 1 are left out of `most`.
};

// Sums over all ranks.
struct LevelStatistics {
  std::int64_t rows = 0;
  std::int64_t nonzeros = 0;
  std::int64_t interpolation_nonzeros = 0;  // Of P from the next level; 0 on the last.
  int ranks = 0;                            // Ranks that own rows.
  std::string place;                        // "device" or "host".
  std::string format;                       // "sliced", "csr" or "dense".
  std::int64_t bytes_to_device = 0;
  std::int64_t bytes_to_host = 0;
  RowRanges matrix_ranges;  // This and the next are zero unless the option `row-ranges` is on.
  RowRanges interpolation_ranges;
  std::string method;    // That made the next level; empty on the last.
  std::string smoother;  // Empty on a level that is solved directly.
};

// What one rank did in one phase, on one level, in one stage.
struct LedgerRow {
  std::string phase;  // "transfer" (A and b in, x out), "setup" or "solve".
  int level = 0;
  std::string stage;
  std::int64_t calls = 0;  // Times the stage was entered.
  std::int64_t launches = 0;
  std::int64_t kernel_bytes = 0;  // What the kernels must read and write.
  std::int64_t waits = 0;         // Times the host waited for the device.
  std::int64_t bytes_to_device = 0;
  std::int64_t bytes_to_host = 0;
  std::int64_t messages = 0;
  std::int64_t message_bytes = 0;
  std::int64_t reductions = 0;  // Over ranks.
  double seconds = 0;           // Without nested stages. Zero unless the option `timing` is on.
  std::int64_t exchanges = 0;   // Times that messages to or from neighbours were started together.
};

struct Statistics {
  std::string device;  // "gpu" or "cpu".
  std::string card;    // The GPU's name; empty on the CPU.
  int ranks = 0;
  int threads = 0;                   // OpenMP threads of this rank.
  std::vector<std::string> gpu_map;  // On rank 0 of a GPU run: each rank's host, GPU and UUID.
  bool gpu_aware_mpi = false;
  bool symmetric = false;
  std::vector<LevelStatistics> levels;
  double grid_complexity = 0;
  double operator_complexity = 0;
  double setup_seconds = 0;            // The slowest rank's, from A in the solver's memory.
  double transfer_seconds = 0;         // Copying A there.
  bool reused = false;                 // The last setup kept the interpolation of an earlier one.
  std::int64_t peak_device_bytes = 0;  // The fullest rank's, A, b and x included.
  std::int64_t peak_host_bytes = 0;    // The same for arrays on the host.
  std::vector<std::string> notes;      // What setup chose, and why.
  std::vector<LedgerRow> ledger;       // This rank's, since the last setup began.
  std::string transport;               // Of the solve's halos: "mpi" or "peer". Empty on one rank.
  // The most that a rank's GPU memory pool has held since the last setup began, idle memory included. The
  // caller's own arrays are not in it.
  std::int64_t pool_bytes = 0;
};

}  // namespace cairn
