#include "probes/outside/process_watch.h"

#include <fmt/core.h>

#include <set>

#include "probes/machine/kernel_files.h"

namespace gapscope::outside {
namespace {

using machine::number_at;
using rec::kMillisecond;

constexpr int64_t kStopCheckPeriod = 5 * kMillisecond;
constexpr int64_t kListingPeriod = 50 * kMillisecond;
constexpr int64_t kNamingPeriod = 1000 * kMillisecond;
// Programs keep hundreds of idle threads. One whose counters have stood still this long is read less often.
constexpr int64_t kDormantAfter = 2000 * kMillisecond;
constexpr int64_t kDormantPeriod = 10 * kMillisecond;

// Words of a stat file, counted from the state, which follows the name.
constexpr size_t kMinorFaults = 7;
constexpr size_t kMajorFaults = 9;
constexpr size_t kUserTicks = 11;
constexpr size_t kSystemTicks = 12;

std::string_view from_state_on(std::string_view stat) {
  const size_t name_end = stat.rfind(") ");
  return name_end == std::string_view::npos ? std::string_view() : stat.substr(name_end + 2);
}

std::string task_file(uint32_t pid, uint32_t tid, const char* name) {
  return fmt::format("/proc/{}/task/{}/{}", pid, tid, name);
}

}  // namespace

ProcessWatch::ProcessWatch(rec::Channel& channel, uint32_t root, bool read_counters)
    : channel_(channel), root_(root), read_counters_(read_counters), added_{root} {}

bool ProcessWatch::counters_exist() { return number_at(machine::first_line("/proc/thread-self/schedstat"), 2) > 0; }

void ProcessWatch::add(uint32_t pid) {
  const std::lock_guard lock(mutex_);
  added_.push_back(pid);
}

void ProcessWatch::poll() {
  const int64_t now = rec::clock_now();
  if (now >= next_listing_) {
    next_listing_ = now + kListingPeriod;
    std::vector<uint32_t> added;
    {
      const std::lock_guard lock(mutex_);
      added.swap(added_);
    }
    for (const uint32_t pid : added) {
      processes_[pid].stat = Descriptor::for_reading(task_file(pid, pid, "stat"));
      processes_[pid].next_naming = 0;
    }
    for (auto& [pid, process] : processes_) list_tasks(pid, process, now);
  }
  if (now >= next_stop_check_) {
    next_stop_check_ = now + kStopCheckPeriod;
    for (auto entry = processes_.begin(); entry != processes_.end();) {
      entry = check_stop(entry->first, entry->second, now) ? std::next(entry) : processes_.erase(entry);
    }
  }
  if (!read_counters_) return;
  for (auto& [pid, process] : processes_) {
    for (auto& [tid, task] : process.tasks) {
      const bool dormant = now - task.moved_at > kDormantAfter;
      if (!dormant || now - task.read_at >= kDormantPeriod) read_counters(pid, tid, task, false);
    }
  }
}

void ProcessWatch::finish() {
  for (auto& [pid, process] : processes_) {
    for (auto& [tid, task] : process.tasks) read_counters(pid, tid, task, true);
  }
  pen_.put_down(channel_);
}

// Returns whether the process still exists.
bool ProcessWatch::check_stop(uint32_t pid, Process& process, int64_t now) {
  if (pid == root_) return true;
  char buffer[512];
  const std::string_view state = from_state_on(process.stat.reread(buffer));
  const bool stopped = state.starts_with('T') || state.starts_with('t');
  if (stopped && process.stopped_at == 0) process.stopped_at = now - kStopCheckPeriod / 2;
  if (!stopped && process.stopped_at != 0) {
    const rec::Event stop{pid, 0, std::exchange(process.stopped_at, 0), now - kStopCheckPeriod / 2};
    pen_.write(channel_, rec::Hold{stop, rec::Hold::Why::kStopped});
  }
  return !state.empty();
}

void ProcessWatch::list_tasks(uint32_t pid, Process& process, int64_t now) {
  std::set<uint32_t> tids;
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/task", pid), gone), end; entry != end;
       entry.increment(gone)) {
    tids.insert(static_cast<uint32_t>(number_at(entry->path().filename().native(), 0)));
  }
  std::erase_if(process.tasks, [&](const auto& task) { return !tids.contains(task.first); });
  const bool naming = now >= process.next_naming;
  if (naming) process.next_naming = now + kNamingPeriod;
  for (const uint32_t tid : tids) {
    const auto [entry, added] = process.tasks.try_emplace(tid);
    Task& task = entry->second;
    if (added && read_counters_) {
      task.schedstat = Descriptor::for_reading(task_file(pid, tid, "schedstat"));
      task.stat = Descriptor::for_reading(task_file(pid, tid, "stat"));
    }
    if (!added && !naming) continue;
    std::string name = machine::first_line(task_file(pid, tid, "comm"));
    if (name.empty() || name == task.name) continue;
    task.name = std::move(name);
    pen_.write(channel_, rec::ThreadName{{pid, tid, now, now}, task.name});
  }
}

void ProcessWatch::read_counters(uint32_t pid, uint32_t tid, Task& task, bool last) {
  char buffer[512];
  const std::string_view schedstat = task.schedstat.reread(buffer);
  if (schedstat.empty()) return;
  const int64_t now = rec::clock_now();
  const int64_t read_before = std::exchange(task.read_at, now);
  const Counts before = task.counts;
  Counts after{number_at(schedstat, 0), number_at(schedstat, 1), number_at(schedstat, 2)};
  if (!last && read_before != 0 && after.ran == before.ran && after.slices == before.slices) return;
  const std::string_view stat = from_state_on(task.stat.reread(buffer));
  if (stat.empty()) return;
  after.faults = number_at(stat, kMinorFaults) + number_at(stat, kMajorFaults);
  after.user_ticks = number_at(stat, kUserTicks);
  after.system_ticks = number_at(stat, kSystemTicks);
  task.counts = after;
  const int64_t moved_before = std::exchange(task.moved_at, now);
  if (moved_before == 0) {
    pen_.write(channel_, rec::Watch{{pid, tid, now, now}, rec::Watch::What::kCounters});
    return;
  }
  pen_.write(channel_, rec::Usage{{pid, tid, moved_before, now},
                                  static_cast<uint64_t>(now - read_before),
                                  after.ran - before.ran,
                                  after.queued - before.queued,
                                  after.faults - before.faults,
                                  after.user_ticks - before.user_ticks,
                                  after.system_ticks - before.system_ticks});
}

}  // namespace gapscope::outside
