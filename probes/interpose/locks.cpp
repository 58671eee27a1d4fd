// Locks, conditions, semaphores and futexes, with the thread that ended each wait.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>

#include "probes/interpose/cupti_threads.h"
#include "probes/interpose/sandboxes.h"
#include "probes/interpose/shared_objects.h"
#include "probes/interpose/shortcuts.h"
#include "probes/interpose/wakers.h"
#include "probes/runtimes/hooks.h"

namespace gapscope::interpose {
namespace {

constexpr int64_t kLongestSpin = 300 * rec::kMicrosecond;
constexpr int64_t kSlowRetake = 200 * rec::kMicrosecond;  // less is the time that waking takes anyway

// Whether an object is marked as shared between processes, by glibc's layout of each.
using IsShared = bool (*)(Word address);
constexpr int kSharedFlag = 128;
bool never_shared(Word /*address*/) { return false; }
bool is_shared_mutex(Word mutex) {
  return (__atomic_load_n(&reinterpret_cast<pthread_mutex_t*>(mutex)->__data.__kind, __ATOMIC_RELAXED) & kSharedFlag) !=
         0;
}
bool is_shared_condition(Word condition) {
  return (__atomic_load_n(&reinterpret_cast<pthread_cond_t*>(condition)->__data.__wrefs, __ATOMIC_RELAXED) & 1) != 0;
}
bool is_shared_semaphore(Word semaphore) { return reinterpret_cast<const int*>(semaphore)[2] == kSharedFlag; }

[[gnu::noinline]] void note_shared_wake(Word address) {
  if (recording()) note_act(key_of_memory(address), rec::clock_now());
}

[[gnu::always_inline]] inline Word waking(Next& next, Word address, IsShared is_shared) {
  Wakers::wake(address);
  if (is_shared(address)) [[unlikely]]
    note_shared_wake(address);
  return next.call(address);
}

// Most return their error, and the others -1.
int error_in(Word result) { return static_cast<int>(result) == -1 ? errno : static_cast<int>(result); }

// A semaphore is a lock if the thread that posts it is the one that took it last.
void credit_other_process(Call& call, Word address) {
  const uint64_t key = key_of_memory(address);
  credit(call, key, call.start);
  if (call.waker != 0 && call.waker == channel->wakes.last(holder_key(key)).tid) call.ending = Ending::kUnlocked;
}

void note_taken(Word address) { note_act(holder_key(key_of_memory(address)), 0); }

// `shared` is asked before the wait, since the object may be gone after it.
Word waiting_on(Word address, const char* name, bool shared, auto&& wait) {
  if (!recording()) return wait();
  const int64_t start = rec::clock_now();
  Wakers::enter(address);
  const Word result = wait();
  const int64_t end = rec::clock_now();
  Call call{name, start, end, Nature::kWaits, Wakers::leave(address, start).tid};
  const int error = error_in(result);
  if (error == ETIMEDOUT || error == EINTR) {
    call = {name, start, end, Nature::kWaits, 0, 0, Ending::kTimedOut};
  } else if (shared) {
    if (call.waker == 0) credit_other_process(call, address);
    note_taken(address);
  }
  call.object = address;
  if (worth_a_record(call)) write_call(call);
  return result;
}

Word waiting(Next& next, const Words& words, const char* name, IsShared is_shared = never_shared) {
  return waiting_on(words.at[0], name, is_shared(words.at[0]), [&] { return next(words); });
}

Word trying_semaphore(Next& next, Word semaphore) {
  const bool shared = is_shared_semaphore(semaphore);
  const Word result = next.call(semaphore);
  if (shared && static_cast<int>(result) == 0 && recording()) note_taken(semaphore);
  return result;
}

Word opening_semaphore(Next& next, const Words& words) {
  const Word result = next(words);
  if (reinterpret_cast<sem_t*>(result) != SEM_FAILED) note_named_semaphore(result, words.pointer<const char>(0));
  return result;
}

// The last to arrive lets the others go.
Word waiting_at_barrier(Next& next, const Words& words) {
  Wakers::wake(words.at[0]);
  return waiting(next, words, "pthread_barrier_wait");
}

bool succeeded(Word result) { return static_cast<int>(result) == 0; }

[[gnu::noinline]] Word contending(Next& next, Word lock, const char* name, bool shared = false) {
  return waiting_on(lock, name, shared, [&] { return next.call(lock); });
}

bool is_robust(Word mutex) {
  constexpr int kRobust = 16;  // of glibc's kinds, which processes share and which therefore cannot change
  return (__atomic_load_n(&reinterpret_cast<pthread_mutex_t*>(mutex)->__data.__kind, __ATOMIC_RELAXED) & kRobust) != 0;
}

// Trying first spares an uncontended lock the clock. Not so a robust mutex: if it is past recovery, glibc's trylock
// fails but leaves it locked, and the next lock would hang.
[[gnu::always_inline]] inline Word locking_mutex(Next& next, Next& attempt, Word mutex) {
  const bool taken = !is_robust(mutex) && succeeded(attempt.call(mutex));
  return taken ? 0 : contending(next, mutex, "pthread_mutex_lock", is_shared_mutex(mutex));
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
  const bool shared = is_shared_condition(condition);
  Wakers::wake(mutex);
  if (shared) note_shared_wake(mutex);
  const int64_t start = rec::clock_now();
  Wakers::enter(condition);
  Wakers::enter(mutex);
  const Word result = next(words);
  const int64_t end = rec::clock_now();
  Wake signal = Wakers::leave(condition, start);
  const Wake unlock = Wakers::leave(mutex, start);
  const bool timed_out = static_cast<int>(result) == ETIMEDOUT && deadline_index > 0;
  if (timed_out) {
    signal = {0, std::max(start, on_our_clock(*words.pointer<timespec>(deadline_index), end))};
  }
  const bool gil = runtimes::is_gil(words.pointer<void>(0));
  const bool retook = !gil && signal.time != 0 && unlock.time - signal.time > kSlowRetake;
  Call call{name, start, retook ? signal.time : end, gil ? Nature::kWaitsForGil : Nature::kWaits, signal.tid};
  if (shared && !timed_out && call.waker == 0) credit(call, key_of_memory(condition), start);
  if (timed_out) call.ending = Ending::kTimedOut;
  call.object = condition;
  if (worth_a_record(call)) write_call(call);
  if (retook) write_call({"pthread_mutex_lock", signal.time, end, Nature::kWaits, unlock.tid});
  return result;
}

}  // namespace

GAPSCOPE_NEXT(pthread_mutex_trylock)
GAPSCOPE_NEXT(pthread_rwlock_tryrdlock)
GAPSCOPE_NEXT(pthread_rwlock_trywrlock)

// These are called so often that, while nothing records, the wrapper is only a test and a jump. The expression may use
// `next` and `object`.
#define WRAP_FREQUENT(symbol, ...)                                                      \
  GAPSCOPE_NEXT(symbol)                                                                 \
  [[gnu::noinline]] static Word recording_##symbol(Word object) {                       \
    Next& next = next_##symbol;                                                         \
    return __VA_ARGS__;                                                                 \
  }                                                                                     \
  [[gnu::visibility("default"), gnu::hot]] Word wrap_##symbol(Word) __asm__(#symbol);   \
  Word wrap_##symbol(Word object) {                                                     \
    auto* const next = next_##symbol.if_resolved();                                     \
    return next != nullptr && !recording() ? next(object) : recording_##symbol(object); \
  }

