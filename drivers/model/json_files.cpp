#include "drivers/model/json_files.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

namespace cairn {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LevelStatistics, rows, nonzeros, interpolation_nonzeros, ranks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LedgerRow, phase, level, stage, launches, kernel_bytes, seconds)

}  // namespace cairn

namespace cairn::model {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bandwidth, bytes, bytes_per_second)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SpaceRates, bandwidths, launch_seconds, replay_seconds, wait_seconds,
                                   capacity_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Channel, latency_seconds, bytes_per_second)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gpu, rates, copies)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Family, problem, coefficients, options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, family, side, iterations, smooth_iterations, setup_seconds,
                                   solve_seconds, peak_bytes, levels, ledger)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Machine, card, ranks, threads, gpu_aware_mpi, host, network,
                                   network_measured, samples)

namespace {

constexpr int profile_format = 1;

// The definitions above serve only the library's unordered type.
template <class T>
Json fields_of(const T& value) {
  return Json(nlohmann::json(value));
}

bool usable(const Channel& channel) { return channel.latency_seconds >= 0 && channel.bytes_per_second > 0; }

bool usable(const SpaceRates& rates) {
  const auto positive = [](const Bandwidth& point) { return point.bytes_per_second > 0; };
  return !rates.bandwidths.empty() && std::ranges::all_of(rates.bandwidths, positive) &&
         rates.capacity_bytes > 0 &&
         std::min({rates.launch_seconds, rates.replay_seconds, rates.wait_seconds}) >= 0;
}

bool usable(const Sample& sample) {
  std::int64_t finer = INT64_MAX;
  for (const LevelStatistics& level : sample.levels) {
    if (level.rows < 1 || level.rows >= finer || level.nonzeros < level.rows) return false;
    finer = level.rows;
  }
  const auto counted = [](const LedgerRow& row) {
    return row.level >= 0 && row.launches >= 0 && row.kernel_bytes >= 0;
  };
  return !sample.levels.empty() && sample.iterations > 0 && std::ranges::all_of(sample.ledger, counted) &&
         std::min({sample.setup_seconds, sample.solve_seconds, sample.peak_bytes}) > 0;
}

// Empty if nothing is wrong.
std::string fault_in(const Machine& machine) {
  if (!usable(machine.host)) return "host";
  if (!usable(machine.network)) return "network";
  if (machine.gpu && !(usable(machine.gpu->rates) && usable(machine.gpu->copies))) return "gpu";
  const auto good = [](const Sample& sample) { return usable(sample); };
  return !machine.samples.empty() && std::ranges::all_of(machine.samples, good) ? "" : "samples";
}

Json limits_json(const TimeByLimit& time) {
  Json parts;
  for (const auto& [name, seconds] : time.parts()) parts[name] = seconds;
  return {{"limit", time.limit()}, {"seconds_by_limit", parts}};
}

Json prediction_json(const Machine& machine, const Forecast& forecast, const Prediction& prediction) {
  const TimeByLimit all = prediction.all();
  const auto whole = [](double count) { return std::llround(count); };
  Json json{{"ranks", prediction.ranks},
            {"device", machine.gpu ? "gpu" : "cpu"},
            {"rows", whole(prediction.levels[0].rows)},
            {"iterations", prediction.iterations},
            {"setup_seconds", prediction.setup.total()},
            {"solve_seconds", prediction.solve.total()},
            {"peak_device_bytes", machine.gpu ? whole(prediction.peak_bytes) : 0},
            {"peak_host_bytes", machine.gpu ? Json() : Json(whole(prediction.peak_bytes))},
            {"fits", prediction.peak_bytes <= forecast.capacity_bytes},
            {"messages_per_cycle", prediction.messages_per_cycle},
            {"message_bytes_per_cycle", prediction.message_bytes_per_cycle},
            {"communication_share", prediction.ranks > 1 ? (all.messages + all.copies) / all.total() : 0}};
  json.update(limits_json(all));
  for (const LevelOutline& level : prediction.levels) {
    json["levels"].push_back({{"rows", whole(level.rows)},
                              {"nonzeros", whole(level.entries)},
                              {"ranks", whole(level.owner_count())},
                              {"place", level.on_host ? "host" : "device"}});
  }
  return json;
}

}  // namespace

