// A failure on one rank, at any point, ends every rank with the same message and leaks nothing.
#include <gmock/gmock.h>

#include "amg/solver/engine.hpp"
#include "tests/solver/systems.hpp"

namespace cairn::tests {
namespace {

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
        const Vector b(engine.rows(), 1);
        Vector x(b.size());
        engine.solve(config, {{b.data(), std::ssize(b)}, *context.host},
                     {{x.data(), std::ssize(x)}, *context.host}, false);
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

INSTANTIATE_TEST_SUITE_P(All, OneRankFails, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
