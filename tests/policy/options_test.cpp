// The option table: what it reads, what it notes, and the page that is generated from it.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "amg/solver/policy/plan.hpp"
#include "cairn/cairn.hpp"

namespace cairn::tests {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using Given = std::map<std::string, std::string>;

Given read_text(const std::string& json) {
  const fs::path path = fs::temp_directory_path() / fmt::format("cairn-options-{}.json", getpid());
  std::ofstream(path) << json;
  Given values = Options().read(path).values();
  fs::remove(path);
  return values;
}

TEST(Options, AWholeNumberMayBeWrittenLikeAnyOther) {
  for (const char* text : {"2000", "2e3", "2E+3", "2000.0", "0.2e4"})
    EXPECT_EQ(Options().set("max-iterations", text).values().at("max-iterations"), "2000") << text;
  const Given values = read_text(R"({"max-iterations": 2e3, "rows-per-rank": "5e4", "sweeps": 2.0})");
  EXPECT_EQ(values.at("max-iterations"), "2000");
  EXPECT_EQ(values.at("rows-per-rank"), "50000");
  EXPECT_EQ(values.at("sweeps"), "2");
  for (const char* text : {"2.5", "1e-3", "1e10", "-1", "nan", "inf", "2e", ""})
    EXPECT_THROW(Options().set("max-iterations", text), Error) << text;
}

TEST(Options, EveryValueReadsBackAsItIsPrinted) {
  for (const OptionSpec& spec : option_specs()) {
    std::vector<std::string> texts = spec.choices;
    texts.push_back(spec.default_value);
    for (const std::string& text : texts) EXPECT_EQ(spec.value(make_config({{spec.name, text}})), text);
  }
  EXPECT_EQ(Options().values().at("tol"), "1e-8");
  EXPECT_EQ(option_spec("placement").value(make_config({{"placement", "device,host"}})), "device,host");
}

TEST(Options, AStoredValueThatIsGoneStillOpens) {
  EXPECT_EQ(read_text(R"({"multipass-sweeps": "auto-gpu"})").at("multipass-sweeps"), "auto");
  EXPECT_THROW(Options().set("multipass-sweeps", "auto-gpu"), Error);
}

TEST(Options, StoredConfigurationsAndReportsOpen) {
  const char* shared = std::getenv("CAIRN_SHARED_DIR");
  const fs::path folder = fs::path(shared == nullptr ? "" : shared) / "stored/format-1";
  if (!fs::exists(folder)) GTEST_SKIP() << "there is no " << folder;
  EXPECT_EQ(Options().read(folder / "tune-config.json").values().at("preconditioner"), "diagonal");
  for (const char* report : {"solve-report.json", "study/runs/laplace-6x6x6-cubic-2-cairn-1.json"}) {
    Given values = Options().read(folder / report).values();
    EXPECT_EQ(values.at("keep-pool"), "on") << report;
    EXPECT_EQ(values.at("smoother"), "l1-jacobi") << report;
  }
}

std::vector<std::string> idle_notes(const Given& given) {
  const Properties A{.rows = 1000, .entries = 7000, .symmetric = true, .one_sign = true};
  std::vector<std::string> notes = make_plan(make_config(given), A, {}).notes;
  std::erase_if(notes, [](const std::string& note) { return note.find("no effect") == std::string::npos; });
  return notes;
}

TEST(Options, OneWithNoEffectSaysSo) {
  for (const auto& [idle, given] : std::vector<std::pair<std::string, Given>>{
           {"restart", {{"restart", "50"}, {"krylov", "pcg"}}},
           {"weight", {{"weight", "0.7"}, {"smoother", "chebyshev"}}},
           {"chebyshev-degree", {{"chebyshev-degree", "3"}, {"smoother", "jacobi"}}},
           {"strength", {{"strength", "0.5"}, {"preconditioner", "diagonal"}}},
           {"cycle", {{"cycle", "w"}, {"max-levels", "1"}}},
           {"multipass-sweeps", {{"multipass-sweeps", "1"}, {"aggressive-levels", "0"}}},
           {"apply-precision", {{"apply-precision", "mixed"}, {"precision", "double"}}},
           {"host-rows", {{"host-rows", "100"}}}}) {
    EXPECT_THAT(idle_notes(given), ElementsAre(HasSubstr("the option " + idle + " has no effect, because")));
  }
}

TEST(Options, DefaultsAndOptionsThatActSayNothing) {
  Given report = Options().set("preconditioner", "diagonal").values();
  for (const Given& given : {report, Given{{"restart", "50"}}, Given{{"weight", "1"}},
                             Given{{"chebyshev-degree", "3"}, {"smoother", "chebyshev"}},
                             Given{{"multipass-sweeps", "1"}, {"aggressive-levels", "1"}}}) {
    EXPECT_THAT(idle_notes(given), testing::IsEmpty());
  }
}

std::string reference_page() {
  std::string page = R"(# Solver options

<!-- Generated from amg/solver/option_table.cpp. To update it: CAIRN_WRITE_DOCS=1 ./check -R policy.options -->

An option has the same name everywhere: `--NAME VALUE` on the command line, a member of the JSON object in
`--config FILE`, and a name and a value in the [library](library.md). `--config` also takes a report from `--json`,
and then repeats its options. A whole number may be written as `1e3`.

`auto` leaves a choice to the solver, which makes it from the matrix, as [algorithms.md](algorithms.md) describes. If
an option has no effect with the others given, a note in the report says so.
)";
  std::string group;
  for (const OptionSpec& spec : option_specs()) {
    if (std::exchange(group, spec.group) != spec.group)
      page += fmt::format("\n## {}\n\n| Option | Default | Values | Meaning |\n|---|---|---|---|\n", group);
    std::string help;
    for (const char c : spec.help) help += c == '|' ? "\\|" : std::string(1, c);
    std::string values;
    for (const std::string& word : spec.choices) values += (values.empty() ? "`" : ", `") + word + "`";
    page += fmt::format("| `{}` | `{}` | {} | {}. |\n", spec.name, spec.default_value,
                        values.empty() ? spec.allowed : values, help);
  }
  return page;
}

TEST(Options, TheReferencePageMatchesTheTable) {
  const fs::path path = fs::path(CAIRN_SOURCE_DIR) / "docs/options.md";
  if (std::getenv("CAIRN_WRITE_DOCS") != nullptr) std::ofstream(path) << reference_page();
  std::ostringstream page;
  page << std::ifstream(path).rdbuf();
  EXPECT_EQ(page.str(), reference_page());
}

}  // namespace
}  // namespace cairn::tests
