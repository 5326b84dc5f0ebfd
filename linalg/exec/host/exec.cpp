// The host's memory. Its kernels are launched by launch.hpp.
#include <sys/mman.h>

#include <map>

#include "linalg/exec/exec.hpp"
#include "linalg/exec/host/limits.hpp"
#include "linalg/exec/host/runs.hpp"

namespace cairn {
namespace {

constexpr Offset huge_page = Offset{2} << 20;
constexpr Offset least_shared_bytes = 1 << 18;  // For a thread to copy or set.

// Large blocks are kept for reuse, because a fresh page costs a fault and the kernel's zeroing. With
// those in use they stay within one and a half times the most that was ever in use.
class HostExec final : public Exec {
 public:
  explicit HostExec(Ledger& ledger) : Exec(Backend::host, ledger) {}
  ~HostExec() override { trim(); }

  void trim() const override {
    for (const auto& [bytes, data] : idle_) std::free(data);
    idle_.clear();
    idle_bytes_ = most_in_use_ = 0;
  }
  Offset free_bytes() const override { return available_host_bytes() + idle_bytes_; }

 private:
  static Offset whole_pages(Offset bytes) { return ceil_div(bytes, huge_page) * huge_page; }

  void* try_allocate(Offset bytes) const override {
    if (bytes < huge_page) return std::aligned_alloc(64, ceil_div(bytes, 64) * 64);
    bytes = whole_pages(bytes);
    if (const auto block = idle_.find(bytes); block != idle_.end()) {
      void* data = block->second;
      idle_.erase(block);
      idle_bytes_ -= bytes;
      return data;
    }
    most_in_use_ = larger(most_in_use_, memory().now + bytes);
    while (!idle_.empty() && memory().now + bytes + idle_bytes_ > most_in_use_ + most_in_use_ / 2) {
      const auto largest = idle_.extract(std::prev(idle_.end()));
      std::free(largest.mapped());
      idle_bytes_ -= largest.key();
    }
    // Linux grants any size and kills the program later, so ask first.
    if (bytes >= 64 * huge_page && bytes > available_host_bytes()) {
      trim();
      if (bytes > available_host_bytes()) return nullptr;
    }
    void* data = std::aligned_alloc(huge_page, bytes);
    if (data != nullptr) madvise(data, bytes, MADV_HUGEPAGE);
    return data;
  }

  void give_back(void* data, Offset bytes) const noexcept override {
    if (bytes < huge_page) return std::free(data);
    idle_.emplace(whole_pages(bytes), data);
    idle_bytes_ += whole_pages(bytes);
  }

  void move_bytes(void* to, const void* from, Offset bytes) const override {
    Runs(bytes, least_shared_bytes).for_each([=](int /*n*/, Offset first, Offset last) {
      std::memcpy(static_cast<std::byte*>(to) + first, static_cast<const std::byte*>(from) + first,
                  last - first);
    });
  }
  void fill_bytes(void* to, int byte, Offset bytes) const override {
    Runs(bytes, least_shared_bytes).for_each([=](int /*n*/, Offset first, Offset last) {
      std::memset(static_cast<std::byte*>(to) + first, byte, last - first);
    });
  }

  mutable std::multimap<Offset, void*> idle_;
  mutable Offset idle_bytes_ = 0;
  mutable Offset most_in_use_ = 0;  // Since the last trim.
};

}  // namespace

Offset available_host_bytes() { return memory_within_limits(); }

std::unique_ptr<Exec> make_host_exec(Ledger& ledger) { return std::make_unique<HostExec>(ledger); }

}  // namespace cairn
