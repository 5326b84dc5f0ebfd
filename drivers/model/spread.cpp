#include "drivers/model/spread.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "drivers/rehearse/thread_job.hpp"
#include "linalg/dist/network.hpp"

namespace cairn::model {
namespace {

constexpr int ranks_per_axis = 3;
constexpr int sample_ranks = ranks_per_axis * ranks_per_axis * ranks_per_axis;
constexpr int corner_rank = 0;
constexpr int middle_rank = sample_ranks / 2;
// Enough for every rank to own rows after two levels of aggressive coarsening.
constexpr Global side_per_rank = 16;
// With fewer on average, the middle rank may own none.
constexpr int least_rows_per_rank = 4;

// Counts the rounds with several neighbours. A round of a collective has one partner.
class ExchangeCounter final : public Network {
 public:
  ExchangeCounter(std::unique_ptr<Network> network, double& count)
      : network_(std::move(network)), count_(count) {}

  int rank() const override { return network_->rank(); }
  int size() const override { return network_->size(); }
  MPI_Comm handle() const override { return network_->handle(); }
  Node node() override { return network_->node(); }
  bool finish(Offset epoch) override { return network_->finish(epoch); }
  bool alarmed(Offset epoch) override { return network_->alarmed(epoch); }
  void abandon(Offset epoch) override { network_->abandon(epoch); }
  void start(const Round& round) override {
    if (round.sends.size() > 1 || round.receives.size() > 1) ++count_;
    network_->start(round);
  }

 private:
  std::unique_ptr<Network> network_;
  double& count_;
};

struct Account {
  Statistics statistics;
  int iterations = 0;
  std::map<std::string, double> exchanges;  // By phase.

