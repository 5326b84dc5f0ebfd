#include "drivers/model/spread.hpp"

#include <algorithm>
#include <cmath>

#include "drivers/cli/ledger_summary.hpp"
#include "drivers/rehearse/thread_job.hpp"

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

// A corner rank has half of the middle one's faces, so their difference is half of the work on the faces.
Overhead overhead_of(const Trial& middle, const Trial& corner, const Trial& alone, const std::string& phase,
                     int level) {
  const auto sum = [&](const Trial& rank, std::int64_t LedgerRow::*count) {
    return 1.0 * total(rank.statistics.ledger, phase, count, level) /
           (phase == "solve" ? std::max(rank.result.iterations, 1) : 1);
  };
  const auto beyond = [&](const Trial& other, std::int64_t LedgerRow::*count) {
    return std::max(sum(middle, count) - sum(other, count), 0.0);
  };
  return {.launches = beyond(alone, &LedgerRow::launches),
          .kernel_bytes = 2 * beyond(corner, &LedgerRow::kernel_bytes),
          .exchanges = sum(middle, &LedgerRow::exchanges),
          .messages = sum(middle, &LedgerRow::messages),
          .message_bytes = sum(middle, &LedgerRow::message_bytes),
          .collectives = sum(middle, &LedgerRow::reductions)};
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
  const auto solve = [&](const Comm& world) {
    return Trials(MPI_COMM_SELF, options, generate(world, spec)).run();
  };
  std::vector<Trial> ranks(sample_ranks);
  rehearsal::run_ranks(sample_ranks, nullptr, [&](const Comm& world) { ranks[world.rank()] = solve(world); });
  const Trial alone = solve(Comm(MPI_COMM_SELF));

  // The levels below the first plain one are too small to stand for any other.
  const int deepest = first_plain_level(make_config(options.values()));
  const Trial& middle = ranks[middle_rank];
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
