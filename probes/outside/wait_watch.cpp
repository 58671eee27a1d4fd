#include "probes/outside/wait_watch.h"

#include <algorithm>
#include <thread>

#include "probes/format/open_ranges.h"
#include "probes/machine/kernel_files.h"
#include "probes/outside/gpu_jobs.h"
#include "probes/python/memory.h"

namespace gapscope::outside {
namespace {

using rec::kMillisecond;

constexpr int64_t kQuietPeriod = 200 * kMillisecond;
constexpr int64_t kClosePeriod = 10 * kMillisecond;
constexpr int64_t kTaskListPeriod = 500 * kMillisecond;
// A thread that has slept this long gets its stack taken.
constexpr int64_t kStuckAfter = 700 * kMillisecond;
constexpr std::chrono::microseconds kTimeToMoveOn{300};  // after a stop
// A lock may change hands while a thread waits for it.
constexpr int64_t kAskingPeriod = 1000 * kMillisecond;

// Where looks are far apart, one would seldom find a loop in the state that it was in before.
constexpr int kLooksAtOnce = 3;

bool has_python(uint32_t pid) {
  const auto is_python = [](const Mapping& one) {
    return one.executable && one.path.find("python", one.path.rfind('/')) != std::string::npos;
  };
  return std::ranges::any_of(mappings_of(pid), is_python);
}

// Since it was last asked. A look of ours counts as one sleep.
bool never_sleeps(const rec::Event& thread, int64_t& sleeps) {
  const int64_t now = machine::leading_integer(
                          machine::value_of(task_file(thread.pid, thread.tid, "status"), "voluntary_ctxt_switches"))
                          .value_or(0);
  return now - std::exchange(sleeps, now) <= kLooksAtOnce;
}

std::string_view as_bytes(const std::vector<uint64_t>& addresses) {
  return {reinterpret_cast<const char*>(addresses.data()), addresses.size() * sizeof(uint64_t)};
}

}  // namespace

void WaitWatch::add_ranges(const rec::RangeStackPlace& place) {
  const std::lock_guard lock(mutex_);
  range_stacks_[place.tid] = place.address;
}

void WaitWatch::write_open_ranges(const rec::Event& thread) {
  const std::lock_guard lock(mutex_);
  const auto place = range_stacks_.find(thread.tid);
  if (place == range_stacks_.end()) return;
  const auto ranges =
      python::read_value<rec::RangeStack>(python::memory_of_process(static_cast<pid_t>(thread.pid)), place->second);
  for (int i = 0; ranges && i < std::min(ranges->depth, rec::RangeStack::kDeepest); ++i) {
    const rec::OpenRange& range = ranges->stack[i];
    if (range.event.tid == thread.tid && range.event.start < thread.start - kStuckAfter &&
        range.name_size <= sizeof range.name)
      pen_.write(channel_,
                 rec::Annotation{
                     {thread.pid, thread.tid, range.event.start, thread.start}, {range.name, range.name_size}, true});
  }
}

void WaitWatch::list_tasks(uint32_t pid, Process& process, int64_t now) {
  process.runs_python = process.runs_python || has_python(pid);
  process.next_listing = now + kTaskListPeriod;
  const std::vector<uint32_t> tids = threads_of(pid);
  if (tids.size() != process.tasks.size()) process.uses_gpu = uses_gpu(pid);
  std::erase_if(process.tasks, [&](const auto& task) { return !std::ranges::binary_search(tids, task.first); });
  for (const uint32_t tid : tids) {
    if (!process.tasks.contains(tid))
      process.tasks.emplace(tid, Task{Descriptor::for_reading(task_file(pid, tid, "schedstat"))});
    write_open_ranges({pid, tid, now, now});
  }
}

// Finds out whether the thread sleeps, and for whom.
void WaitWatch::follow(const rec::Event& thread, Task& task) {
  char buffer[256];
  const uint64_t slices = machine::number_at(task.schedstat.reread(buffer), 2);
  if (std::exchange(task.slices, slices) != slices || !task.sleep) {
    task.sleep = system_call_of(thread.pid, thread.tid,
                                Descriptor::for_reading(task_file(thread.pid, thread.tid, "syscall")).reread(buffer));
    task.moved_at = thread.start;
    task.sleeping_stack.reset();
    task.next_asking = 0;
  }
  if (!task.sleep || thread.start < task.next_asking) return;
  task.next_asking = thread.start + kAskingPeriod;
  task.may_be_interrupted = task.may_be_interrupted && task.sleep->restarts();
  for (const rec::Awaits& awaits : awaited_by(thread, *task.sleep, job_, peers_)) {
    pen_.write(channel_, awaits);
    const auto other = processes_.find(awaits.other_pid);
    if (awaits.whom != rec::Awaits::Whom::kHolder || other == processes_.end()) continue;
    task.needs_stack = true;
    if (const auto holder = other->second.tasks.find(awaits.other_tid); holder != other->second.tasks.end())
      holder->second.needs_stack = true;
  }
}

// The stack is that of this sleep only if the thread has not run by the time that it is copied.
void WaitWatch::look_at_sleeper(rec::Event thread, Process& process, Task& task) {
  constexpr size_t kFewestFrames = 6;  // fewer have probably ended at a frame that needs a frame pointer
  bool stop = false;
  if (!task.sleeping_stack) {
    const StackCopy copy = copy_sleeping(thread.pid, *task.sleep);
    char buffer[128];
    if (machine::number_at(task.schedstat.reread(buffer), 2) != task.slices) return;
    task.sleeping_stack = process.unwinder.unwind(copy);
    stop = task.sleeping_stack->size() < kFewestFrames && task.sleep->restarts() &&
           status_of(thread.pid, thread.tid).state == 'S';
    thread.start = thread.end = rec::clock_now();
    if (const auto full = stop ? copy_by_stopping(thread.pid, thread.tid) : std::nullopt) {
      if (full->stack_pointer == copy.stack_pointer) task.sleeping_stack = process.unwinder.unwind(*full);
      // Going back to sleep is no move of its own.
      std::this_thread::sleep_for(kTimeToMoveOn);
      task.slices = machine::number_at(task.schedstat.reread(buffer), 2);
    }
  }
  pen_.write(channel_, rec::NativeLook{thread, as_bytes(*task.sleeping_stack), true, false, stop});
}

void WaitWatch::look_at_runner(const rec::Event& thread, Process& process, Task& task) {
  constexpr size_t kMostStates = 1024;
  constexpr uint64_t kShortestRun = 100 * rec::kMicrosecond;
  task.looked_at = thread.start;
  // Python makes an interrupted call again. Another program may not, so one that makes such calls is left to run.
  if ((!task.may_be_interrupted && !process.runs_python) || status_of(thread.pid, thread.tid).state != 'R') return;
  const int64_t now = rec::clock_now();
  const auto copy = copy_by_stopping(thread.pid, thread.tid);
  if (!copy) return;
  if (task.states.size() == kMostStates) task.states.clear();
  // A thread that has had no CPU since the last look is in the same state too.
  char buffer[128];
  const uint64_t ran = machine::number_at(task.schedstat.reread(buffer), 0);
  const bool has_run = ran - std::exchange(task.ran, ran) >= kShortestRun;
  const bool repeats = !task.states.insert(copy->state).second && has_run;
  pen_.write(channel_,
             rec::NativeLook{
                 {thread.pid, thread.tid, now, now}, as_bytes(process.unwinder.unwind(*copy)), false, repeats, true});
}

void WaitWatch::sample_runner(const rec::Event& thread, Process& process, Task& task, bool looks_closely) {
  const int looks = looks_closely ? 1 : never_sleeps(thread, task.sleeps) ? kLooksAtOnce : 0;
  for (int i = 0; i < looks; ++i) {
    if (i > 0) std::this_thread::sleep_for(kTimeToMoveOn);
    look_at_runner(thread, process, task);
  }
}

void WaitWatch::look_at_process(uint32_t pid, Process& process, Closeness closeness) {
  const bool wants_sleepers = !process.runs_python || (process.uses_gpu && closeness.gpu_waits);
  const bool wants_runners = wants_sleepers || (process.uses_gpu && closeness.runners);
  const bool looks_closely = closeness.gpu_waits || closeness.everything;
  std::pair<const uint32_t, Task>* other_runner = nullptr;
  for (auto& entry : process.tasks) {
    auto& [tid, task] = entry;
    const int64_t now = rec::clock_now();
    const rec::Event thread{pid, tid, now, now};
    const bool is_new = task.moved_at == 0;
    follow(thread, task);
    const bool may_launch = wants_runners && tid == pid;
    if (task.sleep) {
      const bool stuck =
          now - task.moved_at >= kStuckAfter && !task.sleeping_stack && (!process.runs_python || task.needs_stack);
      if ((may_launch && wants_sleepers && looks_closely) || stuck) look_at_sleeper(thread, process, task);
    } else if (may_launch && !is_new) {
      sample_runner(thread, process, task, looks_closely);
    } else if (wants_runners && !is_new &&
               (other_runner == nullptr || task.looked_at < other_runner->second.looked_at)) {
      other_runner = &entry;
    }
  }
  if (other_runner != nullptr)
    sample_runner({pid, other_runner->first, rec::clock_now()}, process, other_runner->second, looks_closely);
}

int64_t WaitWatch::poll(Closeness closeness) {
  constexpr int64_t kPauseForEachPoll = 3;  // times as long as it took
  const int64_t start = rec::clock_now();
  if (!closeness.waits) {
    processes_.clear();
    return kQuietPeriod;
  }
  job_.update();
  std::erase_if(processes_, [&](const auto& entry) { return !job_.members().contains(entry.first); });
  for (const auto& [pid, parent] : job_.members()) {
    Process& process = processes_.try_emplace(pid, pid).first->second;
    if (start >= process.next_listing) list_tasks(pid, process, start);
    look_at_process(pid, process, closeness);
  }
  // Not a steady period, which could keep time with the program's loop.
  const int64_t period = closeness.everything ? kClosePeriod : kQuietPeriod;
  const auto pause = static_cast<int64_t>(period / 2 + random_() % period);
  return std::clamp(kPauseForEachPoll * (rec::clock_now() - start), pause, 2 * kQuietPeriod);
}

}  // namespace gapscope::outside