Machine read_machine(const std::string& path) {
  const auto refusal = [&](const std::string& cause) {
    return Error(Fault::bad_input, fmt::format("cannot use '{}' as a machine profile: {}", path, cause));
  };
  std::ifstream file(path);
  if (!file) throw refusal(std::strerror(errno));
  Machine machine;
  try {
    const auto json = nlohmann::json::parse(file);
    if (json.value("command", "") != "calibrate") throw refusal("cairn calibrate did not write it");
    if (json.at("profile_format") != profile_format)
      throw refusal("its format is another version's; calibrate again");
    json.get_to(machine);
    if (!json.at("gpu").is_null()) machine.gpu = json.at("gpu").get<Gpu>();
  } catch (const nlohmann::json::exception& error) {
    throw refusal(error.what());
  } catch (const std::ios_base::failure& error) {
    throw refusal(error.code().message());
  }
  const std::string fault = fault_in(machine);
  if (!fault.empty()) throw refusal(fmt::format("a figure in \"{}\" is missing or out of range", fault));
  return machine;
}

void write_machine(const Comm& world, const JsonArgument& file, const Machine& machine) {
  Json json = json_header("calibrate");
  json["profile_format"] = profile_format;
  json["gpu"] = machine.gpu ? fields_of(*machine.gpu) : Json();
  json.update(fields_of(machine));
  file.write(world, json);
}

void write_profile(const Comm& world, const JsonArgument& file, const std::string& matrix,
                   const Options& options, const Profile& profile,
                   const std::vector<StageComparison>& stages) {
  Json json = json_header("profile");
  json["matrix"] = matrix;
  json.update(result_json(profile.plain.result));
  json.update(statistics_json(profile.plain.statistics));
  json.update({{"options", options_json(options)},
               {"wall_seconds", profile.wall_seconds},
               {"booked_seconds", profile.booked_seconds()},
               {"bytes_per_second", profile.rates.bandwidth()}});
  json.update(limits_json(profile.time_by_limit()));
  json.update(ledger_json(profile.ledger));
  for (std::size_t k = 0; k < profile.ledger.rows.size(); ++k) {
    json["ledger"][k].update({{"least_seconds", profile.ledger.spreads[k].least},
                              {"most_seconds", profile.ledger.spreads[k].most},
                              {"bandwidth_share", profile.bandwidth_share(profile.ledger.rows[k])}});
  }
  for (const StageComparison& stage : stages) {
    json["comparison"].push_back({{"phase", stage.phase},
                                  {"stage", stage.stage},
                                  {"cpu_seconds", stage.cpu_seconds},
                                  {"resident_seconds", stage.resident_seconds},
                                  {"copied_seconds", stage.copied_seconds}});
  }
  file.write(world, json);
}

void write_forecast(const Comm& world, const JsonArgument& file, const std::string& matrix,
                    const Options& options, const Machine& machine, const Forecast& forecast) {
  Json json = json_header("predict");
  json.update({{"matrix", matrix}, {"modelled", true}, {"card", machine.gpu ? Json(machine.card) : Json()}});
  json.update(prediction_json(machine, forecast, forecast.scales[0]));
  json.update({{"capacity_bytes", forecast.capacity_bytes},
               {"largest_side", forecast.largest_side},
               {"network", fields_of(machine.network)},
               {"gpu_aware_mpi", machine.gpu_aware_mpi},
               {"network_source", forecast.network_source},
               {"options", options_json(options)}});
  for (const Prediction& scale : forecast.scales)
    json["scales"].push_back(prediction_json(machine, forecast, scale));
  file.write(world, json);
}

void write_comparisons(const Comm& world, const JsonArgument& file, const Machine& machine,
                       int rehearsed_ranks, const std::vector<Comparison>& comparisons) {
  Json json = json_header("validate");
  json.update({{"card", machine.gpu ? Json(machine.card) : Json()},
               {"ranks", std::max(world.size(), rehearsed_ranks)},
               {"rehearsed", rehearsed_ranks > 0}});
  for (const Comparison& comparison : comparisons) {
    Json& entry =
        json["cases"].emplace_back(Json{{"problem", comparison.problem}, {"side", comparison.side}});
    for (const Figure& figure : comparison.figures) {
      entry[figure.name] = {
          {"predicted", figure.predicted}, {"measured", figure.measured}, {"error", figure.error()}};
    }
    entry["levels"] = fields_of(comparison.levels);
  }
  file.write(world, json);
}

}  // namespace cairn::model
