#include "linalg/exec/host/pages.hpp"

#include <gtest/gtest.h>

#include <random>
#include <span>
#include <vector>

namespace cairn {
namespace {

constexpr Offset page = Pages::huge_page;

TEST(Pages, PartsOfAFreedBlockAreReusedAndJoinAgain) {
  Pages pages;
  EXPECT_EQ(pages.take_idle(page), nullptr);
  auto* whole = static_cast<std::byte*>(Pages::take_fresh(5 * page));
  ASSERT_NE(whole, nullptr);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(whole) % page, 0);
  pages.give_back(whole, 5 * page);
  void* first = pages.take_idle(2 * page);
  void* second = pages.take_idle(2 * page);
  EXPECT_EQ(first, whole + 3 * page);
  EXPECT_EQ(second, whole + page);
  pages.give_back(first, 2 * page);
  EXPECT_EQ(pages.take_idle(3 * page), nullptr);
  pages.give_back(second, 2 * page);
  EXPECT_EQ(pages.take_idle(5 * page), whole);
  pages.give_back(whole, 5 * page);
  pages.keep_at_most(2 * page + 1);
  EXPECT_EQ(pages.idle_bytes(), 2 * page);
}

TEST(Pages, BlocksInUseKeepTheirContents) {
  struct Block {
    std::span<int> values;
    int mark;
  };
  Pages pages;
  std::mt19937 random(1);
  std::vector<Block> live;
  constexpr std::size_t stride = page / sizeof(int);
  for (int step = 0; step < 300 || !live.empty(); ++step) {
    if (step < 300 && live.size() < 1 + random() % 12) {
      const Offset bytes = page * static_cast<Offset>(1 + random() % 4);
      void* data = pages.take_idle(bytes);
      if (data == nullptr) data = Pages::take_fresh(bytes);
      ASSERT_NE(data, nullptr);
      const Block& block = live.emplace_back(Block{{static_cast<int*>(data), bytes / sizeof(int)}, step});
      for (std::size_t i = 0; i < block.values.size(); i += stride) block.values[i] = step;
    } else {
      std::swap(live[random() % live.size()], live.back());
      const auto [values, mark] = live.back();
      live.pop_back();
      for (std::size_t i = 0; i < values.size(); i += stride) ASSERT_EQ(values[i], mark);
      pages.give_back(values.data(), static_cast<Offset>(values.size_bytes()));
      pages.keep_at_most(7 * page);
      ASSERT_LE(pages.idle_bytes(), 7 * page);
    }
  }
}

}  // namespace
}  // namespace cairn
