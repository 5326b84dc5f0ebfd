// The search and the model's parts, on costs and machines that are made up, so nothing is timed.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "drivers/model/predict.hpp"
#include "drivers/model/search.hpp"

namespace cairn::model {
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

Options standard_coarsening() { return Options().set("aggressive-levels", "0"); }

// Each level has an eighth of the rows of the one above. Every stage takes 10 us a launch and 1 ns a
// byte; the iterations grow by 3 each time that the side doubles.
Sample made_up_sample(Global side) {
  Sample sample{family_of({}, standard_coarsening()), side};
  sample.smooth_iterations = 3 * std::log2(side) - 5.5;
  sample.iterations = static_cast<int>(std::ceil(sample.smooth_iterations));
  for (Global rows = side * side * side;; rows /= 8) {
    const int level = static_cast<int>(sample.levels.size());
    sample.levels.push_back({rows, 7 * rows});
    const double seconds = 10e-6 * (1 + 4) + 1e-9 * 100 * rows;
    sample.ledger.push_back({"setup", level, "rap", 1, 4, 100 * rows});
    sample.ledger.back().seconds = 2 * seconds;  // As if timers halved the speed.
    sample.setup_seconds += seconds;
    sample.ledger.push_back(
        {"solve", level, "matvec", 1, 3L * sample.iterations, 50 * rows * sample.iterations});
    sample.solve_seconds += sample.iterations * (10e-6 * (level == 0 ? 1 + 3 : 3) + 1e-9 * 50 * rows);
    sample.peak_bytes += 200.0 * rows;
    if (rows <= 128) return sample;
  }
}

Machine made_up_machine() {
  const SpaceRates rates{{{1e9, 2e9}}, 5e-6, 1e-6, 5e-6, 1e9};
  return {.host = rates,
          .gpu = Gpu{rates, {1e-5, 1e10}},
          .network = {1e-6, 1e10},
          .samples = {made_up_sample(64), made_up_sample(128), made_up_sample(256)}};
}

TEST(Predictor, ReproducesALinearMachineFarBeyondItsSamples) {
  const Machine machine = made_up_machine();
  const ProblemSpec spec{.grid = {{1024, 1024, 1024}}};
  Predictor predictor(machine, spec, standard_coarsening());
  const Prediction found = predictor.predict(spec.grid, 1);
  const Sample truth = made_up_sample(1024);  // It has no short rows at a boundary, hence the 2%.
  EXPECT_EQ(found.levels.size(), truth.levels.size());
  EXPECT_EQ(found.iterations, truth.iterations);
  EXPECT_NEAR(found.setup.total() / truth.setup_seconds, 1, 0.02);
  EXPECT_NEAR(found.solve.total() / truth.solve_seconds, 1, 0.02);
  EXPECT_NEAR(found.peak_bytes / truth.peak_bytes, 1, 0.02);
  EXPECT_NEAR(predictor.largest_side(made_up_sample(512).peak_bytes), 512, 2);
}

TEST(Predictor, NamesTheLimitAtEachScale) {
  Machine machine = made_up_machine();
  const ProblemSpec spec{.grid = {{256, 256, 256}, /*per_rank=*/false}};
  Predictor predictor(machine, spec, standard_coarsening());
  const auto limit = [&](int ranks) { return predictor.predict(spec.grid, ranks).all().limit(); };
  EXPECT_STREQ(limit(1), "bandwidth");
  machine.network.latency_seconds = 1e-3;
  EXPECT_STREQ(limit(most_predicted_ranks), "messages");
  machine.network = made_up_machine().network;
  machine.gpu = Gpu{machine.host, {1e-5, 1e6}};
  EXPECT_STREQ(limit(64), "copies");
  machine.gpu_aware_mpi = true;
  EXPECT_EQ(predictor.predict(spec.grid, 64).all().copies, 0);
}

// With one level, an iteration has one product, whose halo is the stencil's.
TEST(Spread, CountsTheStencilsHaloAndScalesItWithTheFaces) {
  const SpreadSample sample({}, Options().set("device", "cpu").set("preconditioner", "diagonal"));
  const auto iteration = [&](double side, double owners) {
    const double points = side * owners;
    const LevelOutline level{.rows = std::pow(points, 3),
                             .entries = 7 * std::pow(points, 3),
                             .points = {points, points, points},
                             .owners = {owners, owners, owners}};
    return sample.scaled_to({level}, 0, {1}).iteration;
  };
  const Overhead inner = iteration(100, 5);
  EXPECT_NEAR(inner.exchanges, 1, 0.1);
  EXPECT_NEAR(inner.messages, 6, 0.6);
  EXPECT_NEAR(inner.message_bytes / (6.0 * 100 * 100 * sizeof(double)), 1, 0.1);
  EXPECT_NEAR(iteration(100, 2).message_bytes / inner.message_bytes, 0.5, 0.01);
}

TEST(Choices, TheVisitsAreTheCycles) {
  const auto visits = [](const char* cycle) { return visits_by_level(Options().set("cycle", cycle)).at(5); };
  EXPECT_EQ(visits("v"), 1);
  EXPECT_EQ(visits("f"), 6);
  EXPECT_EQ(visits("w"), 32);
}

TEST(Choices, FollowThePolicyAndLeaveTheUsersAlone) {
  const Options host = Options().set("device", "cpu");
  const Choices open({}, host);
  EXPECT_EQ(open.for_rows(1e3, true).at("aggressive-levels"), "0");
  EXPECT_NE(open.for_rows(1e9, true).at("aggressive-levels"), "0");
  const Choices fixed({}, Options(host).set("aggressive-levels", "1").set("multipass-sweeps", "3"));
  EXPECT_EQ(fixed.for_rows(1e9, true), (Setting{{"aggressive-levels", "1"}, {"multipass-sweeps", "3"}}));
}

TEST(Placement, ASlowerDeviceLeavesMoreToTheHost) {
  Machine machine = made_up_machine();
  const int before = host_rows_for(machine, 64);
  SpaceRates slow = machine.host;
  slow.wait_seconds *= 10;
  machine.gpu = Gpu{slow, {}};
  EXPECT_GT(host_rows_for(machine, 64), 2 * before);
  machine.gpu.reset();
  EXPECT_EQ(host_rows_for(machine, 64), 0);
}

}  // namespace
}  // namespace cairn::model
