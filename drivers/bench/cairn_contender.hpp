// Cairn under the benchmark's rules.
#pragma once

#include <optional>

#include "drivers/peers/contender.hpp"
#include "drivers/peers/resident_system.hpp"

namespace cairn {

// One Solver serves all runs. It is made inside the first setup, whose time therefore includes that.
class CairnContender : public Contender {
 public:
  // With `earlier`, each run starts from a hierarchy for that matrix, and its setup is an update to A.
  CairnContender(ResidentSystem& system, Options options, const Matrix& A,
                 std::optional<Matrix> earlier = {});

  std::vector<std::string> settings() const override { return {""}; }
  // The stopping rule is the options' own.
  void prepare(int setting, const StoppingRule& stop) override;
  void setup() override;
  void solve() override;
  RunReport finish(std::span<double> x) override;

  Statistics statistics() { return solver().statistics(); }

 private:
  Solver& solver();

  ResidentSystem& system_;
  Options options_;
  Matrix A_;
  std::optional<Matrix> earlier_;
  std::optional<Solver> solver_;
  SolveResult result_;
};

}  // namespace cairn
