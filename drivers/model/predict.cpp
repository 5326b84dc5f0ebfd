#include "drivers/model/predict.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/exec/require.hpp"

namespace cairn::model {
namespace {

constexpr std::array<Global, 3> host_sample_sides{34, 44, 58};

Options for_host_samples(Options options) {
  require(options.values().at("preconditioner") == "amg",
          "the model is of --preconditioner amg, whose iterations grow slowly with size");
  return options.set("device", "cpu").set("placement", "auto").set("transport", "mpi").set("timing", "off");
}

// The slope of the least-squares line through the samples.
double slope(const std::vector<Sample>& samples, double (*x_of)(const Sample&), double Sample::*y) {
  double mean_x = 0;
  for (const Sample& sample : samples) mean_x += x_of(sample) / std::ssize(samples);
  double xy = 0;
  double xx = 0;
  for (const Sample& sample : samples) {
    xy += (x_of(sample) - mean_x) * (sample.*y);
    xx += std::pow(x_of(sample) - mean_x, 2);
  }
  return xx > 0 ? xy / xx : 0;
}

double log_rows(const Sample& sample) { return std::log(sample.rows()); }

double total_footprint(const Sample& sample) {
  double total = 0;
  for (const LevelStatistics& level : sample.levels)
    total += footprint(1.0 * level.rows, 1.0 * level.nonzeros);
  return total;
}

const Sample& nearest(const std::vector<Sample>& samples, double rows) {
  return *std::ranges::min_element(samples, {},
                                   [&](const Sample& s) { return std::abs(std::log(rows) - log_rows(s)); });
}

// Iterations grow with the logarithm of the size.
int iterations(const std::vector<Sample>& samples, double rows, int most) {
  const Sample& near = nearest(samples, rows);
  const double growth = std::max(slope(samples, log_rows, &Sample::smooth_iterations), 0.0);
  const double count = near.smooth_iterations + growth * std::log(rows / near.rows());
  return static_cast<int>(std::clamp(std::ceil(count), 1.0, 1.0 * std::max(most, 1)));
}

double predicted_peak(const std::vector<Sample>& samples, const Outline& levels) {
  double total = 0;
  for (const LevelOutline& level : levels)
    total += footprint(level.rows, level.entries) / level.owner_count();
  const Sample& near = nearest(samples, levels[0].rows / levels[0].owner_count());
  if (total <= total_footprint(near)) return near.peak_bytes * total / total_footprint(near);
  return near.peak_bytes +
         slope(samples, total_footprint, &Sample::peak_bytes) * (total - total_footprint(near));
}

// The host waits for the device before each exchange. Up to `hidden` seconds of those waits and of the
// network's time pass while the device works.
TimeByLimit communication(const Machine& machine, const LevelOutline& level, const Overhead& overhead,
                          double hidden) {
  const double rounds = std::ceil(std::log2(std::round(level.owner_count())));
  const TimeByLimit collectives{.messages = machine.network.seconds(overhead.collectives * rounds, 0)};
  TimeByLimit exchanges{.messages = machine.network.seconds(overhead.exchanges, overhead.message_bytes)};
  if (level.on_host || !machine.gpu || exchanges.total() == 0) return exchanges + collectives;
  const double wait = machine.gpu->rates.wait_seconds;
  exchanges.launches = overhead.exchanges * wait;
  const double staging =
      machine.gpu_aware_mpi ? 0 : machine.gpu->copies.seconds(0, 2 * overhead.message_bytes);
  return exchanges * std::max(0.0, 1 - hidden / exchanges.total()) + collectives +
         TimeByLimit{.launches = overhead.collectives * wait, .copies = staging};
}

}  // namespace

Predictor::Predictor(const Machine& machine, const ProblemSpec& spec, const Options& options)
    : machine_(machine),
      spec_(spec),
      options_(options),
      costs_(machine.samples, machine.main_space()),
      choices_(spec, for_host_samples(options)),
      visits_(visits_by_level(options)) {}

Predictor::Basis& Predictor::basis_for(double rows) {
  const bool gpu = machine_.gpu.has_value();
  const Setting chosen = choices_.for_rows(rows, gpu);
  if (bases_.contains(chosen)) return bases_.at(chosen);
  Options fixed = options_;
  for (const auto& [name, value] : chosen) fixed.set(name, value);
  Basis basis{for_host_samples(fixed), make_config(fixed.values())};
  std::ranges::copy_if(machine_.samples, std::back_inserter(basis.samples), [&](const Sample& sample) {
    return sample.family == family_of(spec_, options_) && choices_.for_rows(sample.rows(), gpu) == chosen;
  });
  if (basis.samples.size() < 2) {
    basis.samples.clear();
    // Choices that are left to the policy may bring others with them, so they are fixed only if they must be.
    const bool alike = std::ranges::all_of(host_sample_sides, [&](Global side) {
      return choices_.for_rows(std::pow(side, 3), false) == chosen;
    });
    for (const Global side : host_sample_sides)
      basis.samples.push_back(
          take_sample(spec_, side, alike ? for_host_samples(options_) : basis.options, 0));
  }
  return bases_.emplace(chosen, std::move(basis)).first->second;
}

// The fit is of the machine's main space. A GPU machine's levels on the host get the host's roofline.
void Predictor::add_kernels(const Sample& sample, Prediction& prediction) const {
  Piece iteration = piece_of(sample, {.stage = "iteration"}, prediction.levels[0].scale);
  TimeByLimit on_host;
  for (std::size_t depth = 0; depth < prediction.levels.size(); ++depth) {
    const LevelOutline& level = prediction.levels[depth];
    const bool away = level.on_host && machine_.gpu;
    const double visits = visits_[depth] / visits_.at(level.like) / sample.iterations;
    for (const LedgerRow& row : sample.ledger) {
      if (row.level != level.like) continue;
      const Piece piece = piece_of(sample, row, level.scale);
      if (row.phase == "setup") {
        prediction.setup = prediction.setup + (away ? roofline(machine_.host, piece) : costs_.seconds(piece));
      } else if (row.phase == "solve" && away) {
        on_host = on_host + roofline(machine_.host, piece) * visits;
      } else if (row.phase == "solve") {
        iteration.launches += piece.launches * visits;
        iteration.bytes += piece.bytes * visits;
      }
    }
    if (depth > 0 && level.on_host != prediction.levels[depth - 1].on_host) {
      on_host.copies += machine_.gpu->copies.seconds(2, sizeof(double) * level.rows / level.owner_count());
    }
  }
  prediction.solve = (costs_.seconds(iteration) + on_host) * prediction.iterations;
}

void Predictor::add_overheads(const Sample& sample, const SpreadSample& spread,
                              Prediction& prediction) const {
  const Outline& levels = prediction.levels;
  for (int depth = 0; depth < std::ssize(levels) && levels[depth].owner_count() > 1.5; ++depth) {
    const LevelOutline& level = levels[depth];
    const bool away = level.on_host && machine_.gpu;
    const SpaceRates& space = away ? machine_.host : machine_.main_space();
    const auto [setup, iteration] = spread.scaled_to(levels, depth, visits_);

    const Piece building{.launches = setup.launches, .bytes = setup.kernel_bytes};
    prediction.setup = prediction.setup + (away ? roofline(space, building) : costs_.in_setup(building)) +
                       communication(machine_, level, setup, 0);
    // Every rank learns where each rank's rows begin, and the owners of a level that moves are sent its rows.
    double bytes = 1.0 * sizeof(Global) * prediction.ranks;
    if (depth + 1 < std::ssize(levels)) {
      const LevelOutline& next = levels[depth + 1];
      bytes += (sizeof(Index) + sizeof(double)) * next.entries *
               (1 / next.owner_count() - 1 / level.owner_count());
    }
    prediction.setup.messages += machine_.network.seconds(0, bytes);

    // A level that exchanges is in no graph, and its products overlap the exchanges.
    TimeByLimit cycling = roofline(space, {.launches = iteration.launches, .bytes = iteration.kernel_bytes});
    double products = 0;
    for (const LedgerRow& row : sample.ledger) {
      if (row.phase != "solve" || row.level != level.like) continue;
      const double visits = visits_[depth] / visits_.at(level.like) / sample.iterations;
      cycling.launches += visits * row.launches * std::max(space.launch_seconds - space.replay_seconds, 0.0);
      if (row.stage == "matvec" || row.stage == "restriction")
        products += visits * level.scale * row.kernel_bytes / space.bandwidth();
    }
    prediction.solve = prediction.solve + (cycling + communication(machine_, level, iteration, products)) *
                                              prediction.iterations;
    prediction.messages_per_cycle += iteration.messages;
    prediction.message_bytes_per_cycle += iteration.message_bytes;
    prediction.collectives += setup.collectives + iteration.collectives * prediction.iterations;
  }
}

Prediction Predictor::predict(const GridSpec& grid, int ranks) {
  const double rows = Box{{}, grid.on(ranks).points()}.volume();
  Basis& basis = basis_for(rows);
  const Sample& sample = nearest(basis.samples, rows);
  Prediction prediction{ranks, outline_of(grid.on(ranks), sample, basis.config, machine_.gpu.has_value()),
                        iterations(basis.samples, rows, basis.config.max_iterations)};
  prediction.peak_bytes = predicted_peak(basis.samples, prediction.levels);
  add_kernels(sample, prediction);
  if (ranks == 1) return prediction;
  if (!basis.spread) basis.spread.emplace(spec_, basis.options);
  add_overheads(sample, *basis.spread, prediction);
  return prediction;
}

Global Predictor::largest_side(double bytes) {
  Global side = 1290;  // The last whose rows a rank can number.
  const auto needed = [&] {
    const double rows = std::pow(side, 3);
    const Basis& basis = basis_for(rows);
    const Grid cube({side, side, side}, {1, 1, 1});
    return predicted_peak(basis.samples, outline_of(cube, nearest(basis.samples, rows), basis.config, true));
  };
  while (side > 0 && needed() > bytes) --side;
  return side;
}

}  // namespace cairn::model
