// Programs that reach Cairn through PETSc or Python seldom know that it has threads, and OpenMP's default
// would give every rank all the cores.
#pragma once

#include <omp.h>

#include <cstdlib>

#include "cairn/threads.hpp"

namespace cairn {

// Collective. Ranks outside `comm` may share this node and cannot be asked, so a part of the job gets one
// thread per rank unless OMP_NUM_THREADS is set.
inline int threads_for(MPI_Comm comm) {
  int ranks = 0;
  int all_ranks = 0;
  MPI_Comm_size(comm, &ranks);
  MPI_Comm_size(MPI_COMM_WORLD, &all_ranks);
  const int share = share_of_cores(comm);
  return ranks == all_ranks || std::getenv("OMP_NUM_THREADS") != nullptr ? share : 1;
}

// Sets the calling thread's number of OpenMP threads, and puts it back afterwards.
class ThreadScope {
 public:
  explicit ThreadScope(int threads) : before_(omp_get_max_threads()) { omp_set_num_threads(threads); }
  ThreadScope(const ThreadScope&) = delete;
  ~ThreadScope() { omp_set_num_threads(before_); }

 private:
  int before_;
};

}  // namespace cairn
