#include "probes/outside/python_watch.h"

#include "probes/machine/kernel_files.h"
#include "probes/outside/proc.h"

namespace gapscope::outside {
namespace {

constexpr int64_t kLookPeriod = rec::kMillisecond;
constexpr int64_t kPauseForEachLook = 4;  // times as long as the look took
constexpr int64_t kLockPeriod = 400 * rec::kMillisecond;
constexpr int64_t kFirstSearchPause = 2 * rec::kMillisecond;
constexpr int64_t kLongestSearchPause = 5000 * rec::kMillisecond;

void note_no_lines(rec::Channel& channel, const std::string& why) {
  rec::write_note(channel, "Python's lines are not recorded: " + why + ".");
}

}  // namespace

bool PythonWatch::search(uint32_t pid, Closeness closeness) {
  const bool is_told_already = closeness.everything && closeness.gpu_waits;
  if (!may_read(pid)) {
    if (!is_told_already && machine::first_line(task_file(pid, pid, "comm")).starts_with("python"))
      note_no_lines(channel_, "this system does not let one process read another (ptrace is denied)");
    return false;
  }
  try {
    auto interpreter =
        find_python(pid, symbols_, [this, pid](const python::Line& line) { return numbers_.of_line(pid, line); });
    if (!interpreter) return exists(pid, pid);
    processes_.try_emplace(pid, pid, std::move(interpreter), channel_, pen_, numbers_);
  } catch (const python::UnknownInterpreter& unknown) {
    note_no_lines(channel_, unknown.what());
  }
  return false;
}

int64_t PythonWatch::poll(Closeness closeness) {
  const int64_t start = rec::clock_now();
  for (const uint32_t pid : added_.take()) {
    if (auto known = processes_.extract(pid)) known.mapped().finish();
    searches_[pid] = {start, kFirstSearchPause};
  }
  for (auto entry = searches_.begin(); entry != searches_.end();) {
    auto& [pid, times] = *entry;
    const bool due = start >= times.next;
    if (due) times = {start + times.pause, std::min(times.pause * 3 / 2, kLongestSearchPause)};
    entry = due && !search(pid, closeness) ? searches_.erase(entry) : std::next(entry);
  }
  const bool locks_are_due = closeness.waits && start >= next_look_at_locks_;
  if (locks_are_due) next_look_at_locks_ = start + kLockPeriod;
  const int64_t searched = rec::clock_now(CLOCK_THREAD_CPUTIME_ID);
  for (auto entry = processes_.begin(); entry != processes_.end();) {
    auto& [pid, process] = *entry;
    const bool runs = process.look();
    if (runs && !process.is_unreadable()) {
      if (closeness.everything) process.look_at_interpreter();
      if (locks_are_due) process.look_at_locks();
      ++entry;
      continue;
    }
    // Before it has ended for good, it may have been about to run another program or to start Python again.
    runs ? note_no_lines(channel_, "this build of CPython is laid out in a way that gapscope does not know")
         : void(searches_.try_emplace(pid, Search{start, kFirstSearchPause}));
    process.finish();
    entry = processes_.erase(entry);
  }
  // Not a steady period, which could keep time with the program's loop.
  const auto pause = static_cast<int64_t>(kLookPeriod / 2 + random_() % kLookPeriod);
  const int64_t took = rec::clock_now(CLOCK_THREAD_CPUTIME_ID) - searched;
  return processes_.empty() ? kFirstSearchPause
                            : std::max(pause - took, (locks_are_due ? 1 : kPauseForEachLook) * took);
}

void PythonWatch::finish() {
  for (auto& [pid, process] : processes_) process.finish();
  pen_.put_down(channel_);
}

}  // namespace gapscope::outside