#define LOCKS(symbol, attempt) WRAP_FREQUENT(symbol, locking_rwlock(next, next_##attempt, object, #symbol))
#define BLOCKS(symbol, ...) GAPSCOPE_WRAP(symbol, waiting(next, words, #symbol __VA_OPT__(, ) __VA_ARGS__))
#define AWAITS(symbol, deadline) GAPSCOPE_WRAP(symbol, waiting_for_condition(next, words, #symbol, deadline))
#define WAKES(symbol, is_shared) WRAP_FREQUENT(symbol, waking(next, object, is_shared))

WRAP_FREQUENT(pthread_mutex_lock, locking_mutex(next, next_pthread_mutex_trylock, object))
BLOCKS(pthread_mutex_timedlock, is_shared_mutex)
BLOCKS(pthread_mutex_clocklock, is_shared_mutex)
WAKES(pthread_mutex_unlock, is_shared_mutex)

LOCKS(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock)
LOCKS(pthread_rwlock_wrlock, pthread_rwlock_trywrlock)
BLOCKS(pthread_rwlock_timedrdlock)
BLOCKS(pthread_rwlock_timedwrlock)
BLOCKS(pthread_rwlock_clockrdlock)
BLOCKS(pthread_rwlock_clockwrlock)
WAKES(pthread_rwlock_unlock, never_shared)

