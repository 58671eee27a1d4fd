#include "probes/machine/cgroups.h"

#include "probes/machine/kernel_files.h"

namespace gapscope::machine {
namespace {

namespace fs = std::filesystem;

// From version 2's file, or version 1's two.
std::optional<CpuQuota> quota_in(const fs::path& group) {
  auto words = split(first_line(group / "cpu.max"), ' ');
  if (words.size() != 2) words = {first_line(group / "cpu.cfs_quota_us"), first_line(group / "cpu.cfs_period_us")};
  const int64_t quota = leading_integer(words[0]).value_or(0);
  const int64_t period = leading_integer(words[1]).value_or(0);
  if (quota <= 0 || period <= 0) return std::nullopt;
  return CpuQuota{group, static_cast<double>(quota) / static_cast<double>(period), period};
}

}  // namespace

std::vector<CpuQuota> cpu_quotas(const fs::path& root, const std::string& pid) {
  std::vector<CpuQuota> quotas;
  for (const std::string& line : lines_of(root / "proc" / pid / "cgroup")) {
    // "number:controllers:path". The path may hold colons too, as containerd's do.
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const fs::path mount = root / "sys/fs/cgroup" / fields[1];
    const fs::path own = line.substr(fields[0].size() + fields[1].size() + 2);
    for (fs::path group = own.relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_in(mount / group)) quotas.push_back(*quota);
      if (group.empty()) break;
    }
  }
  return quotas;
}

}  // namespace gapscope::machine
