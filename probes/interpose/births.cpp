// Who started each thread: until then, a thread that is made for one job is waiting for that one.
#include "probes/interpose/births.h"

#include <algorithm>

#include "probes/interpose/desk.h"
#include "probes/interpose/journal.h"
#include "probes/interpose/wrap.h"

namespace gapscope::interpose {
namespace {

using Routine = void* (*)(void*);

// What a new thread is told. From a table, since the program's allocator is not ours to call.
struct Cradle {
  std::atomic<bool> taken = false;
  uint32_t creator = 0;
  Routine routine = nullptr;
  void* argument = nullptr;
  int64_t time = 0;
};

constinit Cradle cradles[256];

// Ends in a tail call, so that the thread's stack is as it would have been.
void* begin_thread(void* place) {
  Cradle& cradle = *static_cast<Cradle*>(place);
  const Routine routine = cradle.routine;
  void* const argument = cradle.argument;
  {
    const rec::Birth birth{rec::on_this_thread(cradle.time, cradle.time), cradle.creator};
    cradle.taken = false;
    at_a_desk([&](Desk& desk) { desk.pen.write_sparingly(*channel, birth); });
  }
  watch_for_thread_end();
  return routine(argument);
}

Word creating(Next& next, const Words& words) {
  if (!recording()) return next(words);
  Cradle* cradle = std::ranges::find_if(cradles, [](Cradle& one) { return !one.taken && !one.taken.exchange(true); });
  if (cradle == std::end(cradles)) return next(words);
  cradle->routine = reinterpret_cast<Routine>(words.at[2]);
  cradle->argument = words.pointer<void>(3);
  cradle->creator = own_tid();
  cradle->time = rec::clock_now();
  const Word result = next.call(words.at[0], words.at[1], begin_thread, cradle);
  if (static_cast<int>(result) != 0) cradle->taken = false;
  return result;
}

}  // namespace

void forget_births() {
  for (Cradle& cradle : cradles) cradle.taken = false;
}

GAPSCOPE_WRAP(pthread_create, creating(next, words))

}  // namespace gapscope::interpose
