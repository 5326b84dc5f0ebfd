#include "linalg/exec/host/limits.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace cairn::tests {
namespace {

class Limits : public testing::Test {
 protected:
  void SetUp() override { write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 800 kB\n"); }
  void TearDown() override { std::filesystem::remove_all(root); }
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  void group(const std::string& name, const std::string& text) const { write("sys/fs/cgroup/" + name, text); }

  std::filesystem::path root = testing::TempDir() + "cairn-limits-" + std::to_string(getpid());
};

TEST_F(Limits, WithoutALimitTheMachineCounts) {
  write("proc/self/cgroup", "0::/user.slice\n");
  group("user.slice/memory.max", "max\n");
  group("user.slice/cpu.max", "max 100000\n");
  EXPECT_EQ(memory_within_limits(root), 800 * 1024);
  EXPECT_GT(cores_within_limits(root), 1 << 20);
  group("user.slice/memory.max", "99000000\n");
  EXPECT_EQ(memory_within_limits(root), 800 * 1024);
}

TEST_F(Limits, ASlurmJobsLimitIsAboveItsTasksAndCachedFilesDoNotCount) {
  write("proc/self/cgroup", "0::/job_7/step_0/task_0\n");
  group("job_7/step_0/task_0/memory.max", "max\n");
  group("job_7/step_0/memory.max", "9000\n");
  group("job_7/step_0/memory.current", "1000\n");
  group("job_7/memory.max", "9000\n");
  group("job_7/memory.current", "7000\n");
  group("job_7/memory.stat", "anon 3000\nfile 4000\nshmem 500\ninactive_file 2500\nactive_file 1000\n");
  group("job_7/cpu.max", "250000 100000\n");
  EXPECT_EQ(memory_within_limits(root), 5500);
  EXPECT_EQ(cores_within_limits(root), 3);
  group("job_7/memory.current", "20000\n");
  EXPECT_EQ(memory_within_limits(root), 0);
}

TEST_F(Limits, AContainerOfVersion1MountsItsOwnGroupAtTheTop) {
  write("proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/ab\n3:cpu,cpuacct:/docker/ab\n0::/\n");
  group("memory/memory.limit_in_bytes", "9223372036854771712\n");
  group("cpu/cpu.cfs_quota_us", "-1\n");
  group("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(memory_within_limits(root), 800 * 1024);
  EXPECT_GT(cores_within_limits(root), 1 << 20);
  group("memory/memory.limit_in_bytes", "4096\n");
  group("memory/memory.usage_in_bytes", "3000\n");
  group("memory/memory.stat", "inactive_file 1\ntotal_inactive_file 1000\ntotal_active_file 0\n");
  group("cpu/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(memory_within_limits(root), 2096);
  EXPECT_EQ(cores_within_limits(root), 2);
}

}  // namespace
}  // namespace cairn::tests
