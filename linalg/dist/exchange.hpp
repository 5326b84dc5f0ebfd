// Messages between neighbours, from and to arrays in any memory space.
#pragma once

#include "linalg/dist/comm.hpp"
#include "linalg/exec/exec.hpp"

namespace cairn {

// Consecutive pieces of an array, one for each rank.
struct Route {
  std::vector<int> ranks;
  std::vector<Offset> starts{0};

  Offset size() const { return starts.back(); }
};

// One exchange under way. Work queued between its start and `finish` overlaps it. Device data goes
// through pinned host memory unless MPI is GPU-aware.
class Exchange {
 public:
  // Collective. The routes count elements of `element_bytes`.
  Exchange(const Exec& exec, const Comm& comm, const Route& sent, const void* out, const Route& received,
           void* in, Offset element_bytes);
  void finish();

  // Makes sure that an exchange of up to this many bytes each way allocates nothing.
  static void reserve(const Exec& exec, const Comm& comm, Offset bytes);

 private:
  void post();

  const Exec& exec_;
  const Comm& comm_;
  const Route& sent_;
  const Route& received_;
  Offset element_bytes_;
  void* in_;
  const std::byte* mpi_out_;
  std::byte* mpi_in_;
  std::vector<MPI_Request> requests_;
};

}  // namespace cairn
