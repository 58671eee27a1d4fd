// Locks, conditions, semaphores and futexes, with the thread that ended each wait.
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>

#include "probes/interpose/cupti_threads.h"
#include "probes/interpose/wakers.h"
#include "probes/runtimes/hooks.h"

namespace gapscope::interpose {
namespace {

constexpr int64_t kLongestSpin = 300 * rec::kMicrosecond;
constexpr int64_t kSlowRetake = 200 * rec::kMicrosecond;  // less is the time that waking takes anyway

[[gnu::always_inline]] inline Word waking(Next& next, Word address) {
  Wakers::wake(address);
  return next.call(address);
}

Word waiting_on(Word address, const char* name, auto&& wait) {
  if (!recording()) return wait();
  const int64_t start = rec::clock_now();
  Wakers::enter(address);
  const Word result = wait();
  const int64_t end = rec::clock_now();
  Call call{name, start, end, Nature::kWaits, Wakers::leave(address, start).tid};
  if (worth_a_record(call)) write_call(call);
  return result;
}

Word waiting(Next& next, const Words& words, const char* name) {
  return waiting_on(words.at[0], name, [&] { return next(words); });
}

// The last to arrive lets the others go.
Word waiting_at_barrier(Next& next, const Words& words) {
  Wakers::wake(words.at[0]);
  return waiting(next, words, "pthread_barrier_wait");
}

bool succeeded(Word result) { return static_cast<int>(result) == 0; }

[[gnu::noinline]] Word contending(Next& next, Word lock, const char* name) {
  return waiting_on(lock, name, [&] { return next.call(lock); });
}

bool is_robust(Word mutex) {
  constexpr int kRobust = 16;  // of glibc's kinds, which processes share and which therefore cannot change
  return (__atomic_load_n(&reinterpret_cast<pthread_mutex_t*>(mutex)->__data.__kind, __ATOMIC_RELAXED) & kRobust) != 0;
}

// Trying first spares an uncontended lock the clock. Not so a robust mutex: if it is past recovery, glibc's trylock
// fails but leaves it locked, and the next lock would hang.
[[gnu::always_inline]] inline Word locking_mutex(Next& next, Next& attempt, Word mutex) {
  const bool taken = !is_robust(mutex) && succeeded(attempt.call(mutex));
  return taken ? 0 : contending(next, mutex, "pthread_mutex_lock");
}

// For each buffer, CUPTI's worker holds two locks that every launch needs, for some 50 µs. If it and the launching
// thread sleep on those, their wake-ups make a gap of our own that is several times as long. So they spin instead.
std::atomic<Word> locks_of_our_threads[8] = {};
std::atomic<size_t> next_place = 0;
std::atomic<int64_t> spin_until = 0;

bool is_taken_by_our_threads(Word lock) {
  return std::ranges::any_of(locks_of_our_threads, [&](const auto& ours) { return ours == lock; });
}

[[gnu::always_inline]] inline Word locking_rwlock(Next& next, Next& attempt, Word lock, const char* name) {
  if (on_cupti_thread()) [[unlikely]] {
    if (!is_taken_by_our_threads(lock)) locks_of_our_threads[next_place++ % std::size(locks_of_our_threads)] = lock;
    spin_until = rec::clock_now() + kLongestSpin;
  }
  do {
    if (succeeded(attempt.call(lock))) return 0;
  } while (is_taken_by_our_threads(lock) && rec::clock_now() < spin_until);
  return contending(next, lock, name);
}

// A condition's clock is not ours to read, but the two clocks lie decades apart.
int64_t on_our_clock(const timespec& deadline, int64_t now) {
  const int64_t time = deadline.tv_sec * 1'000'000'000 + deadline.tv_nsec;
  return time > 2 * now ? time - rec::clock_now(CLOCK_REALTIME) + now : time;
}

// A condition wait ends with retaking its mutex, which may be the longer part and has a waker of its own.
// `deadline_index` is the deadline's place among the arguments; 0 if there is none.
Word waiting_for_condition(Next& next, const Words& words, const char* name, int deadline_index) {
  if (!recording()) return next(words);
  const Word condition = words.at[0];
  const Word mutex = words.at[1];
  Wakers::wake(mutex);
  const int64_t start = rec::clock_now();
  Wakers::enter(condition);
  Wakers::enter(mutex);
  const Word result = next(words);
  const int64_t end = rec::clock_now();
  Wake signal = Wakers::leave(condition, start);
  const Wake unlock = Wakers::leave(mutex, start);
  if (static_cast<int>(result) == ETIMEDOUT && deadline_index > 0) {
    signal = {0, std::max(start, on_our_clock(*words.pointer<timespec>(deadline_index), end))};
  }
  const bool gil = runtimes::is_gil(words.pointer<void>(0));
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

#define LOCKS(symbol, attempt) GAPSCOPE_WRAP(symbol, locking_rwlock(next, next_##attempt, words.at[0], #symbol))
#define BLOCKS(symbol) GAPSCOPE_WRAP(symbol, waiting(next, words, #symbol))
#define AWAITS(symbol, deadline) GAPSCOPE_WRAP(symbol, waiting_for_condition(next, words, #symbol, deadline))
#define WAKES(symbol) GAPSCOPE_WRAP(symbol, waking(next, words.at[0]))

GAPSCOPE_WRAP(pthread_mutex_lock, locking_mutex(next, next_pthread_mutex_trylock, words.at[0]))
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
  if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET) Wakers::wake(a);
  return call();
}

}  // namespace gapscope::interpose
