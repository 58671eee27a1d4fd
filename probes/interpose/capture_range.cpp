#include "probes/interpose/capture_range.h"

#include <cerrno>
#include <cstdio>
#include <ctime>

#include "probes/interpose/cupti_threads.h"
#include "probes/interpose/journal.h"
#include "probes/interpose/step_counter.h"

namespace gapscope::interpose {
namespace {

using GpuState = cupti::Use::State;

constinit Next plain_sleep("nanosleep");

constinit StepCounter step_counter;
constinit std::atomic<Word> step_marker = 0;
constinit std::atomic<uint32_t> step_after_last = 0;

// The probe cannot be switched on during a capture, so that must not wait for it.
void open_range() {
  channel->range.opened = true;
  const cupti::Use& use = gapscope_cupti_use;
  wait_while([&] {
    offer_turn(true);
    return !channel->over && use.captures == 0 && (!channel->recording || use.state == GpuState::kOff);
  });
}

void close_range() {
  channel->range.closed = true;
  wait_while([] { return gapscope_cupti_use.state == GpuState::kOn; });
}

void tell_of_steps(uint32_t first, uint32_t launches) {
  char sentence[160];
  std::snprintf(sentence, sizeof sentence,
                "Recording begins at step %u. Steps are counted by a kernel or graph that comes once in %u launches.",
                first, launches);
  rec::write_note(*channel, sentence);
}

}  // namespace

// Past our own wrapper, since it is no sleep of the program's.
void pause_briefly() {
  const int saved = errno;
  const timespec moment{0, 200 * rec::kMicrosecond};
  plain_sleep.call(reinterpret_cast<Word>(&moment), Word{0});
  errno = saved;
}

void follow_profiler_call(bool starts) {
  const rec::CaptureRange& range = channel->range;
  if (range.by != rec::CaptureRange::By::kProfilerCalls || range.closed) return;
  if (starts) return open_range();
  if (range.opened) close_range();
}

void count_launch(Word kernel, bool is_graph) {
  const rec::CaptureRange& range = channel->range;
  if (range.closed || gapscope_cupti_use.captures > 0) return;
  const StepCounter::Reading reading = step_counter.count_launch(kernel, is_graph, rec::clock_now());
  if (step_marker == kernel && reading.step >= step_after_last) return close_range();
  if (step_marker != 0 || !reading.marks_steps || reading.step < range.first_step) return;
  step_after_last = reading.step + range.steps;
  step_marker = kernel;
  if (!range.opened) tell_of_steps(reading.step, reading.launches_a_step);
  open_range();
}

void count_exchange() { step_counter.count_exchange(); }

}  // namespace gapscope::interpose
