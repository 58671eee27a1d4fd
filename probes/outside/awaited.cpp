#include "probes/outside/awaited.h"

#include <fmt/core.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>

#include <algorithm>

#include "probes/machine/kernel_files.h"
#include "probes/outside/proc.h"
#include "probes/python/memory.h"

namespace gapscope::outside {
namespace {

using Whom = rec::Awaits::Whom;

constexpr size_t kMostDescriptors = 256;

class Awaited {
 public:
  Awaited(const rec::Event& thread, const SystemCall& call, const ProcessTree& job, Peers& peers)
      : thread_(thread),
        call_(call),
        job_(job),
        peers_(peers),
        read_(python::memory_of_process(static_cast<pid_t>(thread.pid))) {}

  std::vector<rec::Awaits> find() && {
    using Kind = SystemCall::Kind;
    if (call_.name == "flock" || call_.name == "lockf") {
      at_file_lock();
    } else if (call_.kind == Kind::kOnDescriptor) {
      at_descriptor(call_.arguments[0],
                    call_.name.find("write") != std::string_view::npos || call_.name.starts_with("send"));
    } else if (call_.kind == Kind::kFutex) {
      at_futex();
    } else if (call_.kind == Kind::kPoll) {
      at_poll();
    } else if (call_.kind == Kind::kChildWait) {
      for_children();
    }
    for (const auto& [pid, parent] : job_.members()) {
      if (const TaskStatus child = parent == thread_.pid ? status_of(pid, pid) : TaskStatus{};
          child.state == 'Z' && threads_of(pid).size() == 1)
        found_.push_back({thread_, Whom::kDeadChild, pid, pid, child.exit_status});
    }
    return std::move(found_);
  }

 private:
  void add(Whom whom, uint32_t pid = 0, uint32_t tid = 0) {
    const auto is_same = [&](const rec::Awaits& one) { return one.whom == whom && one.other_pid == pid; };
    if (std::ranges::none_of(found_, is_same)) found_.push_back({thread_, whom, pid, tid});
  }

  void at_descriptor(uint64_t descriptor, bool writing) {
    const std::string stream = descriptor_path(thread_.pid, static_cast<int>(descriptor));
    const bool terminal = stream.starts_with("/dev/pts/") || stream.starts_with("/dev/tty");
    if (!terminal && !stream.starts_with("pipe:") && !stream.starts_with("socket:")) return;
    const std::set<uint32_t> others = terminal ? std::set<uint32_t>() : peers_.of(thread_.pid, stream, writing);
    const bool input_from_outside = descriptor == 0 && others.empty();
    if (!writing && (terminal || input_from_outside || peers_.is_listening(thread_.pid, stream))) add(Whom::kCaller);
    for (const uint32_t pid : others) add(writing ? Whom::kReader : Whom::kWriter, pid);
  }

  void at_poll() {
    const auto& arguments = call_.arguments;
    if (call_.name == "epoll_wait") {
      const auto lines = machine::lines_of(fmt::format("/proc/{}/fdinfo/{}", thread_.pid, arguments[0]));
      for (size_t i = 0; i < std::min(lines.size(), kMostDescriptors); ++i) {
        if (lines[i].starts_with("tfd:")) at_descriptor(machine::number_after(lines[i], "tfd:"), false);
      }
    } else if (call_.name == "select") {
      const std::string bits =
          python::read_bytes(read_, arguments[1], (std::min<uint64_t>(arguments[0], FD_SETSIZE) + 7) / 8).value_or("");
      for (size_t i = 0; i < bits.size() * 8; ++i) {
        if ((bits[i / 8] >> (i % 8) & 1) != 0) at_descriptor(i, false);
      }
    } else {
      for (size_t i = 0; i < std::min(arguments[1], kMostDescriptors); ++i) {
        if (const auto one = python::read_value<pollfd>(read_, arguments[0] + i * sizeof(pollfd)))
          at_descriptor(one->fd, (one->events & POLLIN) == 0);
      }
    }
  }

