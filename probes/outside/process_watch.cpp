#include "probes/outside/process_watch.h"

#include <sched.h>

#include <algorithm>

#include "probes/machine/kernel_files.h"
#include "probes/outside/proc.h"

namespace gapscope::outside {
namespace {

using rec::kMillisecond;

constexpr int64_t kStateCheckPeriod = 5 * kMillisecond;
constexpr int64_t kListingPeriod = 50 * kMillisecond;
constexpr int64_t kNamingPeriod = 1000 * kMillisecond;
constexpr int64_t kManyThreads = 500;  // for each so many, a process is listed and named a period later
constexpr size_t kThreadCount = 17;    // a word of a stat file, counted from the state

}  // namespace

ProcessWatch::ProcessWatch(rec::Channel& channel, uint32_t root, ThreadWatch::Duties duties)
    : channel_(channel), root_(root), duties_(duties) {}

bool ProcessWatch::counters_exist() {
  return machine::number_at(machine::first_line("/proc/thread-self/schedstat"), 2) > 0;
}

void ProcessWatch::poll() {
  const int64_t now = rec::clock_now();
  for (const uint32_t pid : added_.take()) {
    processes_[pid].stat = Descriptor::for_reading(task_file(pid, pid, "stat"));
    processes_[pid].next_listing = processes_[pid].next_naming = 0;
  }
  const bool check_states = now >= next_state_check_;
  if (check_states) next_state_check_ = now + kStateCheckPeriod;
  size_t threads = 0;
  for (const auto& [pid, process] : processes_) threads += process.tasks.size();
  for (auto entry = processes_.begin(); entry != processes_.end();) {
    auto& [pid, process] = *entry;
    const bool exists = !check_states || check_state(pid, process, now);
    if (now >= process.next_listing || !exists) list_tasks(pid, process, now);
    for (auto& [tid, task] : process.tasks) {
      if (task.watch.is_due(now, threads)) task.watch.look(pen_, channel_);
    }
    entry = exists ? std::next(entry) : processes_.erase(entry);
  }
}

void ProcessWatch::finish() {
  for (auto& [pid, process] : processes_) {
    for (auto& [tid, task] : process.tasks) task.watch.finish(pen_, channel_);
    end_stop(pid, process, rec::clock_now());
  }
  pen_.put_down(channel_);
}

// Returns whether the process still exists.
bool ProcessWatch::check_state(uint32_t pid, Process& process, int64_t now) {
  char buffer[512];
  const std::string_view state = from_state_on(process.stat.reread(buffer));
  const uint64_t thread_count = machine::number_at(state, kThreadCount);
  if (std::exchange(process.thread_count, thread_count) != thread_count) process.next_listing = 0;
  // A tracer's stop that is seen only once may be a look of our own.
  const bool was_traced = std::exchange(process.traced, state.starts_with('t'));
  const bool stopped = pid != root_ && (state.starts_with('T') || (process.traced && was_traced));
  if (stopped && process.stopped_at == 0) process.stopped_at = now - kStateCheckPeriod / 2;
  if (!stopped) end_stop(pid, process, now - kStateCheckPeriod / 2);
  return !state.empty();
}

void ProcessWatch::end_stop(uint32_t pid, Process& process, int64_t end) {
  if (process.stopped_at != 0)
    pen_.write(channel_, rec::Hold{{pid, 0, std::exchange(process.stopped_at, 0), end}, rec::Hold::Why::kStopped});
}

void ProcessWatch::list_tasks(uint32_t pid, Process& process, int64_t now) {
  const std::vector<uint32_t> tids = threads_of(pid);
  const int64_t slowness = 1 + std::ssize(tids) / kManyThreads;
  process.next_listing = now + slowness * kListingPeriod;
  for (auto task = process.tasks.begin(); task != process.tasks.end();) {
    const bool ended = !std::ranges::binary_search(tids, task->first);
    if (ended) task->second.watch.finish(pen_, channel_);
    task = ended ? process.tasks.erase(task) : std::next(task);
  }
  const bool naming = now >= process.next_naming;
  if (naming) process.next_naming = now + slowness * kNamingPeriod;
  for (const uint32_t tid : tids) {
    const bool added = !process.tasks.contains(tid);
    if (added) process.tasks.emplace(tid, Task{ThreadWatch(pid, tid, duties_)});
    if (added || naming) describe({pid, tid, now, now}, process.tasks.at(tid));
  }
}

void ProcessWatch::describe(const rec::Event& thread, Task& task) {
  if (std::string name = machine::first_line(task_file(thread.pid, thread.tid, "comm"));
      !name.empty() && name != task.name) {
    task.name = std::move(name);
    pen_.write(channel_, rec::ThreadName{thread, task.name});
  }
  cpu_set_t allowed;
  if (sched_getaffinity(static_cast<pid_t>(thread.tid), sizeof allowed, &allowed) != 0) return;
  const auto cpus = static_cast<uint32_t>(CPU_COUNT(&allowed));
  if (std::exchange(task.cpus, cpus) != cpus) pen_.write(channel_, rec::Placement{thread, cpus});
}

}  // namespace gapscope::outside
