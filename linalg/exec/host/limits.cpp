#include "linalg/exec/host/limits.hpp"

#include <fstream>
#include <optional>
#include <vector>

namespace cairn {
namespace {

constexpr Offset unlimited = INT64_MAX / 2;

// Empty if the file is missing, or holds version 2's "max" or version 1's -1.
std::optional<Offset> number_in(const std::string& path) {
  Offset value = 0;
  return std::ifstream(path) >> value && value >= 0 ? std::optional(value) : std::nullopt;
}

std::optional<Offset> number_after(const std::string& path, const std::string& key) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (Offset value = 0; word == key && file >> value) return value;
  }
  return std::nullopt;
}

// The folders of the process's group and of all above it, since any of them may hold the limit. A container
// mounts its own group at the top, and the deeper folders then do not exist.
std::vector<std::string> group_folders(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string number;
  std::string controllers;  // Empty in version 2.
  std::string path;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    const bool listed = (',' + controllers + ',').find(',' + controller + ',') != std::string::npos;
    if (!listed && !controllers.empty()) continue;
    std::string mount = root + "/sys/fs/cgroup";
    if (listed) mount += '/' + controller;
    if (!path.ends_with('/')) path += '/';
    for (std::size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
      folders.push_back(mount + path.substr(0, end + 1));
    }
  }
  return folders;
}

struct MemoryFiles {
  const char* limit;
  const char* usage;
  const char* active_cache;  // Keys in memory.stat.
  const char* inactive_cache;
};
constexpr MemoryFiles version_1{"memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file",
                                "total_inactive_file"};
constexpr MemoryFiles version_2{"memory.max", "memory.current", "active_file", "inactive_file"};

// The usage counts cached files, such as a matrix that was just read. The kernel drops those before it kills.
Offset room_in_group(const std::string& folder, const MemoryFiles& files) {
  const Offset limit = number_in(folder + files.limit).value_or(unlimited);
  if (limit >= unlimited) return unlimited;
  const auto stat = [&](const char* key) { return number_after(folder + "memory.stat", key).value_or(0); };
  const Offset held =
      number_in(folder + files.usage).value_or(0) - stat(files.active_cache) - stat(files.inactive_cache);
  return larger(limit - larger(held, Offset{0}), Offset{0});
}

Offset cores_of_group(const std::string& folder) {
  Offset quota = 0;
  Offset period = 0;
  if (!(std::ifstream(folder + "cpu.max") >> quota >> period)) {
    quota = number_in(folder + "cpu.cfs_quota_us").value_or(0);
    period = number_in(folder + "cpu.cfs_period_us").value_or(0);
  }
  return quota > 0 && period > 0 ? ceil_div(quota, period) : unlimited;
}

}  // namespace

Offset memory_within_limits(const std::string& root) {
  const auto kibibytes = number_after(root + "/proc/meminfo", "MemAvailable:");
  Offset room = kibibytes ? *kibibytes * 1024 : unlimited;
  for (const std::string& folder : group_folders(root, "memory")) {
    for (const MemoryFiles& files : {version_1, version_2})
      room = smaller(room, room_in_group(folder, files));
  }
  return room;
}

Offset cores_within_limits(const std::string& root) {
  Offset cores = unlimited;
  for (const std::string& folder : group_folders(root, "cpu")) cores = smaller(cores, cores_of_group(folder));
  return cores;
}

}  // namespace cairn