  // A waiter's line in /proc/locks follows that of the lock's holder.
  void at_file_lock() {
    constexpr size_t kHolderWord = 4;
    struct stat file {};
    if (stat(fmt::format("/proc/{}/fd/{}", thread_.pid, call_.arguments[0]).c_str(), &file) != 0) return;
    uint32_t holder = 0;
    for (const std::string& line : machine::lines_of("/proc/locks")) {
      if (line.find("->") == std::string::npos) {
        holder = machine::number_at(line, kHolderWord);
      } else if (line.find(fmt::format(":{} ", file.st_ino)) != std::string::npos) {
        return job_.members().contains(holder) ? add(Whom::kHolder, holder) : add(Whom::kNoHolder);
      }
    }
  }

  void for_children() {
    const auto wanted = static_cast<int32_t>(call_.arguments[call_.name == "waitid" ? 1 : 0]);
    for (const auto& [pid, parent] : job_.members()) {
      if (parent == thread_.pid && (wanted <= 0 || innermost_id(pid, pid) == static_cast<uint32_t>(wanted)))
        add(Whom::kEnd, pid);
    }
  }

  // `id` is as the process sees it.
  bool add_thread(Whom whom, uint32_t pid, uint32_t id) {
    const bool in_container = innermost_id(pid, pid) != pid;
    const std::vector<uint32_t> tids = threads_of(pid);
    const auto tid =
        std::ranges::find_if(tids, [&](uint32_t one) { return (in_container ? innermost_id(pid, one) : one) == id; });
    if (tid != tids.end()) add(whom, pid, *tid);
    return tid != tids.end();
  }

  void add_owner(uint32_t id, bool shared) {
    if (add_thread(Whom::kHolder, thread_.pid, id)) return;
    for (const auto& [pid, parent] : job_.members()) {
      if (shared && add_thread(Whom::kHolder, pid, id)) return;
    }
    add(!shared && status_of(thread_.pid, thread_.pid).only_forked ? Whom::kForkedHolder : Whom::kNoHolder);
  }

  // glibc notes the owner beside the word that is waited on. Any other futex is told apart by what stands there.
  void at_futex() {
    constexpr uint32_t kContended = 2;
    constexpr uint32_t kLargestId = 1 << 22;
    constexpr uint32_t kWriteLocked = 3;
    const uint64_t address = call_.arguments[0];
    const auto expected = static_cast<uint32_t>(call_.arguments[2]);
    const uint64_t operation = call_.arguments[1] & FUTEX_CMD_MASK;
    const bool shared = (call_.arguments[1] & FUTEX_PRIVATE_FLAG) == 0;
    const auto mutex = python::read_value<pthread_mutex_t>(read_, address).value_or(pthread_mutex_t{}).__data;
    const auto word = static_cast<uint32_t>(mutex.__lock);
    const auto owner = static_cast<uint32_t>(mutex.__owner);
    const bool is_mutex = owner > 0 && owner < kLargestId && mutex.__nusers > 0 && mutex.__nusers < kLargestId &&
                          mutex.__kind >= 0 && mutex.__kind < 1024;
    if (is_mutex && (word == kContended || (word & FUTEX_TID_MASK) == owner)) return add_owner(owner, shared);
    if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) return;
    // A thread's end is waited for on its own id.
    if (shared && expected > kWriteLocked && add_thread(Whom::kEnd, thread_.pid, expected)) return;
    for (const size_t place :
         {offsetof(pthread_rwlock_t, __data.__wrphase_futex), offsetof(pthread_rwlock_t, __data.__writers_futex)}) {
      const auto lock =
          python::read_value<pthread_rwlock_t>(read_, address - place).value_or(pthread_rwlock_t{}).__data;
      if ((address - place) % alignof(pthread_rwlock_t) == 0 && (lock.__readers & kWriteLocked) == kWriteLocked &&
          lock.__pad3 == 0 && lock.__pad4 == 0 && lock.__cur_writer > 0)
        add_thread(Whom::kHolder, thread_.pid, lock.__cur_writer);
    }
  }

  const rec::Event& thread_;
  const SystemCall& call_;
  const ProcessTree& job_;
  Peers& peers_;
  python::ReadMemory read_;
  std::vector<rec::Awaits> found_;
};

}  // namespace

std::vector<rec::Awaits> awaited_by(const rec::Event& thread, const SystemCall& call, const ProcessTree& job,
                                    Peers& peers) {
  return Awaited(thread, call, job, peers).find();
}

}  // namespace gapscope::outside
