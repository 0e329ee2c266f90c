#include "core/base/linux/control_groups.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("control_groups");

namespace {

GroupLimits limits_with(const std::map<std::string, std::string>& files) {
  const TemporaryFolder root;
  for (const auto& [name, text] : files) {
    make_folders((root / name).parent_path());
    write_atomically(root / name, text + '\n', Durability::process);
  }
  return read_group_limits(root.path());
}

}  // namespace

TEST_CASE("in version 2, the tightest limit of a group and those above it counts, less the memory in use") {
  const GroupLimits limits =
      limits_with({{"proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw"},
                   {"proc/self/cgroup", "0::/slurm/job_7/step_0"},
                   {"sys/fs/cgroup/slurm/cpu.max", "800000 100000"},
                   {"sys/fs/cgroup/slurm/job_7/memory.max", "4000"},
                   {"sys/fs/cgroup/slurm/job_7/memory.stat", "anon 1000\nfile 2500"},
                   {"sys/fs/cgroup/slurm/job_7/cpu.max", "150000 100000"},
                   {"sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max"},
                   {"sys/fs/cgroup/slurm/job_7/step_0/cpu.max", "max 100000"},
                   {"sys/fs/cgroup/slurm/job_8/memory.max", "10"}});
  CHECK(limits.free_bytes == 3000);
  CHECK(limits.cores == 1.5);
}

TEST_CASE("in version 1, each controller has its own folder, which in a container is the group itself") {
  const GroupLimits limits =
      limits_with({{"proc/self/mountinfo",
                    "31 25 0:27 /docker/c1 /sys/fs/cgroup/memory ro master:9 - cgroup cgroup rw,memory\n"
                    "32 25 0:28 / /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct"},
                   {"proc/self/cgroup", "5:memory:/docker/c1\n3:cpu,cpuacct:/batch/job"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9000"},
                   {"sys/fs/cgroup/memory/memory.stat", "cache 4000\ntotal_rss 2000"},
                   {"sys/fs/cgroup/cpu,cpuacct/batch/cpu.cfs_quota_us", "200000"},
                   {"sys/fs/cgroup/cpu,cpuacct/batch/cpu.cfs_period_us", "100000"},
                   {"sys/fs/cgroup/cpu,cpuacct/batch/job/cpu.cfs_quota_us", "-1"},
                   {"sys/fs/cgroup/cpu,cpuacct/batch/job/cpu.cfs_period_us", "100000"}});
  CHECK(limits.free_bytes == 7000);
  CHECK(limits.cores == 2);
}

TEST_CASE("without groups there is no limit") {
  CHECK(std::isinf(limits_with({}).free_bytes));
  CHECK(std::isinf(limits_with({{"proc/self/cgroup", "0::/"}, {"proc/self/mountinfo", "noise"}}).cores));
}

TEST_SUITE_END();
