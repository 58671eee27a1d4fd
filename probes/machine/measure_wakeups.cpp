#include <atomic>
#include <chrono>
#include <thread>

#include <semaphore.h>

#include "probes/machine/survey.h"

namespace gapscope::machine {
namespace {

// Long enough for the sleeper's CPU to go idle, as it does in a real wait.
constexpr std::chrono::nanoseconds kNap = std::chrono::microseconds(500);

double sleep_overshoot_ns() {
  return time_ns([] { std::this_thread::sleep_for(kNap); }) - static_cast<double>(kNap.count());
}

// A thread that sleeps until it is woken, and notes when it ran.
class Sleeper {
 public:
  Sleeper() {
    sem_init(&wake_, 0, 0);
    sem_init(&awake_, 0, 0);
    thread_ = std::thread([this] {
      while (wait(wake_), !done_) {
        woke_at_ = now_ns();
        sem_post(&awake_);
      }
    });
  }

  ~Sleeper() {
    done_ = true;
    sem_post(&wake_);
    thread_.join();
  }

  double wake_ns() {
    std::this_thread::sleep_for(kNap);
    const int64_t posted_at = now_ns();
    sem_post(&wake_);
    wait(awake_);
    return static_cast<double>(woke_at_ - posted_at);
  }

 private:
  // Not std::binary_semaphore, which spins before it sleeps.
  static void wait(sem_t& semaphore) {
    while (sem_wait(&semaphore) != 0) continue;
  }

  sem_t wake_{};
  sem_t awake_{};
  std::atomic<bool> done_ = false;
  std::atomic<int64_t> woke_at_ = 0;
  std::thread thread_;
};

}  // namespace

void measure_wakeups(Survey& survey, int64_t budget_ns) {
  Sleeper sleeper;
  survey.measurements.push_back({"thread_wakeup_ns", "one thread waking another", Unit::kNanoseconds,
                                 sample_for(budget_ns, [&] { return sleeper.wake_ns(); })});
  survey.measurements.push_back({"sleep_overshoot_ns", "overshoot of a 0.5 ms sleep", Unit::kNanoseconds,
                                 sample_for(budget_ns, sleep_overshoot_ns)});
}

}  // namespace gapscope::machine
