// Locks on files, with their holders, and the sleeps that may be waits for one.

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "probes/interpose/shared_objects.h"
#include "probes/interpose/wrap.h"

namespace gapscope::interpose {
namespace {

// Libraries such as Python's filelock try a lock, sleep, and try again. That sleep is a wait for the lock's holder.
struct Refusal {
  uint64_t key = 0;
  int64_t time = 0;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Refusal last_refusal;
constexpr int64_t kSleepsSoonAfter = rec::kMillisecond;

// A lock may be let go by closing the file or by ending, so the holder is known as the last thread that took it.
Word locking_file(Next& next, const Words& words, const char* name, bool takes) {
  if (!takes || !recording()) return next(words);
  const int descriptor = static_cast<int>(words.at[0]);
  const uint64_t key = holder_key(key_of_file(descriptor));
  Call call{name, rec::clock_now(), 0, Nature::kWaits, 0, 0, Ending::kUnlocked};
  const Word result = next(words);
  call.end = rec::clock_now();
  credit(call, key, 0);
  if (static_cast<int>(result) == 0) {
    note_act(key, call.end);
  } else {
    last_refusal = {key, call.end};
  }
  if (worth_a_record(call)) write_call(call, {descriptor});
  return result;
}

// It may be unlocking, but then too this thread was the last to hold the lock.
Word controlling(Next& next, const Words& words) {
  const int command = static_cast<int>(words.at[1]);
  return locking_file(next, words, "lockf",
                      command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK || command == F_OFD_SETLKW);
}

Word sleeping(Next& next, const Words& words, const char* name) {
  if (!recording()) return next(words);
  Call call{name, rec::clock_now(), 0, Nature::kWaits};
  if (call.start - last_refusal.time < kSleepsSoonAfter) {
    credit(call, last_refusal.key, 0);
    call.ending = Ending::kUnlocked;
  }
  const Word result = next(words);
  call.end = rec::clock_now();
  if (worth_a_record(call)) write_call(call);
  return result;
}

}  // namespace

#define SLEEPS(symbol) GAPSCOPE_WRAP(symbol, sleeping(next, words, #symbol))

GAPSCOPE_WRAP(flock, locking_file(next, words, "flock", (words.at[1] & LOCK_UN) == 0))
GAPSCOPE_WRAP(lockf, locking_file(next, words, "lockf", static_cast<int>(words.at[1]) != F_ULOCK))
GAPSCOPE_WRAP(lockf64, locking_file(next, words, "lockf", static_cast<int>(words.at[1]) != F_ULOCK))
GAPSCOPE_WRAP(fcntl, controlling(next, words))
GAPSCOPE_WRAP(fcntl64, controlling(next, words))

SLEEPS(sleep)
SLEEPS(usleep)
SLEEPS(nanosleep)
SLEEPS(clock_nanosleep)
SLEEPS(thrd_sleep)

}  // namespace gapscope::interpose
