#include "linalg/exec/checking/device.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <random>

#include "linalg/exec/exec.hpp"

namespace cairn {
namespace checking {
namespace {

constexpr Offset device_bytes = Offset{16} << 30;
constexpr Offset alignment = 256;
constexpr int poison = 0x7F;  // Huge as a float, a double and an index.

// One address range for every emulated device, so that one call opens or closes it.
struct DeviceMemory {
  std::byte* base = static_cast<std::byte*>(
      mmap(nullptr, device_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::map<Offset, Offset> blocks;  // Start to end.
  int openings = 0;

  std::byte* take(Offset bytes) {
    Offset start = 0;
    for (const auto& [first, end] : blocks) {
      if (start + bytes + alignment <= first) break;
      start = (ceil_div(end, alignment) + 1) * alignment;
    }
    if (base == MAP_FAILED || start + bytes > device_bytes) return nullptr;
    blocks[start] = start + bytes;
    return base + start;
  }
};

DeviceMemory& device_memory() {
  static DeviceMemory memory;
  return memory;
}

struct Fibers {
  ucontext_t scheduler{};
  std::array<ucontext_t, lanes> contexts{};
  std::array<std::array<char, 1 << 17>, lanes> stacks{};
  const std::function<void(int)>* body = nullptr;
  int running = 0;
  int finished = 0;
  bool started = false;
} fibers;

std::minstd_rand shuffler;

[[noreturn]] void lane_main() {
  for (;;) {
    (*fibers.body)(fibers.running);
    ++fibers.finished;
    barrier();
  }
}

class CheckingExec final : public Exec {
 public:
  explicit CheckingExec(Ledger& ledger) : Exec(Backend::checking, ledger) {}

  std::byte* message_space(int slot, Offset bytes, bool /*on_device*/) const override {
    std::vector<std::byte>& space = messages_.at(slot);
    if (bytes > std::ssize(space)) space.resize(bytes);
    return space.data();
  }
  Offset free_bytes() const override { return device_bytes - memory().now; }

 private:
  void* try_allocate(Offset bytes) const override {
    std::byte* data = device_memory().take(bytes);
    if (data != nullptr) fill_bytes(data, poison, bytes);
    return data;
  }
  void give_back(void* data, Offset bytes) const noexcept override {
    fill_bytes(data, poison, bytes);
    device_memory().blocks.erase(static_cast<std::byte*>(data) - device_memory().base);
  }
  void move_bytes(void* to, const void* from, Offset bytes) const override {
    const Access access;
    std::memcpy(to, from, bytes);
  }
  void fill_bytes(void* to, int byte, Offset bytes) const override {
    const Access access;
    std::memset(to, byte, bytes);
  }

  mutable std::array<std::vector<std::byte>, 2> messages_;
};

}  // namespace

Access::Access() {
  DeviceMemory& memory = device_memory();
  if (memory.openings++ == 0) mprotect(memory.base, device_bytes, PROT_READ | PROT_WRITE);
}

Access::~Access() {
  DeviceMemory& memory = device_memory();
  if (--memory.openings == 0) mprotect(memory.base, device_bytes, PROT_NONE);
}

void run_shuffled(Offset count, const std::function<void(Offset)>& body) {
  std::vector<Offset> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), shuffler);
  const Access access;
  for (const Offset i : order) body(i);
}

void barrier() { swapcontext(&fibers.contexts[fibers.running], &fibers.scheduler); }

void run_team(const std::function<void(int)>& body) {
  for (int lane = 0; lane < lanes && !fibers.started; ++lane) {
    ucontext_t& context = fibers.contexts[lane];
    getcontext(&context);
    context.uc_stack = {.ss_sp = fibers.stacks[lane].data(), .ss_size = fibers.stacks[lane].size()};
    makecontext(&context, lane_main, 0);
  }
  fibers.started = true;
  fibers.body = &body;
  for (fibers.finished = 0; fibers.finished == 0;) {
    const int first = static_cast<int>(shuffler() % lanes);
    for (int turn = 0; turn < lanes; ++turn) {
      fibers.running = (first + turn) % lanes;
      swapcontext(&fibers.scheduler, &fibers.contexts[fibers.running]);
    }
  }
  if (fibers.finished != lanes) {
    std::fputs("cairn: some lanes of a team ended while others waited at a barrier\n", stderr);
    std::abort();
  }
}

}  // namespace checking

std::unique_ptr<Exec> make_checking_exec(Ledger& ledger) {
  return std::make_unique<checking::CheckingExec>(ledger);
}

}  // namespace cairn
