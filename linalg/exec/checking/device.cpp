#include "linalg/exec/checking/device.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <deque>
#include <numeric>
#include <random>
#include <stdexcept>
#include <thread>
#include <utility>

#include "linalg/exec/exec.hpp"

namespace cairn {
namespace checking {
namespace {

constexpr Offset device_bytes = Offset{16} << 30;
constexpr Offset alignment = 256;

// Not a number as a float and as a double, so that even a product with zero shows it, and huge as an index.
void poison(void* data, Offset bytes) {
  constexpr std::array<unsigned char, 4> word{0xF7, 0xF7, 0xF7, 0x7F};
  for (const Offset n : below(bytes)) static_cast<unsigned char*>(data)[n] = word[n & 3];
}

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
const Exec* waited_for = nullptr;  // The device whose queue is running.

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
  ~CheckingExec() override {
    const Access access;
    for (const auto& work : queue_) work();
  }

  void enqueue(std::function<void()> work) const { queue_.push_back(std::move(work)); }
  void finish() const override { run_first(queue_.size()); }
  void mark(const void* from, int bytes) const override {
    Exec::mark(from, bytes);
    marked_ = queue_.size();
  }
  Offset free_bytes() const override { return device_bytes - memory().now; }

  // Earlier work may still use it when its owner lets go.
  std::shared_ptr<std::byte> message_memory(Offset bytes, Side side) const override {
    messages_.push_back(Exec::message_memory(bytes, side));
    poison(messages_.back().get(), bytes);
    return messages_.back();
  }

  Replay record(std::function<void()> launches) const override {
    Queue waiting = std::exchange(queue_, {});
    recording_ = true;
    const auto resume = [&] {
      recording_ = false;
      return std::exchange(queue_, std::move(waiting));
    };
    try {
      Ledger::Bookings booked = ledger().without_booking(launches);
      return [this, booked = std::move(booked), graph = resume()] {
        Ledger::book(booked);
        queue_.insert(queue_.end(), graph.begin(), graph.end());
      };
    } catch (...) {
      resume();
      throw;
    }
  }

 private:
  using Queue = std::deque<std::function<void()>>;

  void forbid_in_graph(const char* what) const {
    if (recording_) throw std::logic_error(std::string(what) + " while a graph is recorded");
  }
  void run_first(std::size_t count) const {
    forbid_in_graph("a wait");
    marked_ -= std::min(count, marked_);
    if (count == 0) return;
    const Access access;
    waited_for = this;
    for (; count > 0; --count) {
      queue_.front()();
      queue_.pop_front();
    }
  }

  const void* reach_mark() const override {
    run_first(marked_);
    return marked_bytes_.data();
  }
  void* try_allocate(Offset bytes) const override {
    forbid_in_graph("an allocation");
    std::byte* data = device_memory().take(bytes);
    const Access access;
    if (data != nullptr) poison(data, bytes);
    return data;
  }
  void give_back(void* data, Offset bytes) const noexcept override {
    enqueue([=] {
      poison(data, bytes);
      device_memory().blocks.erase(static_cast<std::byte*>(data) - device_memory().base);
    });
  }
  void move_bytes(void* to, const void* from, Offset bytes) const override {
    enqueue([=] { std::memcpy(to, from, bytes); });
  }
  void fetch_bytes(void* to, const void* from, Offset bytes) const override {
    move_bytes(to, from, bytes);
    finish();
  }
  void fill_bytes(void* to, int byte, Offset bytes) const override {
    enqueue([=] { std::memset(to, byte, bytes); });
  }

  mutable Queue queue_;
  mutable std::size_t marked_ = 0;  // How much of the queue comes before the mark.
  mutable std::vector<std::shared_ptr<std::byte>> messages_;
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

void enqueue(const Exec& exec, std::function<void()> work) {
  static_cast<const CheckingExec&>(exec).enqueue(std::move(work));
}

void idle() {
  if (waited_for->while_waiting) waited_for->while_waiting();
  std::this_thread::yield();
}

void run_shuffled(Offset count, const std::function<void(Offset)>& body) {
  std::vector<Offset> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), shuffler);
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
