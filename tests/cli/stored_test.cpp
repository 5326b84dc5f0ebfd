// What users have stored with earlier releases still opens. The files are under CAIRN_SHARED_DIR/stored.
#include <cstdlib>

#include "tests/cli/program_fixture.hpp"

namespace cairn {
namespace {

class Stored : public ProgramTest {
 protected:
  void SetUp() override {
    const char* shared = std::getenv("CAIRN_SHARED_DIR");
    stored_ = std::filesystem::path(shared != nullptr ? shared : "") / "stored" / "format-1";
    if (!std::filesystem::exists(stored_)) GTEST_SKIP() << "CAIRN_SHARED_DIR has no folder 'stored'";
  }

  std::string stored(const std::string& name) const { return stored_ / name; }
  static nlohmann::json json_in(const std::string& file) { return nlohmann::json::parse(contents(file)); }

  nlohmann::json run(Words arguments) const {
    arguments.insert(arguments.end(), {"--problem", "laplace", "-n", "8", "--json", path("new.json")});
    const Outcome outcome = cairn(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return json_in(path("new.json"));
  }

  void expect_in_force(const std::string& config) const {
    const nlohmann::json in_force = run({"solve", "--config", config}).at("options");
    const nlohmann::json given = json_in(config);
    ASSERT_FALSE(given.empty());
    for (const auto& [name, value] : given.items()) EXPECT_EQ(in_force.at(name), value) << name;
  }

 private:
  std::filesystem::path stored_;
};

TEST_F(Stored, AConfigurationAndTheOptionsOfEachReportAreTakenWhole) {
  expect_in_force(stored("tune-config.json"));
  for (const char* report : {"solve-report.json", "bench-report.json", "tune-report.json"}) {
    SCOPED_TRACE(report);
    expect_in_force(save("options.json", json_in(stored(report)).at("options").dump()));
  }
}

TEST_F(Stored, ASolveReportStillHasEveryMember) {
  const nlohmann::json old = json_in(stored("solve-report.json"));
  const nlohmann::json today = run({"solve"});
  EXPECT_EQ(today.at("format"), old.at("format"));
  for (const auto& member : old.items()) EXPECT_TRUE(today.contains(member.key())) << member.key();
  for (const char* list : {"levels", "solves", "ledger"}) {
    for (const auto& member : old.at(list).at(0).items()) {
      EXPECT_TRUE(today.at(list).at(0).contains(member.key())) << list << ": " << member.key();
    }
  }
}

TEST_F(Stored, AMachineProfileServesPredictAndSolve) {
  const std::string profile = stored("machine-profile.json");
  EXPECT_EQ(run({"predict", "--machine", profile, "--ranks", "8"}).at("command"), "predict");
  EXPECT_EQ(run({"solve", "--machine", profile}).at("converged"), true);
}

}  // namespace
}  // namespace cairn
