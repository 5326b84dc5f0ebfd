#include "drivers/model/predict.hpp"

#include <algorithm>
#include <cmath>

#include "drivers/model/traffic.hpp"

namespace cairn::model {
namespace {

// The smallest is large enough for the automatic choices of a large problem.
constexpr std::array<Global, 3> host_sample_sides{34, 44, 58};

// What the setup of one level takes on several ranks, as counted in the ledgers of real runs.
constexpr double setup_exchanges = 36;
constexpr double setup_reductions = 50;

double rows_of(const ProblemSpec& spec, int ranks) { return Box{{}, spec.grid.on(ranks).points()}.volume(); }

std::vector<Sample> samples_for(const Machine& machine, const ProblemSpec& spec, double rows,
                                Options options) {
  if (options.values().at("preconditioner") != "amg") {
    throw Error(Fault::bad_input,
                "the model is of --preconditioner amg, whose iterations grow slowly with size");
  }
  std::vector<Sample> samples;
  std::ranges::copy_if(machine.samples, std::back_inserter(samples),
                       [family = family_of(spec, options)](const Sample& s) { return s.family == family; });
  if (samples.size() >= host_sample_sides.size() && samples[0].rows() <= rows) return samples;

  samples.clear();
  options.set("device", "cpu").set("placement", "auto");
  const Global side = std::max<Global>(2, std::llround(std::cbrt(rows)));
  if (side < host_sample_sides[0]) samples.push_back(take_sample(spec, side, options, 0));
  for (const Global each : host_sample_sides) samples.push_back(take_sample(spec, each, options, 0));
  return samples;
}

// The slope of the least-squares line through points.
double slope(const std::vector<std::pair<double, double>>& points) {
  double mean_x = 0;
  for (const auto& [x, y] : points) mean_x += x / std::ssize(points);
  double xy = 0;
  double xx = 0;
  for (const auto& [x, y] : points) {
    xy += (x - mean_x) * y;
    xx += (x - mean_x) * (x - mean_x);
  }
  return xy / xx;
}

double total_footprint(const Sample& sample) {
  double total = 0;
  for (const LevelStatistics& level : sample.levels)
    total += footprint(1.0 * level.rows, 1.0 * level.nonzeros);
  return total;
}

// One exchange, of which up to `hidden` seconds of the transfer pass while inner rows are multiplied.
TimeByLimit exchange(const Machine& machine, bool on_host, double messages, double bytes, double hidden) {
  if (messages == 0) return {};
  const double staging = on_host ? 0 : machine.staging_seconds(bytes);
  const double sending = machine.network.seconds(messages, bytes);
  const double shown = on_host ? 1 : std::max(0.0, 1 - hidden / (staging + sending));
  const double launching = 2 * (on_host ? machine.host : machine.main_space()).launch_seconds;
  return {.launches = launching, .copies = shown * staging, .messages = shown * sending};
}

}  // namespace

Predictor::Predictor(const Machine& machine, const ProblemSpec& spec, int fewest_ranks,
                     const Options& options)
    : machine_(machine),
      spec_(spec),
      config_(make_config(options.values())),
      costs_(machine.samples, machine.main_space()),
      samples_(samples_for(machine, spec, rows_of(spec, fewest_ranks), options)) {}

// A small problem gets another hierarchy than a large one, so it takes the small sample if there is one.
const Sample& Predictor::nearest_sample(double rows) const {
  if (rows < std::pow(host_sample_sides[0], 3)) return samples_[0];
  const auto distance = [&](const Sample& sample) {
    return std::pair(sample.side < host_sample_sides[0], std::abs(std::log(rows / sample.rows())));
  };
  return *std::ranges::min_element(samples_, {}, distance);
}

// Iterations grow with the logarithm of the size.
int Predictor::iterations(double rows) const {
  std::vector<std::pair<double, double>> points;
  for (const Sample& sample : samples_) {
    if (sample.side >= host_sample_sides[0])
      points.emplace_back(std::log(sample.rows()), sample.smooth_iterations);
  }
  const Sample& near = nearest_sample(rows);
  const double count = near.smooth_iterations + std::max(slope(points), 0.0) * std::log(rows / near.rows());
  return static_cast<int>(std::clamp(std::ceil(count), 1.0, 1.0 * std::max(config_.max_iterations, 1)));
}

double Predictor::peak_bytes(const Outline& levels) const {
  double total = 0;
  for (const LevelOutline& level : levels)
    total += footprint(level.rows, level.entries) / level.owner_count();
  const Sample& near = nearest_sample(levels[0].rows / levels[0].owner_count());
  if (total <= total_footprint(near)) return near.peak_bytes * total / total_footprint(near);
  std::vector<std::pair<double, double>> points;
  for (const Sample& sample : samples_) points.emplace_back(total_footprint(sample), sample.peak_bytes);
  return near.peak_bytes + slope(points) * (total - total_footprint(near));
}

// The fit is of the machine's main space. A GPU machine's levels on the host get the host's roofline.
void Predictor::add_kernels(const Sample& sample, Prediction& prediction) const {
  Piece iteration = piece_of(sample, {.stage = "iteration"}, prediction.levels[0].scale);
  TimeByLimit on_host;
  for (std::size_t depth = 0; depth < prediction.levels.size(); ++depth) {
    const LevelOutline& level = prediction.levels[depth];
    const bool away = level.on_host && machine_.gpu;
    const double visits =
        visits_to(static_cast<int>(depth), config_) / visits_to(level.like, config_) / sample.iterations;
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
      on_host.copies += machine_.gpu->copies.seconds(2, 8 * level.rows / level.owner_count());
    }
  }
  prediction.solve = (costs_.seconds(iteration) + on_host) * prediction.iterations;
}

