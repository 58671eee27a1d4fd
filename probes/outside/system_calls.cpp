#include "probes/outside/system_calls.h"

#include <sys/syscall.h>

#include <algorithm>
#include <charconv>

#include "probes/machine/kernel_files.h"
#include "probes/outside/proc.h"
#include "probes/python/memory.h"

namespace gapscope::outside {
namespace {

using Kind = SystemCall::Kind;

struct Known {
  int64_t number;
  std::string_view name;
  Kind kind = Kind::kOther;
};

// Those that can block for long. The last four have one number on every machine, and older headers lack them.
constexpr Known kCalls[] = {
    {SYS_read, "read", Kind::kOnDescriptor},
    {SYS_readv, "readv", Kind::kOnDescriptor},
    {SYS_pread64, "pread", Kind::kOnDescriptor},
    {SYS_preadv, "preadv", Kind::kOnDescriptor},
    {SYS_preadv2, "preadv2", Kind::kOnDescriptor},
    {SYS_write, "write", Kind::kOnDescriptor},
    {SYS_writev, "writev", Kind::kOnDescriptor},
    {SYS_pwrite64, "pwrite", Kind::kOnDescriptor},
    {SYS_pwritev, "pwritev", Kind::kOnDescriptor},
    {SYS_pwritev2, "pwritev2", Kind::kOnDescriptor},
    {SYS_sendfile, "sendfile", Kind::kOnDescriptor},
    {SYS_splice, "splice", Kind::kOnDescriptor},
    {SYS_copy_file_range, "copy_file_range", Kind::kOnDescriptor},
    {SYS_fsync, "fsync", Kind::kOnDescriptor},
    {SYS_fdatasync, "fdatasync", Kind::kOnDescriptor},
    {SYS_syncfs, "syncfs", Kind::kOnDescriptor},
    {SYS_sync_file_range, "sync_file_range", Kind::kOnDescriptor},
    {SYS_fallocate, "fallocate", Kind::kOnDescriptor},
    {SYS_ftruncate, "ftruncate", Kind::kOnDescriptor},
    {SYS_fadvise64, "posix_fadvise", Kind::kOnDescriptor},
    {SYS_readahead, "readahead", Kind::kOnDescriptor},
    {SYS_getdents64, "readdir", Kind::kOnDescriptor},
    {SYS_fstat, "fstat", Kind::kOnDescriptor},
    {SYS_fstatfs, "fstatfs", Kind::kOnDescriptor},
    {SYS_lseek, "lseek", Kind::kOnDescriptor},
    {SYS_flock, "flock", Kind::kOnDescriptor},
    {SYS_fcntl, "lockf", Kind::kOnDescriptor},
    {SYS_ioctl, "ioctl", Kind::kOnDescriptor},
    {SYS_recvfrom, "recv", Kind::kOnDescriptor},
    {SYS_recvmsg, "recvmsg", Kind::kOnDescriptor},
    {SYS_recvmmsg, "recvmmsg", Kind::kOnDescriptor},
    {SYS_sendto, "send", Kind::kOnDescriptor},
    {SYS_sendmsg, "sendmsg", Kind::kOnDescriptor},
    {SYS_sendmmsg, "sendmmsg", Kind::kOnDescriptor},
    {SYS_accept, "accept", Kind::kOnDescriptor},
    {SYS_accept4, "accept", Kind::kOnDescriptor},
    {SYS_connect, "connect", Kind::kOnDescriptor},
    {SYS_openat, "open", Kind::kAtPath},
    {SYS_close, "close"},
    {SYS_newfstatat, "stat", Kind::kAtPath},
    {SYS_statx, "statx", Kind::kAtPath},
    {SYS_statfs, "statfs", Kind::kOnPath},
    {SYS_faccessat, "access", Kind::kAtPath},
    {SYS_readlinkat, "readlink", Kind::kAtPath},
    {SYS_mkdirat, "mkdir", Kind::kAtPath},
    {SYS_unlinkat, "unlink", Kind::kAtPath},
    {SYS_renameat2, "rename", Kind::kAtPath},
    {SYS_sync, "sync"},
    {SYS_msync, "msync"},
    {SYS_io_submit, "io_submit"},
    {SYS_io_getevents, "io_getevents"},
    {SYS_io_pgetevents, "io_getevents"},
    {SYS_mmap, "mmap"},
    {SYS_munmap, "munmap"},
    {SYS_mremap, "mremap"},
    {SYS_mprotect, "mprotect"},
    {SYS_madvise, "madvise"},
    {SYS_brk, "brk"},
    {SYS_mlock, "mlock"},
    {SYS_clone, "fork"},
    {SYS_msgrcv, "msgrcv"},
    {SYS_msgsnd, "msgsnd"},
    {SYS_mq_timedreceive, "mq_receive"},
    {SYS_mq_timedsend, "mq_send"},
    {SYS_semop, "semop"},
    {SYS_semtimedop, "semtimedop"},
    {SYS_rt_sigsuspend, "sigsuspend"},
    {SYS_rt_sigtimedwait, "sigtimedwait"},
    {SYS_futex, "futex", Kind::kFutex},
    {SYS_ppoll, "poll", Kind::kPoll},
    {SYS_pselect6, "select", Kind::kPoll},
    {SYS_epoll_pwait, "epoll_wait", Kind::kPoll},
    {SYS_nanosleep, "nanosleep", Kind::kSleep},
    {SYS_clock_nanosleep, "clock_nanosleep", Kind::kSleep},
    {SYS_wait4, "waitpid", Kind::kChildWait},
    {SYS_waitid, "waitid", Kind::kChildWait},
#ifdef __x86_64__
    {SYS_open, "open", Kind::kOnPath},
    {SYS_stat, "stat", Kind::kOnPath},
    {SYS_lstat, "lstat", Kind::kOnPath},
    {SYS_access, "access", Kind::kOnPath},
    {SYS_readlink, "readlink", Kind::kOnPath},
    {SYS_mkdir, "mkdir", Kind::kOnPath},
    {SYS_unlink, "unlink", Kind::kOnPath},
    {SYS_rename, "rename", Kind::kOnPath},
    {SYS_rmdir, "rmdir", Kind::kOnPath},
    {SYS_vfork, "vfork"},
    {SYS_pause, "pause"},
    {SYS_poll, "poll", Kind::kPoll},
    {SYS_select, "select", Kind::kPoll},
    {SYS_epoll_wait, "epoll_wait", Kind::kPoll},
#endif
    {426, "io_uring_enter"},
    {435, "fork"},
    {437, "open"},
    {441, "epoll_wait", Kind::kPoll},
};

// The number is decimal, and the rest is hexadecimal.
template <typename Number>
bool take_number(std::string_view& text, Number& number) {
  const bool hexadecimal = text.starts_with(" 0x");
  const auto [rest, error] =
      std::from_chars(text.begin() + (hexadecimal ? 3 : 0), text.end(), number, hexadecimal ? 16 : 10);
  text = {rest, text.end()};
  return error == std::errc();
}

// By the function of the kernel's in which the thread sleeps.
std::string_view guessed_name(uint32_t pid, uint32_t tid) {
  constexpr std::pair<std::string_view, std::string_view> kChannels[] = {
      {"futex", "futex"},   {"pipe_read", "read"},   {"pipe_write", "write"},    {"ep_poll", "epoll_wait"},
      {"poll", "poll"},     {"select", "select"},    {"nanosleep", "nanosleep"}, {"do_wait", "waitpid"},
      {"accept", "accept"}, {"stream_read", "recv"}, {"data_wait", "recv"},      {"wait_woken", "recv"},
      {"locks_", "flock"}};
  const std::string channel = machine::first_line(task_file(pid, tid, "wchan"));
  const auto* known =
      std::ranges::find_if(kChannels, [&](const auto& one) { return channel.find(one.first) != std::string::npos; });
  return known != std::end(kChannels) ? known->second : "a system call";
}

}  // namespace

std::optional<SystemCall> system_call_of(uint32_t pid, uint32_t tid, std::string_view text) {
  SystemCall call;
  if (text.empty()) {
    const char state = status_of(pid, tid).state;
    return state == 'S' || state == 'D' ? std::optional(SystemCall{.name = guessed_name(pid, tid)}) : std::nullopt;
  }
  if (!take_number(text, call.number)) return std::nullopt;
  if (call.number >= 0) {
    for (uint64_t& argument : call.arguments) take_number(text, argument);
  }
  take_number(text, call.stack_pointer);
  take_number(text, call.program_counter);
  // A call that was taken up again after a stop has lost its number, but not its arguments.
  const auto* known = call.number == SYS_restart_syscall
                          ? std::ranges::find(kCalls, guessed_name(pid, tid), &Known::name)
                          : std::ranges::find(kCalls, call.number, &Known::number);
  call.name = known != std::end(kCalls) ? known->name : call.number < 0 ? "page fault" : "a system call";
  call.kind = known != std::end(kCalls) ? known->kind : Kind::kOther;
  // A wait for no descriptor at all is how some programs sleep.
  if ((call.name == "select" && call.arguments[0] == 0) || (call.name == "poll" && call.arguments[1] == 0)) {
    call.name = "sleep";
    call.kind = Kind::kSleep;
  }
  return call;
}

// Not epoll_wait or a call on a socket, which may fail with EINTR, nor a write, which may return having done a part.
bool SystemCall::restarts() const {
  return kind == Kind::kFutex || kind == Kind::kSleep || kind == Kind::kChildWait ||
         (kind == Kind::kPoll && name != "epoll_wait") || name == "flock" || name == "pause";
}

std::string subject_of(uint32_t pid, const SystemCall& call) {
  constexpr size_t kLongestPath = 256;
  if (call.kind == Kind::kOnDescriptor) return descriptor_path(pid, static_cast<int>(call.arguments[0]));
  if (call.kind != Kind::kOnPath && call.kind != Kind::kAtPath) return "";
  return python::read_text(python::memory_of_process(static_cast<pid_t>(pid)),
                           call.arguments[call.kind == Kind::kAtPath ? 1 : 0], kLongestPath);
}

}  // namespace gapscope::outside
