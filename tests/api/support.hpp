// Small systems with known answers, and a fixture that runs a test on each device.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <optional>

#include "cairn/cairn.hpp"
#include "drivers/peers/resident_system.hpp"

namespace cairn::test {

struct Diffusion {
  Global side = 12;
  // Of the face between point i and the next along an axis.
  std::function<double(Global i, int axis)> conductance = [](Global i, int axis) {
    return 1.0 + (i + axis) % 3;
  };
  bool first_rank_empty = false;  // If there are others.
};

// This rank's part. The rows are shared unevenly.
struct KnownSystem : LinearSystem {
  KnownSystem(MPI_Comm comm, const Diffusion& problem = {});
  std::vector<double> answer;
};

// The same matrix with each row shuffled and each entry split into two.
LocalRows scrambled(const LocalRows& A);

inline auto is_close_to(const std::vector<double>& answer) {
  return testing::Pointwise(testing::DoubleNear(1e-5), answer);
}

inline auto throws(Fault fault, const std::string& words) {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::fault, fault),
                                               testing::Property(&Error::what, testing::HasSubstr(words))));
}

// The parameter is the option `device`.
class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  // With a coarsest level so small that the tests' matrices get a hierarchy.
  Options options() const { return Options().set("device", GetParam()).set("coarsest-size", "20"); }
  bool on_gpu() const { return GetParam() == "gpu"; }
  bool last_rank() const { return world.rank() == world.size() - 1; }

  // Solves from host memory, and expects the known answer.
  static SolveResult expect_solves(Solver& solver, const KnownSystem& system);
  static std::vector<double> solution(Solver& solver, const KnownSystem& system);

  const Comm world{MPI_COMM_WORLD};
  std::optional<Testbed> testbed;
};

#define CAIRN_TEST_ON_DEVICES(Suite)                            \
  INSTANTIATE_TEST_SUITE_P(Cpu, Suite, testing::Values("cpu")); \
  INSTANTIATE_TEST_SUITE_P(Gpu, Suite, testing::Values("gpu"))

}  // namespace cairn::test
