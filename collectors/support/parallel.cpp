#include "collectors/support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace gapscope {
namespace {

std::exception_ptr error_of(const auto& task) {
  try {
    task();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

unsigned available_cpus() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) return CPU_COUNT(&cpus);
  return std::max(1U, std::thread::hardware_concurrency());
}

void parallel_for(size_t count, unsigned jobs, const std::function<void(size_t)>& task) {
  std::atomic<size_t> next = 0;
  std::vector<std::exception_ptr> errors(count);
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) {
      errors[index] = error_of([&] { task(index); });
      if (errors[index]) next = count;
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (size_t i = 1; i < std::min<size_t>(jobs, count); ++i) helpers.emplace_back(work);
    work();
  }
  for (const auto& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

void parallel_in_order(size_t count, unsigned jobs, const WorkerTask& prepare, const WorkerTask& take) {
  constexpr size_t kFailed = SIZE_MAX;
  std::atomic<size_t> next = 0;
  std::atomic<size_t> turn = 0;
  parallel_for(std::min<size_t>(jobs, count), jobs, [&](size_t worker) {
    for (size_t index = next++; index < count; index = next++) {
      // An error waits for its turn too, so that it is the same one on any number of threads.
      std::exception_ptr error = error_of([&] { prepare(index, worker); });
      for (size_t now = turn; now != index; now = turn) {
        if (now == kFailed) return;
        turn.wait(now);
      }
      if (!error) error = error_of([&] { take(index, worker); });
      turn = error ? kFailed : index + 1;
      turn.notify_all();
      if (error) std::rethrow_exception(error);
    }
  });
}

}  // namespace gapscope