void Predictor::add_messages(Prediction& prediction) const {
  const Outline& levels = prediction.levels;
  const std::vector<LevelTraffic> traffic = traffic_of(levels, config_);
  const double reduction = machine_.network.seconds(std::ceil(std::log2(prediction.ranks)), 0);
  TimeByLimit iteration{.messages = 2 * reduction};
  for (std::size_t depth = 0; depth < levels.size(); ++depth) {
    const LevelOutline& level = levels[depth];
    const LevelTraffic& sent = traffic[depth];
    const auto send = [&](const HaloSize& halo, double bytes_a_point, double hidden) {
      return exchange(machine_, level.on_host, halo.messages, bytes_a_point * halo.points, hidden);
    };
    const double entries = level.entries / level.owner_count();
    const double product = sent.value_bytes * entries / machine_.main_space().bandwidth();
    iteration = iteration + send(sent.matrix, sent.value_bytes, product) * sent.products +
                (send(sent.restriction, sent.value_bytes, 0) + send(sent.prolongation, sent.value_bytes, 0)) *
                    sent.visits;

    const double row_bytes = 16 * level.entries / level.rows;
    TimeByLimit setup = send(sent.matrix, 8, 0) * setup_exchanges + send(sent.matrix, row_bytes, 0);
    if (depth > 0 && level.owner_count() < levels[depth - 1].owner_count() - 0.5) {
      const double senders = levels[depth - 1].owner_count() / level.owner_count();
      setup = setup + send({senders, level.rows / level.owner_count()}, row_bytes, 0);
    }
    // Every rank learns where each rank's rows begin.
    setup.messages += setup_reductions * reduction + machine_.network.seconds(0, 8.0 * prediction.ranks);
    prediction.setup = prediction.setup + setup;
  }
  prediction.solve = prediction.solve + iteration * prediction.iterations;
  const HaloSize busiest = busiest_in_a_cycle(levels, traffic);
  prediction.messages_per_cycle = busiest.messages;
  prediction.message_bytes_per_cycle = busiest.points * traffic[0].value_bytes;
}

Prediction Predictor::predict(const GridSpec& grid, int ranks) const {
  ProblemSpec spec = spec_;
  spec.grid = grid;
  const double rows = rows_of(spec, ranks);
  const Sample& sample = nearest_sample(rows);
  Prediction prediction{ranks, outline_of(spec, ranks, sample, config_, machine_.gpu.has_value()),
                        iterations(rows)};
  prediction.peak_bytes = peak_bytes(prediction.levels);
  add_kernels(sample, prediction);
  if (ranks > 1) add_messages(prediction);
  return prediction;
}

Global Predictor::largest_side(double bytes) const {
  Global side = 1290;  // The last whose rows a rank can number.
  const auto needed = [&] {
    ProblemSpec spec = spec_;
    spec.grid = {{side, side, side}};
    return peak_bytes(outline_of(spec, 1, nearest_sample(std::pow(side, 3)), config_, true));
  };
  while (side > 0 && needed() > bytes) --side;
  return side;
}

}  // namespace cairn::model
