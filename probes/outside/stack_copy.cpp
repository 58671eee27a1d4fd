#include "probes/outside/stack_copy.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <thread>

#include "probes/channel/channel.h"
#include "probes/machine/kernel_files.h"
#include "probes/outside/proc.h"
#include "probes/python/memory.h"

namespace gapscope::outside {
namespace {

#ifdef __x86_64__
constexpr int kStackRegister = 7;
constexpr int kReturnRegister = 16;

StackCopy from_registers(const user_regs_struct& r) {
  StackCopy copy{.program_counter = r.rip, .stack_pointer = r.rsp};
  for (const uint64_t value : {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10, r.r11, r.r12,
                               r.r13, r.r14, r.r15, r.rip})
    copy.registers.emplace(copy.registers.size(), value);
  return copy;
}
#else
constexpr int kStackRegister = 31;
constexpr int kReturnRegister = 32;

StackCopy from_registers(const user_regs_struct& r) {
  StackCopy copy{.program_counter = r.pc, .stack_pointer = r.sp};
  for (const uint64_t value : r.regs) copy.registers.emplace(copy.registers.size(), value);
  copy.registers[kStackRegister] = r.sp;
  return copy;
}
#endif

// Page by page, since it is not known where the stack ends.
void copy_bytes(uint32_t pid, StackCopy& copy) {
  constexpr size_t kPage = 4096;
  constexpr size_t kMostPages = 24;
  copy.bytes.resize(kMostPages * kPage - copy.stack_pointer % kPage);
  std::vector<python::Piece> pieces;
  for (size_t done = 0; done < copy.bytes.size(); done += pieces.back().into.size())
    pieces.push_back({copy.stack_pointer + done, {&copy.bytes[done], kPage - (copy.stack_pointer + done) % kPage}});
  const size_t whole = python::memory_of_process(static_cast<pid_t>(pid))(pieces);
  if (whole < pieces.size()) copy.bytes.resize(pieces[whole].address - copy.stack_pointer);
}

// The stop is not reaped, so that a signal which it stands for is still delivered if we die.
std::optional<siginfo_t> wait_for_stop(pid_t tid) {
  constexpr int64_t kPatience = 20 * rec::kMillisecond;
  const int64_t give_up = rec::clock_now() + kPatience;
  for (siginfo_t stop{};
       waitid(P_PID, tid, &stop, WSTOPPED | WNOHANG | WNOWAIT | __WALL) == 0 && rec::clock_now() < give_up;) {
    if (stop.si_pid != 0) return stop;
    std::this_thread::yield();
  }
  return std::nullopt;
}

std::optional<StackCopy> trace_briefly(uint32_t pid, pid_t tid) {
  if (ptrace(PTRACE_SEIZE, tid, 0L, 0L) != 0 || ptrace(PTRACE_INTERRUPT, tid, 0L, 0L) != 0) return std::nullopt;
  const auto stop = wait_for_stop(tid);
  user_regs_struct registers{};
  iovec place{&registers, sizeof registers};
  if (!stop || ptrace(PTRACE_GETREGSET, tid, long{NT_PRSTATUS}, &place) != 0) return std::nullopt;
  StackCopy copy = from_registers(registers);
  copy_bytes(pid, copy);
  std::string state(1024, '\0');
  place = {state.data(), state.size()};
  ptrace(PTRACE_GETREGSET, tid, long{NT_PRFPREG}, &place);
  const bool for_signal = stop->si_status >> 8 == 0;
  ptrace(PTRACE_DETACH, tid, 0L, long{for_signal ? stop->si_status : 0});
  constexpr size_t kInnermostFrames = 512;  // bytes
  copy.state = std::hash<std::string>()(state.append(reinterpret_cast<const char*>(&registers), sizeof registers)
                                            .append(copy.bytes, 0, kInnermostFrames));
  return copy;
}

}  // namespace

StackCopy copy_sleeping(uint32_t pid, const SystemCall& call) {
  StackCopy copy{{{kStackRegister, call.stack_pointer}, {kReturnRegister, call.program_counter}},
                 call.program_counter,
                 call.stack_pointer};
  copy_bytes(pid, copy);
  return copy;
}

// A tracer cannot let go of a thread that has not stopped, as one in a slow disk call has not. But its end does that.
std::optional<StackCopy> copy_by_stopping(uint32_t pid, uint32_t tid) {
  // A call that is taken up again is another one to a seccomp filter, which may kill for it.
  const auto filters_in = [](const std::string& status) {
    return machine::value_of(status, "Seccomp") + machine::value_of(status, "Seccomp_filters");
  };
  static const std::string own_filters = filters_in("/proc/self/status");
  if (filters_in(task_file(pid, tid, "status")) != own_filters) return std::nullopt;
  std::optional<StackCopy> copy;
  std::thread([&] { copy = trace_briefly(pid, static_cast<pid_t>(tid)); }).join();
  return copy;
}

}  // namespace gapscope::outside
