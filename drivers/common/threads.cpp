#include "drivers/common/threads.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <vector>

namespace cairn {
namespace {

// A container may see all of a machine's cores and be given the time of only a few.
int cores_by_quota() {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {  // Version 2, else version 1.
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<int>(ceil_div(quota, period))
                                 : std::numeric_limits<int>::max();
}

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

void share_cores(const Comm& comm) {
  cpu_set_t cores = own_cores();
  MPI_Comm node = MPI_COMM_NULL;
  int ranks = 1;
  comm.checkpoint();
  MPI_Comm_split_type(comm.handle(), MPI_COMM_TYPE_SHARED, comm.rank(), MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &ranks);
  MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof(cores), MPI_BYTE, MPI_BOR, node);
  MPI_Comm_free(&node);

  const char* chosen = std::getenv("OMP_NUM_THREADS");
  if (chosen != nullptr && *chosen != '\0') return;
  const int share = std::min(CPU_COUNT(&cores), cores_by_quota()) / ranks;
  omp_set_num_threads(std::clamp(share, 1, omp_get_num_procs()));
}

}  // namespace cairn
