// Cairn as the preconditioner of hypre's own solvers.
#include <HYPRE_parcsr_ls.h>

#include "cairn/hypre.h"
#include "drivers/peers/hypre_system.hpp"
#include "tests/api/support.hpp"

namespace cairn::test {
namespace {

class HypreAdapter : public OnDevice {
 protected:
  void SetUp() override {
    if (on_gpu() && !hypre_has_cuda()) GTEST_SKIP() << "this hypre is built without CUDA";
    OnDevice::SetUp();
    if (IsSkipped()) return;
    const std::string text = "coarsest-size=20,reusable=on,device=" + GetParam();
    ASSERT_EQ(cairn_create(MPI_COMM_WORLD, text.c_str(), nullptr, &solver), CAIRN_OK);
  }
  void TearDown() override { cairn_destroy(solver); }

  HYPRE_Solver handle() const { return reinterpret_cast<HYPRE_Solver>(solver); }
  cairn_statistics statistics() const {
    cairn_statistics figures{};
    cairn_get_statistics(solver, &figures);
    return figures;
  }

  static void expect_answer(const HypreSystem& hypre, const KnownSystem& system) {
    std::vector<double> x(system.b.size());
    hypre.download_x(x);
    EXPECT_THAT(x, is_close_to(system.answer));
  }

  // Returns the iterations.
  int expect_pcg_solves(const KnownSystem& system, HYPRE_PtrToParSolverFcn setup) {
    const HypreSystem hypre(*testbed, system);
    HYPRE_Solver pcg = nullptr;
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &pcg);
    HYPRE_ParCSRPCGSetTol(pcg, 1e-8);
    HYPRE_ParCSRPCGSetTwoNorm(pcg, 1);
    HYPRE_ParCSRPCGSetPrecond(pcg, cairn_hypre_apply, setup, handle());
    EXPECT_EQ(HYPRE_ParCSRPCGSetup(pcg, hypre.A.get(), hypre.b.get(), hypre.x.get()), 0)
        << cairn_error_message();
    EXPECT_EQ(HYPRE_ParCSRPCGSolve(pcg, hypre.A.get(), hypre.b.get(), hypre.x.get()), 0);
    HYPRE_Int iterations = 0;
    HYPRE_ParCSRPCGGetNumIterations(pcg, &iterations);
    HYPRE_ParCSRPCGDestroy(pcg);
    expect_answer(hypre, system);
    return static_cast<int>(iterations);
  }

  cairn_solver* solver = nullptr;
};
CAIRN_TEST_ON_DEVICES(HypreAdapter);

TEST_P(HypreAdapter, HypresPcgTakesAsManyIterationsAsCairns) {
  for (const bool first_rank_empty : {false, true}) {
    const KnownSystem system(MPI_COMM_WORLD, {.first_rank_empty = first_rank_empty});
    Solver alone(MPI_COMM_WORLD, options());
    alone.setup(system.A.matrix());
    EXPECT_NEAR(expect_pcg_solves(system, cairn_hypre_setup), expect_solves(alone, system).iterations, 1);
    EXPECT_EQ(statistics().nonzeros, world.sum(system.A.entries()));
  }
}

TEST_P(HypreAdapter, PreconditionsGmres) {
  const KnownSystem system(MPI_COMM_WORLD);
  const HypreSystem hypre(*testbed, system);
  HYPRE_Solver gmres = nullptr;
  HYPRE_ParCSRGMRESCreate(MPI_COMM_WORLD, &gmres);
  HYPRE_ParCSRGMRESSetTol(gmres, 1e-8);
  HYPRE_ParCSRGMRESSetMaxIter(gmres, 30);
  HYPRE_ParCSRGMRESSetPrecond(gmres, cairn_hypre_apply, cairn_hypre_setup, handle());
  EXPECT_EQ(HYPRE_ParCSRGMRESSetup(gmres, hypre.A.get(), hypre.b.get(), hypre.x.get()), 0);
  EXPECT_EQ(HYPRE_ParCSRGMRESSolve(gmres, hypre.A.get(), hypre.b.get(), hypre.x.get()), 0);
  HYPRE_ParCSRGMRESDestroy(gmres);
  expect_answer(hypre, system);
}

TEST_P(HypreAdapter, UpdateKeepsTheInterpolation) {
  expect_pcg_solves(KnownSystem(MPI_COMM_WORLD), cairn_hypre_update);
  EXPECT_EQ(statistics().reused, 0);
  const auto drifted = [](Global i, int axis) { return 1.3 + (i + axis) % 3; };
  expect_pcg_solves(KnownSystem(MPI_COMM_WORLD, {.conductance = drifted}), cairn_hypre_update);
  EXPECT_EQ(statistics().reused, 1);
}

TEST_P(HypreAdapter, NeitherTheMatrixNorTheVectorsCrossToTheHost) {
  if (!on_gpu() || world.size() > 1)
    GTEST_SKIP() << "this needs a GPU, and one rank so that there are no halos";
  const KnownSystem system(MPI_COMM_WORLD, {.side = 48});
  cairn_set(solver, "placement", "device");
  expect_pcg_solves(system, cairn_hypre_setup);
  EXPECT_LT(statistics().bytes_to_device + statistics().bytes_to_host, system.b.size() * sizeof(double));
}

TEST_P(HypreAdapter, OneRanksBadMatrixRaisesHypresFlagOnAll) {
  KnownSystem system(MPI_COMM_WORLD);
  if (last_rank()) system.A.values.back() = 0;
  const HypreSystem hypre(*testbed, system);
  cairn_hypre_setup(handle(), hypre.A.get(), hypre.b.get(), hypre.x.get());
  EXPECT_EQ(HYPRE_GetError(), HYPRE_ERROR_GENERIC);
  EXPECT_THAT(cairn_error_message(), testing::HasSubstr("diagonal"));
}

}  // namespace
}  // namespace cairn::test
