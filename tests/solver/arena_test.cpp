#include "linalg/exec/arena.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace cairn {
namespace {

constexpr Offset unit = Arena::alignment;

// Hands out chunks that touch, until its memory is gone.
class ArenaTest : public testing::Test {
 protected:
  Arena make(Offset bytes) {
    return {[this](Offset wanted) -> std::shared_ptr<void> {
              if (taken + wanted > std::ssize(memory)) return nullptr;
              return {memory.data() + std::exchange(taken, taken + wanted), [](void*) {}};
            },
            bytes};
  }

  std::vector<char> memory = std::vector<char>(1024 * unit);
  Offset taken = 0;
};

TEST_F(ArenaTest, BlocksNeverOverlapAndHolesJoinAgain) {
  Arena arena = make(std::ssize(memory));
  std::mt19937 random(1);
  std::vector<std::pair<char*, Offset>> live;
  Offset in_use = 0;
  Offset peak = 0;
  for (int step = 0; step < 5000 || !live.empty(); ++step) {
    if (step < 5000 && live.size() < 1 + random() % 40) {
      const Offset bytes = 1 + static_cast<Offset>(random() % (10 * unit));
      auto* data = static_cast<char*>(arena.allocate(bytes));
      ASSERT_NE(data, nullptr);
      ASSERT_EQ((data - memory.data()) % unit, 0);
      ASSERT_EQ(std::count(data, data + bytes, 1), 0);
      std::fill_n(data, bytes, 1);
      live.emplace_back(data, bytes);
      peak = std::max(peak, in_use += ceil_div(bytes, unit) * unit);
    } else {
      std::swap(live[random() % live.size()], live.back());
      const auto [data, bytes] = live.back();
      std::fill_n(data, bytes, 0);
      arena.release(data);
      live.pop_back();
      in_use -= ceil_div(bytes, unit) * unit;
    }
  }
  EXPECT_EQ(arena.peak(), peak);
  arena.reset_peak();
  EXPECT_EQ(arena.peak(), 0);
  EXPECT_EQ(arena.allocate(std::ssize(memory)), memory.data());
}

TEST_F(ArenaTest, GrowsUntilTheSourceIsEmptyAndNoBlockSpansTwoChunks) {
  Arena arena = make(512 * unit);
  void* first = arena.allocate(512 * unit);
  void* second = arena.allocate(512 * unit);
  ASSERT_NE(second, nullptr);
  EXPECT_EQ(arena.allocate(1), nullptr);
  arena.release(first);
  arena.release(second);
  EXPECT_EQ(arena.allocate(513 * unit), nullptr);
  EXPECT_NE(arena.allocate(512 * unit), nullptr);
}

}  // namespace
}  // namespace cairn