  // Over the rows of a phase. An empty level or stage stands for all.
  double sum(std::int64_t LedgerRow::*count, const std::string& phase, std::optional<int> level,
             const std::string& stage = "") const {
    double total = 0;
    for (const LedgerRow& row : statistics.ledger) {
      if (row.phase == phase && row.level == level.value_or(row.level) &&
          (stage.empty() || row.stage == stage))
        total += static_cast<double>(row.*count);
    }
    return phase == "solve" ? total / std::max(iterations, 1) : total;
  }
};

Account solve_and_count(const Comm& world, const ProblemSpec& spec, const Options& options) {
  const LinearSystem system = generate(world, spec);
  std::vector<double> x(system.b.size());
  double exchanges = 0;
  const SubstituteNetwork counting(
      [&] { return std::make_unique<ExchangeCounter>(open_network(MPI_COMM_SELF), exchanges); });
  Solver solver(MPI_COMM_SELF, options);
  Account account;
  solver.setup(system.A.matrix(/*borrow=*/true));
  account.exchanges["setup"] = std::exchange(exchanges, 0);
  account.iterations = solver.solve(system.b.data(), x.data()).iterations;
  account.exchanges["solve"] = exchanges / std::max(account.iterations, 1);
  account.statistics = solver.statistics();
  return account;
}

// A corner rank has half of the middle one's faces, so their difference is half of the work on the faces.
// The levels share the exchanges as they share the entries into the stage "halo".
Overhead overhead_of(const Account& middle, const Account& corner, const Account& alone,
                     const std::string& phase, int level) {
  const auto beyond = [&](const Account& other, std::int64_t LedgerRow::*count) {
    return std::max(middle.sum(count, phase, level) - other.sum(count, phase, level), 0.0);
  };
  const double share = middle.sum(&LedgerRow::calls, phase, level, "halo") /
                       std::max(middle.sum(&LedgerRow::calls, phase, std::nullopt, "halo"), 1.0);
  return {.launches = beyond(alone, &LedgerRow::launches),
          .kernel_bytes = 2 * beyond(corner, &LedgerRow::kernel_bytes),
          .exchanges = share * middle.exchanges.at(phase),
          .messages = middle.sum(&LedgerRow::messages, phase, level),
          .message_bytes = middle.sum(&LedgerRow::message_bytes, phase, level),
          .collectives = middle.sum(&LedgerRow::reductions, phase, level)};
}

double neighbours_along(const LevelOutline& level, int axis) { return std::min(level.owners[axis] - 1, 2.0); }

// An exchange reaches the neighbours across the six faces first, and then those at the edges and corners.
double messages_of(const Overhead& middle, const LevelOutline& level) {
  double faces = 0;
  double block = 1;
  for (int axis = 0; axis < 3; ++axis) {
    faces += neighbours_along(level, axis);
    block *= 1 + neighbours_along(level, axis);
  }
  const double across_faces = std::min(middle.messages, 6 * middle.exchanges);
  return across_faces * faces / 6 +
         (middle.messages - across_faces) * (block - 1 - faces) / (sample_ranks - 1 - 6);
}

// The area, in points, of the faces with a neighbour. Rows that reach round an edge widen them.
double surface_of(const LevelOutline& level) {
  const double reach = row_radius(level.entries / level.rows);
  double surface = 0;
  for (int axis = 0; axis < 3; ++axis) {
    double area = neighbours_along(level, axis);
    for (const int along : {(axis + 1) % 3, (axis + 2) % 3})
      area *= level.points[along] / level.owners[along] + neighbours_along(level, along) * reach / 4;
    surface += area;
  }
  return surface;
}

}  // namespace

SpreadSample::SpreadSample(ProblemSpec spec, Options options) {
  constexpr Global side = ranks_per_axis * side_per_rank;
  spec.grid = {{side, side, side}, /*per_rank=*/false};
  options.set("rows-per-rank", "0").set("coarsest-size", std::to_string(least_rows_per_rank * sample_ranks));
  std::vector<Account> ranks(sample_ranks);
  rehearsal::run_ranks(sample_ranks, nullptr, [&](const Comm& world) {
    ranks[world.rank()] = solve_and_count(world, spec, options);
  });
  const Account alone = solve_and_count(Comm(MPI_COMM_SELF), spec, options);

  // The levels below the first plain one are too small to stand for any other.
  const int deepest = first_plain_level(make_config(options.values()));
  const Account& middle = ranks[middle_rank];
  const std::vector<LevelStatistics>& levels = middle.statistics.levels;
  for (int depth = 0; depth == 0 || (depth <= deepest && depth + 1 < std::ssize(levels)); ++depth) {
    LevelOutline outline{.rows = 1.0 * levels[depth].rows, .entries = 1.0 * levels[depth].nonzeros};
    outline.points.fill(std::cbrt(outline.rows));
    outline.owners.fill(ranks_per_axis);
    outlines_.push_back(outline);
    levels_.push_back({overhead_of(middle, ranks[corner_rank], alone, "setup", depth),
                       overhead_of(middle, ranks[corner_rank], alone, "solve", depth)});
  }
  handing_depth_ = std::max(static_cast<int>(levels.size()) - 2, 0);
  handing_over_ = overhead_of(middle, ranks[corner_rank], alone, "solve", handing_depth_);
}

SpreadLevel SpreadSample::scaled_to(const Outline& levels, int depth,
                                    const std::vector<double>& visits) const {
  const LevelOutline& level = levels[depth];
  const int like = std::min(depth, static_cast<int>(levels_.size()) - 1);
  const double surface = surface_of(level) / surface_of(outlines_[like]);
  const auto scaled = [&](const Overhead& own, double times) {
    return Overhead{times * own.launches,
                    times * own.kernel_bytes * surface,
                    times * own.exchanges,
                    times * messages_of(own, level),
                    times * own.message_bytes * surface,
                    times * own.collectives};
  };
  SpreadLevel spread{scaled(levels_[like].setup, 1),
                     scaled(levels_[like].iteration, visits[depth] / visits[like])};
  if (depth + 1 == std::ssize(levels) || levels[depth + 1].owner_count() > 1.5) return spread;
  // The one owner of the next level answers all others. It is in a corner, so it is the busiest only if all
  // are.
  const double answers = std::ranges::max(level.owners) <= 2 ? level.owner_count() - 1 : 0;
  spread.iteration.messages =
      visits[depth] * (messages_of(handing_over_, level) / visits[handing_depth_] + answers);
  return spread;
}

}  // namespace cairn::model
