// A failure on one rank, at any point, ends every rank with the same message and leaks nothing.
#include <gmock/gmock.h>

#include "amg/solver/engine.hpp"
#include "tests/solver/systems.hpp"

namespace cairn::tests {
namespace {

SolveResult solve_for_ones(Engine& engine, const Config& config, const Exec& host) {
  const Vector b(engine.rows(), 1);
  Vector x(b.size());
  const Column column{{{b.data(), std::ssize(b)}, host}, {{x.data(), std::ssize(x)}, host}};
  return engine.solve(config, {&column, 1}, false)[0];
}

class OneRankFails : public OnEachDevice {
 protected:
  // Fails each of the last rank's allocations in turn, or on the slower back ends every seventh.
  void fail_allocations(const std::string& words) {
    const Config config = make_config(options(words + " placement=device max-iterations=2").values());
    Context context(comm.handle(), config, nullptr);
    const Rows rows = grid_laplacian(5, 4, 3);
    const int stride = GetParam() == Backend::host && comm.size() == 2 ? 1 : 7;
    int failures = 0;
    for (Offset allocation = 0;; allocation += stride, ++failures) {
      context.ledger.allocations_until_failure = comm.rank() == comm.size() - 1 ? allocation : -1;
      const std::string message = attempt(context, config, rows);
      EXPECT_EQ(context.ledger.host.now + context.ledger.device.now, 0);
      const auto hash = static_cast<Offset>(std::hash<std::string>()(message) >> 1);
      ASSERT_EQ(comm.max(hash), -comm.max(-hash)) << message;
      if (message.empty()) break;
      EXPECT_THAT(message, testing::StartsWith("out of"));
    }
    EXPECT_GT(failures, 60 / stride);
  }

 private:
  std::string attempt(Context& context, const Config& config, const Rows& rows) const {
    Engine engine(context);
    const auto source = [&](const Exec& space) {
      return cairn::tests::distribute(space, context.comm, rows, partitions(rows)[0]);
    };
    try {
      context.comm.collectively([&] {
        engine.setup(config, source, *context.host, false);
        solve_for_ones(engine, config, *context.host);
      });
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::out_of_memory);
      return error.what();
    }
    return "";
  }
};

TEST_P(OneRankFails, AtEachAllocationOfTheDefaultMethod) {
  fail_allocations(
      "aggressive-levels=1 multipass-sweeps=1 matrix-format=sliced rows-per-rank=0 coarsest-size=3");
}

TEST_P(OneRankFails, AtEachAllocationOfOtherMethods) {
  fail_allocations("krylov=gmres interpolation=ext+i smoother=chebyshev block-size=2 coarsest-size=30");
}

// The pattern changes on the first rank, which knows that before it hears of the failure.
TEST_P(OneRankFails, InAnUpdateWhoseRetryStillSeesTheNewPattern) {
  const Config config = make_config(options("reusable=on coarsest-size=4 method=classical").values());
  Context context(comm.handle(), config, nullptr);
  Engine engine(context);
  Rows rows = grid_laplacian(120, 1, 1);
  const Owners owners = partitions(rows)[0];
  bool fails = false;
  const auto source = [&](const Exec& space) {
    DistMatrix A = cairn::tests::distribute(space, context.comm, rows, owners);
    if (std::exchange(fails, false)) throw Error(Fault::out_of_memory, "out of memory");
    return A;
  };
  context.comm.collectively([&] { engine.setup(config, source, *context.host, false); });
  const Offset coarse_entries = engine.levels().at(1).nonzeros;

  for (const int i : below(8)) {
    rows[i][i + 12] = rows[i + 12][i] = -0x1p-6;
    for (const int end : {i, i + 12}) rows[end][end] += 0x1p-6;
  }
  fails = comm.rank() == comm.size() - 1;
  context.comm.collectively([&] { engine.setup(config, source, *context.host, true); });
  EXPECT_GT(engine.levels().at(1).nonzeros, coarse_entries);
}

INSTANTIATE_TEST_SUITE_P(All, OneRankFails, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
