// The search of cairn tune, on costs that are made up, so nothing is timed.
#include "drivers/tune/search.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace cairn::tuning {
namespace {

using Cost = std::function<double(const Setting&)>;

// Five options a to e with the values 0 to 3, and a budget of so many measurements.
SearchResult search_with(const Cost& cost, int budget, int* used = nullptr) {
  std::vector<Axis> axes;
  for (const char* name : {"a", "b", "c", "d", "e"}) axes.push_back({name, {"0", "1", "2", "3"}});
  int calls = 0;
  const auto counted = [&](const Setting& setting) {
    ++calls;
    return cost(setting);
  };
  SearchResult result = search({axes, counted, [&] { return 1.0 * calls / budget; }});
  if (used != nullptr) *used = calls;
  return result;
}

TEST(Search, FindsTheOptionsThatMatterAndLeavesTheRest) {
  const SearchResult found = search_with(
      [](const Setting& s) { return (s.at("b") == "2" ? 1 : 2) * (s.at("d") == "3" ? 1 : 1.25); }, 200);
  EXPECT_EQ(found.changes, (Setting{{"b", "2"}, {"d", "3"}}));
  EXPECT_EQ(found.cost, 1);
  EXPECT_EQ(found.first_cost, 2.5);
  ASSERT_GE(found.effects.size(), 3U);
  EXPECT_EQ(std::pair(found.effects[0].option, found.effects[0].loss), std::pair(std::string("b"), 1.0));
  EXPECT_EQ(std::pair(found.effects[1].option, found.effects[1].loss), std::pair(std::string("d"), 0.25));
  EXPECT_EQ(found.effects[2].loss, 0);
}

TEST(Search, DistantSamplesFindAGainThatNoSingleChangeShows) {
  const auto cost = [](const Setting& s) {
    const int changed = (s.at("a") != "0" ? 1 : 0) + (s.at("e") != "0" ? 1 : 0);
    return std::array{1.0, 1.5, 0.5}.at(changed);
  };
  EXPECT_EQ(search_with(cost, 100).cost, 0.5);
}

TEST(Search, ALuckyMeasurementDoesNotWin) {
  std::map<Setting, int> seen;
  const auto cost = [&](const Setting& s) { return s.at("a") == "0" ? 1 : seen[s]++ == 0 ? 0.5 : 1.1; };
  const SearchResult found = search_with(cost, 200);
  EXPECT_TRUE(found.changes.empty());
  EXPECT_EQ(found.cost, 1);
}

TEST(Search, NeverReturnsWhatFailedOrLostAndKeepsToItsBudget) {
  std::mt19937 random(3);
  for (int budget = 1; budget < 300; budget += 3) {
    std::map<Setting, double> table;
    const auto cost = [&](const Setting& s) {
      return table.try_emplace(s, random() % 3 == 0 ? failed_cost : 1.0 + random() % 100).first->second;
    };
    int used = 0;
    const SearchResult found = search_with(cost, budget, &used);
    const Setting first{{"a", "0"}, {"b", "0"}, {"c", "0"}, {"d", "0"}, {"e", "0"}};
    Setting chosen = found.changes;
    chosen.insert(first.begin(), first.end());
    EXPECT_EQ(found.cost, table.at(chosen));
    EXPECT_TRUE(chosen == first || found.cost < table.at(first));
    EXPECT_LE(used, budget + 3);
  }
}

}  // namespace
}  // namespace cairn::tuning
