#include "probes/outside/proc.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <filesystem>

#include "probes/channel/channel.h"
#include "probes/machine/kernel_files.h"
#include "probes/outside/descriptor.h"
#include "probes/python/memory.h"

namespace gapscope::outside {

std::string task_file(uint32_t pid, uint32_t tid, const char* name) {
  return fmt::format("/proc/{}/task/{}/{}", pid, tid, name);
}

std::vector<uint32_t> numbers_in(const std::string& folder) {
  std::vector<uint32_t> numbers;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(folder, gone), end; entry != end; entry.increment(gone)) {
    if (const auto number = machine::leading_integer(entry->path().filename().native())) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::vector<uint32_t> threads_of(uint32_t pid) { return numbers_in(fmt::format("/proc/{}/task", pid)); }

std::string_view from_state_on(std::string_view stat) {
  const size_t name_end = stat.rfind(") ");
  return name_end == std::string_view::npos ? std::string_view() : stat.substr(name_end + 2);
}

TaskStatus status_of(uint32_t pid, uint32_t tid) {
  constexpr size_t kParent = 1;
  constexpr size_t kFlags = 6;
  constexpr size_t kExitStatus = 49;
  constexpr uint64_t kForkedWithNoExec = 0x40;
  char buffer[1024];
  const std::string_view stat = from_state_on(Descriptor::for_reading(task_file(pid, tid, "stat")).reread(buffer));
  if (stat.empty()) return {};
  return {stat.front(), static_cast<uint32_t>(machine::number_at(stat, kParent)),
          (machine::number_at(stat, kFlags) & kForkedWithNoExec) != 0,
          static_cast<uint32_t>(machine::number_at(stat, kExitStatus))};
}

bool exists(uint32_t pid, uint32_t tid) { return access(task_file(pid, tid, "").c_str(), F_OK) == 0; }

uint32_t innermost_id(uint32_t pid, uint32_t tid) {
  const std::string ids = machine::value_of(task_file(pid, tid, "status"), "NSpid");
  return machine::leading_integer(ids.substr(ids.find_last_of(" \t") + 1)).value_or(tid);
}

int64_t owner_of(uint32_t pid) {
  return machine::leading_integer(machine::value_of(task_file(pid, pid, "status"), "Uid")).value_or(-1);
}

bool may_read(uint32_t pid) {
  return python::read_value<char>(python::memory_of_process(static_cast<pid_t>(pid)), 0) || errno == EFAULT ||
         errno == ESRCH;
}

int64_t age_of(uint32_t pid) {
  constexpr size_t kStartTime = 19;
  const uint64_t ticks =
      machine::number_at(from_state_on(machine::first_line(task_file(pid, pid, "stat"))), kStartTime);
  const int64_t tick = 1000 * rec::kMillisecond / sysconf(_SC_CLK_TCK);
  return std::max<int64_t>(0, rec::clock_now(CLOCK_BOOTTIME) - static_cast<int64_t>(ticks + 1) * tick);
}

std::string descriptor_path(uint32_t pid, int64_t descriptor) {
  std::error_code closed;
  return std::filesystem::read_symlink(fmt::format("/proc/{}/fd/{}", pid, descriptor), closed);
}

std::vector<Mapping> mappings_of(uint32_t pid) {
  std::vector<Mapping> mappings;
  for (const std::string& line : machine::lines_of(fmt::format("/proc/{}/maps", pid))) {
    Mapping mapping;
    char rights[5] = {};
    int path = 0;
    const int fields = std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &mapping.start,
                                   &mapping.end, rights, &mapping.offset, &path);
    if (fields != 4) continue;
    mapping.executable = rights[2] == 'x';
    mapping.path = line.substr(static_cast<size_t>(path));
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

std::string path_within(uint32_t pid, const std::string& path) {
  return fmt::format("/proc/{}/{}{}", pid, path.starts_with('/') ? "root" : "cwd/", path);
}

}  // namespace gapscope::outside
