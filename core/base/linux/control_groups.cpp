#include "core/base/linux/control_groups.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

namespace llmx {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words words_of(std::istream&& text) { return {std::istream_iterator<std::string>(text), {}}; }

/// Infinite for "max", for -1, and where there is no such word.
double limit_in(const fs::path& file, std::size_t word = 0) {
  const Words words = words_of(std::ifstream(file));
  const double value = word < words.size() ? std::strtod(words[word].c_str(), nullptr) : 0;
  return value > 0 ? value : INFINITY;
}

/// Without cached files, which give way to a model.
double bytes_in_use(const fs::path& group) {
  const Words words = words_of(std::ifstream(group / "memory.stat"));
  for (std::size_t at = 0; at + 1 < words.size(); at += 2) {
    if (words[at] == "anon" || words[at] == "total_rss") return std::strtod(words[at + 1].c_str(), nullptr);
  }
  return 0;
}

void tighten(GroupLimits& limits, const fs::path& group) {
  const double bytes = std::min(limit_in(group / "memory.max"), limit_in(group / "memory.limit_in_bytes"));
  if (std::isfinite(bytes)) limits.free_bytes = std::clamp(bytes - bytes_in_use(group), 0.0, limits.free_bytes);
  for (const auto& [quota, period] :
       {std::pair(limit_in(group / "cpu.max"), limit_in(group / "cpu.max", 1)),
        std::pair(limit_in(group / "cpu.cfs_quota_us"), limit_in(group / "cpu.cfs_period_us"))}) {
    if (std::isfinite(period)) limits.cores = std::min(limits.cores, quota / period);
  }
}

/// A hierarchy of groups, of which the part under `top` is seen in `folder`.
struct Mount {
  fs::path top, folder;
  bool is_version_2;
  std::string options;  // with version 1's controllers among them

  bool serves(const std::string& controllers) const {
    return controllers.empty() ? is_version_2 : (options + ',').find(',' + controllers + ',') != std::string::npos;
  }
};

std::vector<Mount> read_mounts(const fs::path& root) {
  std::vector<Mount> mounts;
  std::ifstream list(root / "proc/self/mountinfo");
  for (std::string line; std::getline(list, line);) {
    // ID PARENT DEVICE TOP FOLDER … - TYPE SOURCE OPTIONS
    const Words words = words_of(std::istringstream(line));
    if (words.size() < 9) continue;
    if (const std::string& type = words[words.size() - 3]; type.starts_with("cgroup"))
      mounts.push_back({words[3], root / fs::path(words[4]).relative_path(), type == "cgroup2", words.back()});
  }
  return mounts;
}

}  // namespace

GroupLimits read_group_limits(const fs::path& root) {
  GroupLimits limits;
  const std::vector<Mount> mounts = read_mounts(root);
  std::ifstream list(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string group;
  while (std::getline(list, number, ':') && std::getline(list, controllers, ':') && std::getline(list, group)) {
    for (const Mount& mount : mounts) {
      if (!mount.serves(controllers)) continue;
      fs::path folder = mount.folder;
      tighten(limits, folder);
      for (const fs::path& name : fs::path(group).lexically_relative(mount.top)) {
        if (name == "." || name == "..") break;
        tighten(limits, folder /= name);
      }
    }
  }
  return limits;
}

}  // namespace llmx
