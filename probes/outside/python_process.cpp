#include "probes/outside/python_process.h"

#include <unistd.h>

#include <numeric>

#include "probes/machine/kernel_files.h"
#include "probes/outside/proc.h"
#include "probes/outside/system_calls.h"
#include "probes/python/locks.h"

namespace gapscope::outside {
namespace {

using rec::kMillisecond;

// Threads are also listed whenever a new one appears.
constexpr int64_t kThreadListPeriod = 100 * kMillisecond;
constexpr int64_t kPythonNamingPeriod = 1000 * kMillisecond;
// A thread that has stood in one place this long is looked at, and written down, less often.
constexpr int64_t kStillAfter = 250 * kMillisecond;
constexpr int64_t kStillLookPeriod = 4 * kMillisecond;
constexpr int64_t kStillWritePeriod = 100 * kMillisecond;

}  // namespace

// In a container, the process knows its threads by other ids than we do.
void PythonProcess::identify(const python::StackReader& reader, Thread& thread) {
  if (!in_container_) in_container_ = innermost_id(pid_, pid_) != pid_;
  const auto outer_id = [&](uint32_t inner) {
    if (*in_container_ && !outer_tids_.contains(inner)) {
      for (const uint32_t tid : threads_of(pid_)) outer_tids_[innermost_id(pid_, tid)] = tid;
    }
    const uint32_t tid = *in_container_ ? outer_tids_[inner] : inner;
    return access(task_file(pid_, tid, "").c_str(), F_OK) == 0 ? tid : 0;
  };
  for (const uint32_t id : interpreter_->possible_ids(reader)) {
    thread.own_id = id;
    if ((thread.tid = id != 0 ? outer_id(id) : 0) != 0) return;
  }
}

uint32_t PythonProcess::tid_of(python::Address state) const {
  const auto thread = threads_.find(state);
  return thread != threads_.end() ? thread->second.tid : 0;
}

void PythonProcess::list_threads(int64_t now) {
  next_listing_ = now + kThreadListPeriod;
  interpreter_->list_threads();
  for (auto thread = threads_.begin(); thread != threads_.end();) {
    const bool ended = !interpreter_->threads().contains(thread->first);
    if (ended) write_last(thread->second);
    thread = ended ? threads_.erase(thread) : std::next(thread);
  }
}

bool PythonProcess::look() {
  const int64_t now = rec::clock_now();
  if (now >= next_listing_ || interpreter_->has_new_thread()) list_threads(now);
  for (auto& [state, reader] : interpreter_->threads()) {
    Thread& thread = threads_[state];
    if (now - thread.moved_at < kStillAfter || now - thread.last.end >= kStillLookPeriod) look_at(reader, thread);
  }
  return !interpreter_->threads().empty();
}

void PythonProcess::look_at(python::StackReader& reader, Thread& thread) {
  const int64_t start = rec::clock_now();
  const bool copied = reader.copy();
  const int64_t end = rec::clock_now();
  const std::vector<uint32_t>* lines = copied ? reader.lines() : nullptr;
  ++(lines != nullptr ? good_looks_ : bad_looks_);
  if (lines == nullptr) return;

  const bool moved = thread.last.end == 0 || *lines != thread.lines;
  // A new thread may take over both the state and the pthread of one that has ended.
  if (moved && (thread.tid == 0 || std::ranges::count(interpreter_->possible_ids(reader), thread.own_id) == 0)) {
    write_last(thread);
    thread = {};
    identify(reader, thread);
  }
  const auto stack = moved ? numbers_.of_stack(*lines) : thread.last.stack;
  if (!stack) return;
  if (moved) {
    write_last(thread);
    thread.lines = *lines;
    thread.moved_at = end;
  }
  thread.last = {{pid_, thread.tid, start, end}, *stack};
  thread.last_is_written = false;
  if (end - thread.moved_at < kStillAfter || end - thread.written_at >= kStillWritePeriod) write_last(thread);
  if (!lines->empty() && end >= thread.next_naming) write_name(reader, thread);
}

void PythonProcess::write_last(Thread& thread) {
  if (std::exchange(thread.last_is_written, true) || thread.last.tid == 0) return;
  pen_.write(channel_, thread.last);
  thread.written_at = thread.last.end;
}

void PythonProcess::write_name(python::StackReader& reader, Thread& thread) {
  thread.next_naming = thread.last.end + kPythonNamingPeriod;
  std::string name = reader.thread_name();
  if (name.empty() && thread.tid == pid_) name = "MainThread";
  if (name.empty() || name == thread.name || thread.tid == 0) return;
  thread.name = std::move(name);
  pen_.write(channel_, rec::ThreadName{thread.last, thread.name, true});
}

// Lets the stretch go on if it is still this thread's, and else writes it and begins the next.
template <typename Record>
void PythonProcess::extend(Record& stretch, uint32_t tid, int64_t now) {
  const int64_t between = stretch.end == 0 ? now : std::midpoint(stretch.end, now);
  stretch.end = stretch.tid == tid ? now : between;
  if (stretch.tid == tid) return;
  if (stretch.tid != 0) pen_.write(channel_, stretch);
  static_cast<rec::Event&>(stretch) = {pid_, tid, between, now};
}

void PythonProcess::look_at_interpreter() {
  const python::Interpreter::Gil gil = interpreter_->gil();
  const int64_t now = rec::clock_now();
  gil_hold_.address = gil.start;
  gil_hold_.size = gil.end - gil.start;
  // With one thread, nobody waits for the GIL.
  extend(gil_hold_, threads_.size() > 1 ? tid_of(gil.holder) : 0, now);
  const uint32_t collector = gil.holder != 0        ? tid_of(gil.holder)
                             : threads_.size() == 1 ? threads_.begin()->second.tid
                                                    : 0;
  extend(collection_, interpreter_->is_collecting() ? collector : 0, now);
}

void PythonProcess::look_at_locks() {
  using Holding = python::Locks::Holder::Kind;
  const int64_t now = rec::clock_now();
  const python::Interpreter::Gil gil = interpreter_->gil();
  const auto write = [&](python::Address waiter, Whom whom, python::Address other) {
    pen_.write(channel_, rec::Awaits{{pid_, tid_of(waiter), now, now}, whom, other != 0 ? pid_ : 0, tid_of(other)});
  };
  std::map<python::Address, python::Address> futexes;
  for (const auto& [state, thread] : threads_) {
    const auto call =
        thread.tid != 0 ? system_call_of(pid_, thread.tid, machine::first_line(task_file(pid_, thread.tid, "syscall")))
                        : std::nullopt;
    if (!call || call->kind != SystemCall::Kind::kFutex) continue;
    if (call->arguments[0] < gil.start || call->arguments[0] >= gil.end) {
      futexes[state] = call->arguments[0];
    } else if (tid_of(gil.holder) != 0 && gil.holder != state) {
      write(state, Whom::kGilHolder, gil.holder);
    }
  }
  python::Locks locks(*interpreter_, futexes);
  for (const auto& [state, futex] : futexes) {
    const auto [kind, holder] = locks.holder_for(state);
    if (kind == Holding::kNobody) {
      write(state, status_of(pid_, pid_).only_forked ? Whom::kForkedHolder : Whom::kNoHolder, 0);
    } else if (tid_of(holder) != 0) {
      write(state,
            kind == Holding::kJoined   ? Whom::kEnd
            : kind == Holding::kStated ? Whom::kHolder
                                       : Whom::kLikelyHolder,
            holder);
    }
  }
}

void PythonProcess::finish() {
  extend(gil_hold_, 0, rec::clock_now());
  extend(collection_, 0, rec::clock_now());
  for (auto& [state, thread] : threads_) write_last(thread);
}

bool PythonProcess::is_unreadable() const {
  constexpr uint64_t kPatience = 200;
  return good_looks_ == 0 && bad_looks_ > kPatience;
}

}  // namespace gapscope::outside
