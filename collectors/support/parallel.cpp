#include "collectors/support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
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

// Any thread does whichever is due. Waking a thread takes as long as a task, so none sleeps while it could prepare one.
void parallel_in_order(size_t count, unsigned jobs, size_t ahead, const std::function<void(size_t)>& prepare,
                       const std::function<void(size_t)>& take) {
  struct Outcome {
    bool ready = false;
    std::exception_ptr error;
  };
  std::vector<Outcome> outcomes(ahead);
  size_t begun = 0;
  size_t taken = 0;
  std::exception_ptr error;
  std::mutex mutex;
  std::condition_variable moved_on;
  parallel_for(std::min<size_t>(jobs, count), jobs, [&](size_t) {
    std::unique_lock lock(mutex);
    const auto run_unlocked = [&](const auto& task, size_t index) {
      lock.unlock();
      std::exception_ptr thrown = error_of([&] { task(index); });
      lock.lock();
      return thrown;
    };
    while (taken < count && !error) {
      if (Outcome& due = outcomes[taken % ahead]; std::exchange(due.ready, false)) {
        error = due.error ? due.error : run_unlocked(take, taken);
        ++taken;
        moved_on.notify_all();
      } else if (begun < std::min(count, taken + ahead)) {
        const size_t index = begun++;
        outcomes[index % ahead] = {true, run_unlocked(prepare, index)};
      } else {
        moved_on.wait(lock);
      }
    }
  });
  if (error) std::rethrow_exception(error);
}

}  // namespace gapscope
