#include "amg/solver/gpu_choice.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <map>
#include <set>
#include <sstream>

#include "linalg/exec/gpu.hpp"

namespace cairn {
namespace {

int gpu_in_turn(int node_rank) { return node_rank % gpu_count(); }

// Collective. Throws the obstacle of the lowest rank that has one.
void require_no_obstacle(const Comm& comm, const std::function<std::string()>& obstacle) {
  comm.collectively([&] {
    const std::string cause = obstacle();
    if (cause.empty()) return;
    throw Error(Fault::bad_input,
                comm.rank() == 0 ? cause : fmt::format("on rank {}, {}", comm.rank(), cause));
  });
}

int fit_gpu(const Comm& comm) {
  require_no_obstacle(comm, [] { return gpu_count() == 0 ? why_no_gpu() : ""; });
  const int node_rank = node_of(comm).rank;
  const int in_use = gpu_in_use();
  const int ordinal = in_use >= 0 ? in_use : gpu_in_turn(node_rank);
  require_no_obstacle(comm, [&] { return why_gpu_is_unfit(ordinal); });
  return ordinal;
}

std::string node_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return name.data();
}

// A launcher may show each rank other GPUs, so only UUIDs tell which are the same.
struct NodeUse {
  int ranks = 0;
  int most_visible = 0;
  std::set<std::string> uuids;
};

std::string note_on_idle_gpus(const std::map<std::string, NodeUse>& nodes) {
  for (const auto& [name, use] : nodes) {
    if (std::ssize(use.uuids) >= smaller(use.ranks, use.most_visible)) continue;
    return fmt::format(
        "{} ranks on {} share {} of the {} GPUs that they see. The solver keeps a GPU that is already in "
        "use, "
        "and some MPIs start on GPU 0: choose each rank's GPU before MPI_Init",
        use.ranks, name, use.uuids.size(), use.most_visible);
  }
  return {};
}

}  // namespace

GpuAssignment assign_gpu(const Comm& comm, DeviceChoice choice) {
  if (choice == DeviceChoice::cpu || choice == DeviceChoice::checking) return {};
  comm.checkpoint();  // So that no earlier failure is taken for an obstacle.
  try {
    return {fit_gpu(comm)};
  } catch (const Error& error) {
    if (error.fault() != Fault::bad_input) throw;
    if (choice == DeviceChoice::automatic) return {-1, fmt::format("no GPU is used: {}", error.what())};
    throw Error(Fault::bad_input, fmt::format("the device is to be a GPU, but {}", error.what()));
  }
}

GpuMap map_gpus(const Comm& comm, int ordinal) {
  const std::string mine =
      fmt::format("{} {} {} {}", ordinal, gpu_count(), gpu_info(ordinal).uuid, node_name());
  GpuMap map;
  std::map<std::string, NodeUse> nodes;
  for (const std::string& text : comm.gather_text(mine)) {
    std::istringstream words(text);
    int gpu = 0;
    int visible = 0;
    std::string uuid;
    std::string node;
    std::getline(words >> gpu >> visible >> uuid >> std::ws, node);
    map.lines.push_back(fmt::format("rank {}: {}, GPU {} ({})", map.lines.size(), node, gpu, uuid));
    NodeUse& use = nodes[node];
    ++use.ranks;
    use.most_visible = larger(use.most_visible, visible);
    use.uuids.insert(uuid);
  }
  map.note = note_on_idle_gpus(nodes);
  return map;
}

std::optional<int> launchers_node_rank() {
  // The schedulers come last: an mpirun inside a batch job inherits their variable from the job's shell.
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "PALS_LOCAL_RANKID", "PMI_LOCAL_RANK", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    const char* text = std::getenv(name);
    if (int rank = 0; text != nullptr && std::istringstream(text) >> rank && rank >= 0) return rank;
  }
  return std::nullopt;
}

void preselect_gpu(int node_rank) {
  if (gpu_count() > 1) try_to_use_gpu(gpu_in_turn(node_rank));
}

}  // namespace cairn
