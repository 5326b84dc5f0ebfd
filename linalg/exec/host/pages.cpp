#include "linalg/exec/host/pages.hpp"

#include <sys/mman.h>

#include <cstdint>

namespace cairn {

Pages::Ranges::iterator Pages::smallest_with(Offset bytes) {
  auto best = idle_.end();
  for (auto range = idle_.begin(); range != idle_.end(); ++range) {
    if (range->second >= bytes && (best == idle_.end() || range->second < best->second)) best = range;
  }
  return best;
}

void* Pages::take_idle(Offset bytes) {
  const auto range = smallest_with(bytes);
  if (range == idle_.end()) return nullptr;
  idle_bytes_ -= bytes;
  range->second -= bytes;
  std::byte* data = range->first + range->second;
  if (range->second == 0) idle_.erase(range);
  return data;
}

// Linux maps downwards, so the highest aligned place is the one that can touch the block before.
void* Pages::take_fresh(Offset bytes) {
  void* mapped = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto after = static_cast<Offset>(reinterpret_cast<std::uintptr_t>(mapped) % huge_page);
  std::byte* data = static_cast<std::byte*>(mapped) + huge_page - after;
  munmap(mapped, huge_page - after);
  if (after > 0) munmap(data + bytes, after);
  madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

void Pages::give_back(void* data, Offset bytes) {
  idle_bytes_ += bytes;
  const auto range = idle_.emplace(static_cast<std::byte*>(data), bytes).first;
  join_with_next(range);
  if (range != idle_.begin()) join_with_next(std::prev(range));
}

void Pages::join_with_next(Ranges::iterator range) {
  if (const auto next = idle_.extract(range->first + range->second)) range->second += next.mapped();
}

void Pages::keep_at_most(Offset bytes) {
  while (idle_bytes_ > bytes) {
    const Offset part =
        smaller(smallest_with(0)->second, ceil_div(idle_bytes_ - bytes, huge_page) * huge_page);
    munmap(take_idle(part), part);
  }
}

}  // namespace cairn
