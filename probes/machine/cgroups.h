// The CPU quotas that bind a process, under cgroups of version 1 or 2.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace gapscope::machine {

struct CpuQuota {
  std::filesystem::path group;  // the cgroup's folder
  double cpus = 0;
  int64_t period_us = 0;  // the quota is renewed this often
};

// Of a process's cgroups and their ancestors. `root` is the folder that holds proc and sys.
std::vector<CpuQuota> cpu_quotas(const std::filesystem::path& root, const std::string& pid = "self");

}  // namespace gapscope::machine
