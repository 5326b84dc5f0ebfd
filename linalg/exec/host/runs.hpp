// Dividing an array among the host's threads.
#pragma once

#include <omp.h>

#include "linalg/exec/types.hpp"

namespace cairn {

// Runs of consecutive elements, one for each thread that would have at least `least` of them.
class Runs {
 public:
  Runs(Offset count, Offset least)
      : count_(count),
        size_(static_cast<int>(larger<Offset>(smaller<Offset>(omp_get_max_threads(), count / least), 1))) {}

  int size() const { return size_; }
  // body(n, first, last) for each run n.
  template <class Body>
  void for_each(const Body& body) const {
#pragma omp parallel for schedule(static) if (size_ > 1)
    for (int n = 0; n < size_; ++n) body(n, count_ * n / size_, count_ * (n + 1) / size_);
  }

 private:
  Offset count_;
  int size_;
};

}  // namespace cairn
