// Large blocks of host memory. Freed ones are kept, because a fresh page costs a fault and the kernel's
// zeroing.
#pragma once

#include <cstddef>
#include <map>

#include "linalg/exec/types.hpp"

namespace cairn {

// Every size is a multiple of `huge_page`. Idle ranges that touch are joined, and any part of one is reused.
class Pages {
 public:
  static constexpr Offset huge_page = Offset{2} << 20;

  Pages() = default;
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { keep_at_most(0); }

  // Both give null if they have no such block.
  void* take_idle(Offset bytes);
  static void* take_fresh(Offset bytes);
  void give_back(void* data, Offset bytes);

  // Returns the other idle bytes to the system, from the smallest ranges.
  void keep_at_most(Offset bytes);
  Offset idle_bytes() const { return idle_bytes_; }

 private:
  using Ranges = std::map<std::byte*, Offset>;

  Ranges::iterator smallest_with(Offset bytes);
  void join_with_next(Ranges::iterator range);

  Ranges idle_;
  Offset idle_bytes_ = 0;
};

}  // namespace cairn
