#include "probes/supervisor/watchers.h"

#include <condition_variable>

namespace gapscope::supervisor {
namespace {

using namespace std::chrono_literals;

// Calls `poll` at once and after each pause that it returns, and `finish` when the thread is stopped.
std::jthread repeat(const rec::Channel& channel, auto poll, auto finish) {
  return std::jthread([=, &channel](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex);
    do {
      rec::keep_off_launch_cpus(channel);
    } while (!stopped.wait_for(lock, stop, poll(), [&] { return stop.stop_requested(); }));
    finish();
  });
}

}  // namespace

Watchers::Watchers(rec::Channel& channel, uint32_t program, const Settings& settings, const machine::Facts& facts,
                   outside::PerfWatch* perf)
    : channel_(channel),
      from_outside_(!settings.running.empty()),
      has_libc_probe_(!from_outside_ && !settings.of_block),
      perf_(perf),
      read_counters_(perf_ == nullptr && outside::ProcessWatch::counters_exist()),
      processes_(channel, has_libc_probe_ ? program : 0, {read_counters_, !has_libc_probe_}),
      throttling_(channel, "/"),
      machine_(channel, "/", machine::kNvmlLibrary),
      sources_(channel, program, settings.with_source, settings.copies),
      python_(channel, sources_),
      waits_(channel, from_outside_ ? settings.running : std::vector<uint32_t>{program}) {
  machine_.write_facts(facts);
  if (from_outside_) {
    utilisation_.emplace(channel, machine::kNvmlLibrary);
  } else {
    add_process(program);
  }
}

void Watchers::start() {
  const auto every = [this](std::chrono::milliseconds pause, auto poll, auto finish) {
    threads_.push_back(repeat(
        channel_, [=] { return poll(), pause; }, finish));
  };
  // A single look lasts only milliseconds. If its threads' calls were first read late in it, they would seem at work.
  if (from_outside_) processes_.poll();
  // First, so that it is stopped before the thread that reads the lines that it found.
  threads_.push_back(repeat(
      channel_, [this] { return std::chrono::nanoseconds(python_.poll(closeness())); }, [this] { python_.finish(); }));
  if (perf_ != nullptr) {
    perf_->enable();
    every(
        10ms, [this] { perf_->poll(); }, [this] { perf_->finish(); });
  }
  const auto poll_processes = [this] {
    processes_.poll();
    throttling_.poll(rec::clock_now());
  };
  const auto finish_processes = [this] {
    processes_.finish();
    throttling_.finish();
  };
  every(1ms, poll_processes, finish_processes);
  every(
      100ms, [this] { machine_.poll(rec::clock_now()); }, [this] { machine_.finish(); });
  threads_.push_back(repeat(
      channel_, [this] { return std::chrono::nanoseconds(waits_.poll(closeness())); }, [this] { waits_.finish(); }));
  if (utilisation_)
    every(
        100ms, [this] { utilisation_->poll(rec::clock_now()); }, [this] { utilisation_->finish(); });
  every(
      20ms, [this] { sources_.poll(); }, [this] { sources_.finish(); });
}

void Watchers::note_work(const rec::Work& work) {
  constexpr int64_t kLongGap = 10 * rec::kMillisecond;
  if (!work.overdue && work.start - worked_at_ >= kLongGap) stalled_at_ = work.start;
  (work.overdue ? overdue_at_ : worked_at_) = work.end;
}

// Stopping threads to read their stacks slows a job that the host limits, so a block does that only while it has long
// gaps. We hear of the GPU's work up to 0.3 s late.
outside::Closeness Watchers::closeness() const {
  constexpr int64_t kQuietAfter = 1000 * rec::kMillisecond;
  constexpr int64_t kInGapAfter = 300 * rec::kMillisecond;
  constexpr int64_t kNextGapWithin = 3000 * rec::kMillisecond;
  const int64_t now = rec::clock_now();
  const bool is_quiet = now - worked_at_ >= kQuietAfter;
  return {.waits = is_quiet || !has_libc_probe_,
          .gpu_waits = from_outside_ || (is_quiet && overdue_at_ > worked_at_),
          .runners = !has_libc_probe_ && (now - worked_at_ >= kInGapAfter || now - stalled_at_ < kNextGapWithin),
          .everything = !has_libc_probe_};
}

void Watchers::stop() {
  for (std::jthread& thread : threads_) thread = {};
}

void Watchers::add_process(uint32_t pid) {
  processes_.add(pid);
  throttling_.add(pid);
  python_.add(pid);
  if (utilisation_) utilisation_->add(pid);
}

}  // namespace gapscope::supervisor
