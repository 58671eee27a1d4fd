// Locks, conditions, semaphores and futexes, with the thread that ended each wait.
#include <linux/futex.h>
#include <sys/syscall.h>

#include <cerrno>

#include "probes/gc/hooks.h"
#include "probes/interpose/wakers.h"

namespace gapscope::interpose {
namespace {

constexpr int64_t kSlowRetake = 200 * rec::kMicrosecond;  // less is the time that waking takes anyway

Word waking(Next& next, const Words& words) {
  WakeSlot::of(words.at[0]).wake(words.at[0]);
  return next(words);
}

Word waiting_on(Word address, const char* name, auto&& wait) {
  if (!recording()) return wait();
  WakeSlot& slot = WakeSlot::of(address);
  const int64_t start = rec::clock_now();
  slot.enter();
  const Word result = wait();
  const int64_t end = rec::clock_now();
  Call call{name, start, end, Nature::kWaits, slot.leave(address, start).tid};
  if (worth_a_record(call)) write_call(call);
  return result;
}

Word waiting(Next& next, const Words& words, const char* name) {
  return waiting_on(words.at[0], name, [&] { return next(words); });
}

// The last to arrive lets the others go.
Word waiting_at_barrier(Next& next, const Words& words) {
  WakeSlot::of(words.at[0]).wake(words.at[0]);
  return waiting(next, words, "pthread_barrier_wait");
}

Word locking(Next& next, Next& attempt, const Words& words, const char* name) {
  if (!recording()) return next(words);
  const Word result = attempt(words);
  const auto error = static_cast<int>(result);
  return error == 0 || error == EOWNERDEAD ? result : waiting(next, words, name);
}

// A condition's clock is not ours to read, but the two clocks lie decades apart.
int64_t on_our_clock(const timespec& deadline, int64_t now) {
  const int64_t time = deadline.tv_sec * 1'000'000'000 + deadline.tv_nsec;
  return time > 2 * now ? time - rec::clock_now(CLOCK_REALTIME) + now : time;
}

// A condition wait ends with retaking its mutex, which may be the longer part and has a waker of its own.
Word waiting_for_condition(Next& next, const Words& words, const char* name, int deadline_index) {
  if (!recording()) return next(words);
  const Word condition = words.at[0];
  const Word mutex = words.at[1];
  WakeSlot& signals = WakeSlot::of(condition);
  WakeSlot& unlocks = WakeSlot::of(mutex);
  unlocks.wake(mutex);
  const int64_t start = rec::clock_now();
  signals.enter();
  unlocks.enter();
  const Word result = next(words);
  const int64_t end = rec::clock_now();
  Wake signal = signals.leave(condition, start);
  const Wake unlock = unlocks.leave(mutex, start);
  if (static_cast<int>(result) == ETIMEDOUT && deadline_index > 0) {
    signal = {0, std::max(start, on_our_clock(*words.pointer<timespec>(deadline_index), end))};
  }
  const bool gil = gc::is_gil(words.pointer<void>(0));
  const bool retook = !gil && signal.time != 0 && unlock.time - signal.time > kSlowRetake;
  Call call{name, start, retook ? signal.time : end, gil ? Nature::kWaitsForGil : Nature::kWaits, signal.tid};
  if (worth_a_record(call)) write_call(call);
  if (retook) write_call({"pthread_mutex_lock", signal.time, end, Nature::kWaits, unlock.tid});
  return result;
}

}  // namespace

GAPSCOPE_NEXT(pthread_mutex_trylock)
GAPSCOPE_NEXT(pthread_rwlock_tryrdlock)
GAPSCOPE_NEXT(pthread_rwlock_trywrlock)

#define LOCKS(symbol, attempt) GAPSCOPE_WRAP(symbol, locking(next, next_##attempt, words, #symbol))
#define BLOCKS(symbol) GAPSCOPE_WRAP(symbol, waiting(next, words, #symbol))
#define AWAITS(symbol, deadline) GAPSCOPE_WRAP(symbol, waiting_for_condition(next, words, #symbol, deadline))
#define WAKES(symbol) GAPSCOPE_WRAP(symbol, waking(next, words))

LOCKS(pthread_mutex_lock, pthread_mutex_trylock)
BLOCKS(pthread_mutex_timedlock)
BLOCKS(pthread_mutex_clocklock)
WAKES(pthread_mutex_unlock)

LOCKS(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock)
LOCKS(pthread_rwlock_wrlock, pthread_rwlock_trywrlock)
BLOCKS(pthread_rwlock_timedrdlock)
BLOCKS(pthread_rwlock_timedwrlock)
BLOCKS(pthread_rwlock_clockrdlock)
BLOCKS(pthread_rwlock_clockwrlock)
WAKES(pthread_rwlock_unlock)

AWAITS(pthread_cond_wait, 0)
AWAITS(pthread_cond_timedwait, 2)
AWAITS(pthread_cond_clockwait, 3)
WAKES(pthread_cond_signal)
WAKES(pthread_cond_broadcast)

BLOCKS(sem_wait)
BLOCKS(sem_timedwait)
BLOCKS(sem_clockwait)
WAKES(sem_post)

GAPSCOPE_WRAP(pthread_barrier_wait, waiting_at_barrier(next, words))
BLOCKS(pthread_join)  // woken by the journal, as the thread ends

// The one function with seven arguments. C++20's atomic waits, Rust's locks and many others reach futexes through it.
GAPSCOPE_NEXT(syscall)
[[gnu::visibility("default")]] Word wrap_syscall(Word, Word, Word, Word, Word, Word, Word) __asm__("syscall");
Word wrap_syscall(Word number, Word a, Word b, Word c, Word d, Word e, Word f) {
  const auto call = [&] { return next_syscall.call(number, a, b, c, d, e, f); };
  const int operation = number == SYS_futex ? static_cast<int>(b) & FUTEX_CMD_MASK : -1;
  if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) return waiting_on(a, "futex", call);
  if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET) WakeSlot::of(a).wake(a);
  return call();
}

}  // namespace gapscope::interpose
