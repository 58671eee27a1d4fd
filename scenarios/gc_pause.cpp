// A managed runtime in miniature. Its collector stops every thread at a safepoint while it marks the heap, and the
// thread that feeds the GPU is one of them.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "probes/machine/timing.h"
#include "probes/nvtx/nvtx.h"
#include "scenarios/harness/in_flight.h"
#include "scenarios/harness/step_loop.h"
#include "scenarios/harness/workload.h"

namespace gapscope::scenario {
namespace {

// Stands for walking objects: keeps the CPU busy for that long.
[[gnu::noinline]] void walk_objects(int64_t ns) {
  volatile uint64_t object = 1;
  for (const int64_t end = machine::now_ns() + ns; machine::now_ns() < end;) {
    for (int i = 0; i < 2000; ++i) object = object * 6364136223846793005U + 1;
  }
}

class Runtime {
 public:
  // The main thread and two others.
  static constexpr int kMutators = 3;

  explicit Runtime(const Settings& settings)
      : by_count_(settings.text("trigger") == "count"),
        period_(settings.number("period-ms")),
        budget_(settings.number("allocations")),
        marking_ns_(settings.number("pause-ms") * int64_t{1'000'000}),
        // Half a step, or all of the marking.
        slice_ns_(settings.variant == "short-pauses" ? settings.number("kernel-us") * int64_t{500} : marking_ns_) {
    threads_.emplace_back([this] { run_collector(); });
    threads_.emplace_back([this] { run_worker("worker-1"); });
    threads_.emplace_back([this] { run_worker("worker-2"); });
  }

  ~Runtime() {
    change([&] { done_ = true; });
    for (std::thread& thread : threads_) thread.join();
  }

  void allocate(int objects) {
    allocated_ += objects;
    if (by_count_ && allocated_ >= budget_) {
      allocated_ = 0;
      change([&] { heap_full_ = stopping_ = true; });
    }
    safepoint();
  }

  int collections() const { return collections_; }

 private:
  template <typename Change>
  void change(Change apply) {
    const std::lock_guard lock(mutex_);
    apply();
    wake_collector_.notify_one();
    if (done_) wake_mutators_.notify_all();
  }

  void safepoint() {
    if (!stopping_) return;
    std::unique_lock lock(mutex_);
    if (!stopping_) return;
    if (++parked_ == kMutators) wake_collector_.notify_one();
    wake_mutators_.wait(lock, [&, pause = pauses_] { return pauses_ != pause || done_; });
  }

  void run_worker(const char* name) {
    nvtx::name_this_thread(name);
    while (!done_) {
      walk_objects(50'000);
      safepoint();
    }
  }

  void run_collector() {
    nvtx::name_this_thread("runtime");
    std::unique_lock lock(mutex_);
    for (auto due = std::chrono::steady_clock::now() + period_; !done_; due += period_) {
      if (!wake_collector_.wait_until(lock, due, [&] { return heap_full_ || done_; }) && by_count_) continue;
      heap_full_ = false;
      for (int64_t left = marking_ns_; left > 0 && !done_; left -= slice_ns_) {
        mark_heap(lock, std::min(left, slice_ns_));
        // Between slices the mutators get the time to queue more work.
        if (left > slice_ns_) wake_collector_.wait_for(lock, std::chrono::nanoseconds(4 * slice_ns_));
      }
      if (!done_) ++collections_;
    }
  }

  [[gnu::noinline]] void mark_heap(std::unique_lock<std::mutex>& lock, int64_t ns) {
    stopping_ = true;
    wake_collector_.wait(lock, [&] { return parked_ == kMutators || done_; });
    walk_objects(ns);
    stopping_ = false;
    parked_ = 0;
    ++pauses_;
    wake_mutators_.notify_all();
  }

  bool by_count_;
  std::chrono::milliseconds period_;
  int budget_;
  int64_t marking_ns_;
  int64_t slice_ns_;

  int64_t allocated_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_collector_;
  std::condition_variable wake_mutators_;
  bool heap_full_ = false;
  int parked_ = 0;
  int pauses_ = 0;
  std::atomic<int> collections_ = 0;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> done_ = false;
  std::vector<std::thread> threads_;
};

Figures run_gc_pause(const Settings& settings) {
  const int kernel_us = settings.number("kernel-us");
  // Enough queued work outlasts a pause.
  const size_t steps_in_pause = settings.number("pause-ms") * 1000 / kernel_us;
  const size_t ahead = 2 + (settings.variant == "queue-ahead" ? steps_in_pause * 3 / 2 : 0);
  InFlight in_flight(ahead);
  const Workload work(kernel_us);
  Runtime runtime(settings);

  const Timing timing = run_steps(settings.seconds, [&](size_t) {
    work.launch();
    runtime.allocate(1000);
    in_flight.end_step(work.stream());
  });
  work.verify(timing.step_ns.size());
  return timing.figures({{"collections", "collections", static_cast<double>(runtime.collections())},
                         {"steps_in_flight", "steps in flight", static_cast<double>(ahead)}});
}

}  // namespace

Scenario gc_pause() {
  return {.name = "gc-pause",
          .summary = "A garbage collector stops the world, and with it the thread that feeds the GPU.",
          .variants = {{"long-pauses", "each collection is one pause, with two steps in flight"},
                       {"queue-ahead", "the same pauses, behind enough queued work"},
                       {"short-pauses", "each collection is cut into pauses of half a step"}},
          .fixed = "queue-ahead",
          .seconds = 1.5,
          .options = {{.name = "trigger",
                       .initial = "timer",
                       .help = "what starts a collection",
                       .choices = {"timer", "count"}},
                      {"period-ms", "200", "the timer's period", 1, 60'000},
                      {"allocations", "150000", "the count: objects between collections; a step allocates 1,000", 1000,
                       1'000'000'000},
                      {"pause-ms", "25", "how long marking takes", 1, 1000},
                      {"kernel-us", "1000", "compute in each step", 100, 100'000}},
          .run = run_gc_pause};
}

}  // namespace gapscope::scenario
