#include "probes/interpose/desk.h"

#include <cerrno>
#include <new>

#include "probes/interpose/journal.h"

// Calls `function(argument)` with `top` as the stack. The unwind table leads back to the caller's.
extern "C" void gapscope_call_on_stack(void* argument, void (*function)(void*), void* top);
__asm__(R"(
  .pushsection .text
  .type gapscope_call_on_stack, %function
gapscope_call_on_stack:
  .cfi_startproc
)"
#ifdef __x86_64__
        R"(
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
)"
#else
        R"(
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
)"
#endif
        R"(
  ret
  .cfi_endproc
  .size gapscope_call_on_stack, . - gapscope_call_on_stack
  .popsection
)");

// ThreadSanitizer sees what libc writes to a desk, but not that threads take turns at it.
[[gnu::weak]] void begin_ignoring_races(const char* file, int line) __asm__("AnnotateIgnoreWritesBegin");
[[gnu::weak]] void end_ignoring_races(const char* file, int line) __asm__("AnnotateIgnoreWritesEnd");

namespace gapscope::interpose {
namespace {

constexpr size_t kDesks = 128;

// A pen's first value is not zero, so an array of desks would take room in the library's file.
alignas(Desk) char room_for_desks[kDesks][sizeof(Desk)];
enum class Seat : uint8_t { kUnbuilt, kFree, kTaken };
constinit std::atomic<Seat> seats[kDesks] = {};

void do_job(void* place) {
  Desk& desk = *static_cast<Desk*>(place);
  desk.job(desk, desk.subject);
}

}  // namespace

void at_a_desk(void (*job)(Desk&, const void*), const void* subject) {
  for (size_t i = 0; i < kDesks; ++i) {
    const Seat was = seats[i].exchange(Seat::kTaken, std::memory_order_acquire);
    if (was == Seat::kTaken) continue;
    const int saved = errno;
    if (begin_ignoring_races != nullptr) begin_ignoring_races("", 0);
    Desk& desk = was == Seat::kUnbuilt ? *new (room_for_desks[i]) Desk : *reinterpret_cast<Desk*>(room_for_desks[i]);
    desk.job = job;
    desk.subject = subject;
    sigfillset(&desk.all_signals);
    pthread_sigmask(SIG_SETMASK, &desk.all_signals, &desk.own_signals);
    gapscope_call_on_stack(&desk, do_job, std::end(desk.stack));
    // A handler that runs now may never return, so the desk is given up first.
    const sigset_t own_signals = desk.own_signals;
    if (end_ignoring_races != nullptr) end_ignoring_races("", 0);
    seats[i].store(Seat::kFree, std::memory_order_release);
    pthread_sigmask(SIG_SETMASK, &own_signals, nullptr);
    errno = saved;
    return;
  }
  ++channel->lost;
}

void clear_desks() {
  for (auto& seat : seats) seat = Seat::kUnbuilt;
}

}  // namespace gapscope::interpose
