// The host's memory. Its kernels are launched by launch.hpp.
#include "linalg/exec/exec.hpp"

#include "linalg/exec/host/limits.hpp"
#include "linalg/exec/host/pages.hpp"
#include "linalg/exec/host/runs.hpp"

namespace cairn {
namespace {

constexpr Offset huge_page = Pages::huge_page;
constexpr Offset least_shared_bytes = 1 << 18;  // For a thread to copy or set.

// Idle pages and those in use stay within one and a half times the most that was ever in use.
class HostExec final : public Exec {
 public:
  explicit HostExec(Ledger& ledger) : Exec(Backend::host, ledger) {}

  void trim() const override {
    pages_.keep_at_most(0);
    most_in_use_ = 0;
  }
  Offset free_bytes() const override { return available_host_bytes() + pages_.idle_bytes(); }

 private:
  static Offset whole_pages(Offset bytes) { return ceil_div(bytes, huge_page) * huge_page; }

  void* try_allocate(Offset bytes) const override {
    if (bytes < huge_page) return std::aligned_alloc(64, ceil_div(bytes, 64) * 64);
    bytes = whole_pages(bytes);
    most_in_use_ = larger(most_in_use_, memory().now + bytes);
    if (void* data = pages_.take_idle(bytes)) return data;
    pages_.keep_at_most(most_in_use_ + most_in_use_ / 2 - memory().now - bytes);
    // Linux grants any size and kills the program later, so ask first.
    if (bytes >= 64 * huge_page && bytes > available_host_bytes()) {
      trim();
      if (bytes > available_host_bytes()) return nullptr;
    }
    return Pages::take_fresh(bytes);
  }

  void give_back(void* data, Offset bytes) const noexcept override {
    if (bytes < huge_page) return std::free(data);
    pages_.give_back(data, whole_pages(bytes));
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

  mutable Pages pages_;
  mutable Offset most_in_use_ = 0;  // Since the last trim.
};

}  // namespace

Offset available_host_bytes() { return memory_within_limits(); }

std::unique_ptr<Exec> make_host_exec(Ledger& ledger) { return std::make_unique<HostExec>(ledger); }

}  // namespace cairn
