#include "drivers/cairn/bench_json.hpp"

#include <omp.h>

#include <nlohmann/json.hpp>

namespace cairn {
namespace {

template <class T>
Json if_known(T value) {
  return value > 0 ? Json(value) : Json();
}

Json run_json(const Run& run) {
  if (run.failure) return {{"converged", false}, {"error", run.failure->what()}};
  return {{"converged", run.converged},
          {"iterations", run.outcome.iterations},
          {"relative_residual", run.relative_residual},
          {"setup_seconds", run.setup_seconds},
          {"solve_seconds", run.solve_seconds},
          {"total_seconds", run.seconds()},
          {"grid_complexity", if_known(run.outcome.grid_complexity)},
          {"operator_complexity", if_known(run.outcome.operator_complexity)},
          {"peak_bytes", if_known(run.outcome.peak_bytes)},
          {"pool_bytes", if_known(run.outcome.pool_bytes)},
          {"remark", run.outcome.remark}};
}

Json measurement_json(const Contest& contest, const Measurement& measurement) {
  const SettingTrial& best = measurement.trials.at(measurement.best);
  Json json{{"solver", measurement.solver}, {"setting", best.setting}};
  json.update(run_json(measurement.result()));
  json["bytes_per_row"] = if_known(contest.bytes_per_row(measurement.result().outcome.peak_bytes));
  json["leanest_bytes_per_row"] = if_known(contest.bytes_per_row(measurement.leanest_bytes()));
  json["first"] = run_json(best.first);
  json["repeats"] = Json::array();
  for (const Run& run : measurement.repeats) json["repeats"].push_back(run_json(run));
  for (const SettingTrial& trial : measurement.trials) {
    Json& entry =
        json["trials"].emplace_back(Json{{"setting", trial.setting}, {"tol", trial.stop.tolerance}});
    entry.update(run_json(trial.warm));
  }
  return json;
}

Json contest_json(const Contest& contest) {
  Json json{{"name", contest.name},
            {"description", contest.description},
            {"rows", contest.rows},
            {"nonzeros", contest.nonzeros}};
  for (const Measurement& variant : contest.variants) {
    json["solvers"].emplace_back(measurement_json(contest, variant))["ratio"] =
        if_known(contest.ratio(variant));
  }
  for (const Measurement& peer : contest.peers) json["solvers"].push_back(measurement_json(contest, peer));
  if (contest.update) {
    json["update"] = {{"ratio", if_known(contest.update->ratio())},
                      {"setup", measurement_json(contest, contest.update->setup)},
                      {"update", measurement_json(contest, contest.update->update)}};
  }
  if (!contest.ledger.empty()) json["stages"] = ledger_json({contest.ledger}).at("ledger");
  return json;
}

}  // namespace

Json bench_json(const Testbed& testbed, const BenchPlan& plan, const std::vector<Contest>& contests,
                double copy_rate) {
  Json json = json_header("bench");
  json.update({{"device", testbed.on_gpu() ? "gpu" : "cpu"},
               {"card", testbed.on_gpu() ? Json(gpu_info(testbed.gpu()).name) : Json()},
               {"gpu_aware_mpi", testbed.gpu_aware_mpi()},
               {"ranks", testbed.world().size()},
               {"threads", omp_get_max_threads()},
               {"repeats", plan.rules.repeats},
               {"copy_bytes_per_second", if_known(copy_rate)},
               {"options", options_json(plan.variants[0].options)},
               {"peers", Json::object()}});
  for (const Peer& peer : plan.peers) json["peers"][peer.name] = peer.version;
  for (const Contest& contest : contests) json["cases"].push_back(contest_json(contest));
  for (int v = 0; v < std::ssize(plan.variants); ++v) {
    json["geometric_mean"][plan.variants[v].name] = if_known(geometric_mean(contests, v));
  }
  return json;
}

}  // namespace cairn
