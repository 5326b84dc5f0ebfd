#include "cairn/threads.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "linalg/exec/host/limits.hpp"

namespace cairn {
namespace {

// With places, OpenMP has already bound this thread to the first, so its mask is not the process's.
cpu_set_t own_cores() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof(cores), &cores);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) CPU_SET(id, &cores);
  }
  return cores;
}

}  // namespace

int share_of_cores(MPI_Comm comm) {
  cpu_set_t cores = own_cores();
  MPI_Comm node = MPI_COMM_NULL;
  int ranks = 1;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &ranks);
  MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof(cores), MPI_BYTE, MPI_BOR, node);
  MPI_Comm_free(&node);

  const char* chosen = std::getenv("OMP_NUM_THREADS");
  if (chosen != nullptr && *chosen != '\0') return omp_get_max_threads();
  // A container may see all of a machine's cores and be given the time of only a few. Finding that
  // out takes a tenth of a small solve's time.
  static const Offset granted = cores_within_limits();
  const auto share = static_cast<int>(std::min<Offset>(CPU_COUNT(&cores), granted) / ranks);
  return std::clamp(share, 1, omp_get_num_procs());
}

}  // namespace cairn
