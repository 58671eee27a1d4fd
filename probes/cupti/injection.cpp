// Loaded by the CUDA driver through CUDA_INJECTION64_PATH. The program's threads only borrow and return buffers;
// one thread of ours does everything else, but for switching CUPTI in mid-run.
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <cstdlib>
#include <utility>

#include "probes/cupti/block.h"
#include "probes/cupti/nursery.h"
#include "probes/cupti/relay.h"
#include "probes/cupti/switcher.h"

namespace gapscope::cupti {
namespace {

using namespace std::chrono_literals;

constexpr auto kTurn = 20ms;
constexpr auto kLongestFarewell = 3s;  // exit() may have been called from inside CUPTI, with its locks held

void note_unavailable(rec::Channel& channel, const std::string& why) {
  rec::write_note(channel, "GPU activity is not recorded: " + why +
                               (channel.watching ? ". The job is sampled from outside instead." : "."));
}

class GpuRecorder {
 public:
  // These two throw Unavailable.
  GpuRecorder(rec::Channel& channel, Use& use, void (*at_exit)())
      : channel_(channel), use_(use), switcher_(channel, use, at_exit) {}
  void start();

  // Hands over the last records and ends our thread. Returns whether more were wanted.
  bool finish();

  // Leaves CUPTI to another client.
  void stand_down();

 private:
  bool is_wanted() const { return channel_.recording_gpu && use_.state != Use::State::kUnable; }
  void begin_keeping();
  void end_keeping(Use::State state);
  void work();
  bool wait_for_turn();
  void bypass_locks(bool bypassed);

  rec::Channel& channel_;
  Use& use_;
  const pid_t pid_ = getpid();
  Switcher switcher_;
  int64_t keep_from_ = 0;
  int64_t bypassed_at_ = 0;  // 0 while the locks' wrappers are in use

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> finishing_ = false;
  bool finished_ = false;
};

void GpuRecorder::start() {
  use_.state = Use::State::kOff;
  ++channel_.gpu_processes;
  if (!channel_.watching && switcher_.want(is_wanted())) begin_keeping();
  const Nursery nursery(channel_, use_);
  pthread_t thread{};
  const int error = pthread_create(
      &thread, nullptr, [](void* self) -> void* { return static_cast<GpuRecorder*>(self)->work(), nullptr; }, this);
  if (error == 0) return void(pthread_detach(thread));
  switcher_.stand_down();
  end_keeping(Use::State::kUnable);
  finished_ = true;
  throw Unavailable("no thread could be started");
}

void GpuRecorder::begin_keeping() {
  ++channel_.gpu_probes;
  keep_from_ = announce_gpu_probe(channel_);
  use_.state = Use::State::kOn;
}

void GpuRecorder::end_keeping(Use::State state) {
  const Use::State before = use_.state.exchange(state);
  if (before == Use::State::kOn) --channel_.gpu_probes;
  if (before != state && state == Use::State::kUnable) --channel_.gpu_processes;
}

bool GpuRecorder::wait_for_turn() {
  if (use_.state == Use::State::kOn) rec::keep_off_launch_cpus(channel_);
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, kTurn, [&] { return finishing_.load(); });
}

// It is done again now and then, for the libraries that have been loaded and the functions that have been bound since.
void GpuRecorder::bypass_locks(bool bypassed) {
  constexpr int64_t kRenewal = 3000 * rec::kMillisecond;
  const auto bypass = use_.bypass_locks.load();
  if (bypass == nullptr || (bypassed ? rec::clock_now() - bypassed_at_ < kRenewal : bypassed_at_ == 0)) return;
  bypass(bypassed);
  bypassed_at_ = bypassed ? rec::clock_now() : 0;
}

void GpuRecorder::work() {
  do {
    try {
      const bool wanted = is_wanted();
      bypass_locks(!wanted && !channel_.recording);
      if (use_.state != Use::State::kOn && switcher_.want(wanted)) begin_keeping();
      if (use_.state != Use::State::kOn) continue;
      relay_records(switcher_.attachment(), channel_, keep_from_, [this] { return wait_for_turn() && is_wanted(); });
      end_keeping(Use::State::kOff);
    } catch (const std::exception& error) {
      note_unavailable(channel_, error.what());
      end_keeping(Use::State::kUnable);
    }
  } while (wait_for_turn());
  bypass_locks(channel_.over);
  switcher_.give_up();
  end_keeping(Use::State::kUnable);
  const std::lock_guard lock(mutex_);
  finished_ = true;
  changed_.notify_all();
}

bool GpuRecorder::finish() {
  if (getpid() != pid_) return false;  // a forked child has neither our thread nor a usable CUPTI
  std::unique_lock lock(mutex_);
  const bool wanted = !channel_.over && !finishing_;
  finishing_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, kLongestFarewell, [&] { return finished_; });
  return wanted;
}

void GpuRecorder::stand_down() {
  if (getpid() != pid_) return;
  if (finish())
    rec::write_note(channel_, "GPU activity is recorded only up to where the program started its own profiler.");
  switcher_.stand_down();
}

GpuRecorder* the_recorder = nullptr;  // never destroyed

void begin_recording(rec::Channel& channel) {
  static Use without_interposer;
  auto* shared = static_cast<Use*>(dlsym(RTLD_DEFAULT, kUse));
  Use& use = shared != nullptr ? *shared : without_interposer;
  if (use.claimed) throw Unavailable("another profiler is using CUPTI");
  if (!use.hooked) channel.has_uncounted_launches = true;
  const auto at_exit = [] {
    if (the_recorder != nullptr) the_recorder->finish();
  };
  the_recorder = new GpuRecorder(channel, use, at_exit);
  the_recorder->start();
  use.stand_down = [] { the_recorder->stand_down(); };
  std::atexit(at_exit);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static std::atomic<bool> called = false;
  if (called.exchange(true)) return 1;
  rec::Channel* channel = rec::attach_channel();
  if (channel != nullptr && channel->over) return 1;
  const int saved = errno;
  try {
    if (channel != nullptr) begin_recording(*channel);
  } catch (const std::exception& error) {
    note_unavailable(*channel, error.what());
  }
  join_open_block();
  dlerror();
  errno = saved;
  return 1;
}

}  // namespace gapscope::cupti
