// The model's parts, on machines that are made up, so nothing is timed.
#include <gtest/gtest.h>

#include <cmath>

#include "drivers/model/predict.hpp"

namespace cairn::model {
namespace {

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