// An alias is ours for certain, whereas the name may stand for another interposer's function.
#define SHORTCUT(symbol)                                                   \
  [[gnu::alias(#symbol), gnu::hot]] static Word own_##symbol(Word object); \
  constexpr Shortcut shortcut_##symbol{own_##symbol, next_##symbol};

SHORTCUT(pthread_mutex_lock)
SHORTCUT(pthread_mutex_unlock)
SHORTCUT(pthread_rwlock_rdlock)
SHORTCUT(pthread_rwlock_wrlock)
SHORTCUT(pthread_rwlock_unlock)

// A forked child keeps the shortcuts for good. So there are none for the wakers of conditions and semaphores, through
// which a loader's workers are followed.
[[gnu::constructor]] static void offer_shortcuts() {
  gapscope_cupti_use.bypass_locks = [](bool taken) {
    take_shortcuts({{shortcut_pthread_mutex_lock, shortcut_pthread_mutex_unlock, shortcut_pthread_rwlock_rdlock,
                     shortcut_pthread_rwlock_wrlock, shortcut_pthread_rwlock_unlock}},
                   taken);
  };
}

AWAITS(pthread_cond_wait, 0)
AWAITS(pthread_cond_timedwait, 2)
AWAITS(pthread_cond_clockwait, 3)
WAKES(pthread_cond_signal, is_shared_condition)
WAKES(pthread_cond_broadcast, is_shared_condition)

BLOCKS(sem_wait, is_shared_semaphore)
BLOCKS(sem_timedwait, is_shared_semaphore)
BLOCKS(sem_clockwait, is_shared_semaphore)
GAPSCOPE_WRAP(sem_trywait, trying_semaphore(next, words.at[0]))
GAPSCOPE_WRAP(sem_open, opening_semaphore(next, words))
WAKES(sem_post, is_shared_semaphore)

GAPSCOPE_WRAP(pthread_barrier_wait, waiting_at_barrier(next, words))
BLOCKS(pthread_join)  // woken by the journal, as the thread ends

GAPSCOPE_PTHREAD_SINCE(pthread_mutex_clocklock, 2.30)
GAPSCOPE_PTHREAD_SINCE(pthread_rwlock_clockrdlock, 2.30)
GAPSCOPE_PTHREAD_SINCE(pthread_rwlock_clockwrlock, 2.30)
GAPSCOPE_PTHREAD_SINCE(pthread_cond_clockwait, 2.30)
GAPSCOPE_PTHREAD_SINCE(sem_clockwait, 2.30)

// The one function with seven arguments. C++20's atomic waits, Rust's locks and many others reach futexes through it.
GAPSCOPE_NEXT(syscall)
[[gnu::visibility("default")]] Word wrap_syscall(Word, Word, Word, Word, Word, Word, Word) __asm__("syscall");
Word wrap_syscall(Word number, Word a, Word b, Word c, Word d, Word e, Word f) {
  const auto call = [&] { return next_syscall.call(number, a, b, c, d, e, f); };
  stand_down_for_sandbox(number, a, b, c);
  const int operation = number == SYS_futex ? static_cast<int>(b) & FUTEX_CMD_MASK : -1;
  const bool shared = (b & FUTEX_PRIVATE_FLAG) == 0;
  if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) return waiting_on(a, "futex", shared, call);
  if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET) {
    Wakers::wake(a);
    if (shared) note_shared_wake(a);
  }
  return call();
}

}  // namespace gapscope::interpose
