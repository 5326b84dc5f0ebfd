// At equal settings Cairn builds hierarchies of hypre's size, and needs as few iterations. The two break
// ties differently, so the figures are close and not equal.
#include <gtest/gtest.h>

#include "amg/api/c/option_text.hpp"
#include "drivers/bench/contest.hpp"
#include "drivers/bench/suite.hpp"
#include "drivers/peers/hypre_peer.hpp"

namespace cairn {
namespace {

using enum boomer::Aggressive;
using enum boomer::Coarsening;
using enum boomer::Interpolation;
using enum boomer::Smoother;

constexpr const char* common =
    "device=cpu,precision=double,krylov=pcg,strength=0.25,max-row-sum=1,max-weights=4,truncation=0,sweeps=1,"
    "cycle=v,coarsest-size=9,aggressive-levels=0,coarsening=pmis,smoother=l1-jacobi,weight=1,";

void compare(const std::string& changes, const BoomerSetting& setting) {
  const Comm world(MPI_COMM_WORLD);
  const Testbed testbed(world, Options().set("device", "cpu"));
  const Options options = with_changes({}, common + changes);
  const BenchPlan plan{
      .variants = {{"cairn", options}},
      .peers = {{.name = "hypre",
                 .load = [&](const ResidentSystem& system) { return load_hypre(system, {setting}); }}},
      .rules = {.stop = {1e-8, 200}, .repeats = 0}};
  for (const char* name : {"laplace:24", "27pt:18", "jumps:24", "aniso:24", "cloud:20"}) {
    SCOPED_TRACE(name);
    const Contest contest =
        hold_contest(testbed, plan, {}, generate(world, case_named(name, 1).spec), [](auto&&...) {});
    const Run& cairn = contest.variants.at(0).result();
    const Run& hypre = contest.peers.at(0).result();
    ASSERT_TRUE(cairn.converged && hypre.converged);
    EXPECT_LE(cairn.outcome.iterations, 1.15 * hypre.outcome.iterations + 1);
    EXPECT_NEAR(cairn.outcome.grid_complexity / hypre.outcome.grid_complexity, 1, 0.03);
    EXPECT_NEAR(cairn.outcome.operator_complexity / hypre.outcome.operator_complexity, 1, 0.06);
  }
}

TEST(AgainstHypre, PmisAndExtendedI) { compare("interpolation=ext+i", {"", pmis, ext_i, l1_jacobi}); }

TEST(AgainstHypre, PmisExtendedEAndWeightedJacobi) {
  compare("interpolation=ext+e,smoother=jacobi,weight=0.85", {"", pmis, ext_e, jacobi, 0.85});
}

// HMIS gives a regular grid six equal weights a row, and which four are kept would decide the next levels.
TEST(AgainstHypre, HmisAndGaussSeidel) {
  compare("coarsening=hmis,interpolation=ext+i,smoother=gauss-seidel,max-weights=32",
          {.coarsening = hmis, .interpolation = ext_i, .smoother = gauss_seidel, .weights = 32});
}

TEST(AgainstHypre, AnAggressiveLevelWithMultipass) {
  compare("interpolation=ext+i,aggressive-levels=1,aggressive-coarsening=twice,multipass-sweeps=0",
          {"", pmis, ext_i, l1_jacobi, 1, multipass});
}

}  // namespace
}  // namespace cairn
