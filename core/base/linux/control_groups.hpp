#pragma once

#include <cmath>
#include <filesystem>

namespace llmx {

/// What Linux's control groups leave to this process, as in a container or a Slurm job.
struct GroupLimits {
  double free_bytes = INFINITY;
  double cores = INFINITY;
};

/// The tightest limits of the process's groups and of all above them, in version 1 or 2. `root` holds proc/ and sys/.
GroupLimits read_group_limits(const std::filesystem::path& root = "/");

}  // namespace llmx
