#include "probes/cupti/block.h"

#include <dlfcn.h>

#include <cstdlib>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "probes/cupti/driver.h"
#include "probes/cupti/nursery.h"
#include "probes/cupti/relay.h"

namespace gapscope::cupti {
namespace {

using namespace std::chrono_literals;

constexpr const char* kInjectionVariable = "CUDA_INJECTION64_PATH";
constexpr int64_t kLongestQueue = 5000 * rec::kMillisecond;
constexpr int64_t kLastLaunches = 200 * rec::kMillisecond;  // of other threads, since the block's own have ended
constexpr auto kPause = 10ms;

// There is one for all blocks, and it is never destroyed.
class BlockRecorder {
 public:
  explicit BlockRecorder(rec::Channel& channel) : channel_(channel) {}

  bool open();
  void join();
  void finish(int64_t deadline);
  const char* close();

 private:
  bool start(bool in_mid_run);
  void relay(int64_t keep_from);
  void stop_relay();

  rec::Channel& channel_;
  Use use_;
  std::mutex mutex_;  // any thread may start the driver
  std::optional<Attachment> attachment_;
  std::thread relay_;
  pid_t pid_ = 0;  // that the relay runs in
  std::atomic<bool> finishing_ = false;
  bool awaits_driver_ = false;
  bool saw_graphs_ = false;
};

BlockRecorder* block_recorder = nullptr;

// CUPTI would start the driver, which fixes CUDA_VISIBLE_DEVICES and rules out a fork. So that is left to the program.
bool BlockRecorder::open() {
  const std::lock_guard lock(mutex_);
  if (const char* tool = std::getenv(kInjectionVariable); tool != nullptr && *tool != '\0') {
    rec::write_note(channel_, "GPU activity is not recorded: this process already runs under gapscope or a profiler.");
    return false;
  }
  if (driver_has_started()) return start(true);
  Dl_info self{};
  dladdr(&block_recorder, &self);
  return awaits_driver_ = setenv(kInjectionVariable, self.dli_fname, 1) == 0;
}

void BlockRecorder::join() {
  const std::lock_guard lock(mutex_);
  if (awaits_driver_ && getpid() == static_cast<pid_t>(channel_.supervisor)) start(false);
}

bool BlockRecorder::start(bool in_mid_run) {
  try {
    if (!attachment_) attachment_.emplace(channel_, use_);
    if (!attachment_->is_attached()) {
      if (in_mid_run && !gpus_drain_by(rec::clock_now() + kLongestQueue))
        throw Unavailable("the GPU was never idle, which attaching CUPTI in mid-run needs");
      attachment_->attach(true);
      // Handlers run last first, so ours must be registered after whatever CUPTI has just set up.
      std::atexit([] { block_recorder->stop_relay(); });
    }
    attachment_->pool().discard();
    finishing_ = false;
    pid_ = getpid();
    const Nursery nursery(channel_, use_);
    relay_ = std::thread(&BlockRecorder::relay, this, announce_gpu_probe(channel_));
    return true;
  } catch (const std::exception& error) {
    rec::write_note(channel_, std::string("GPU activity is not recorded: ") + error.what() + ".");
    return false;
  }
}

void BlockRecorder::relay(int64_t keep_from) {
  const auto pause = [this] {
    rec::keep_off_launch_cpus(channel_);
    std::this_thread::sleep_for(kPause);
    return !finishing_;
  };
  try {
    if (relay_records(*attachment_, channel_, keep_from, pause)) saw_graphs_ = true;
  } catch (const std::exception& error) {
    saw_graphs_ = true;  // for all that we know
    rec::write_note(channel_, std::string("GPU activity is not recorded: ") + error.what() + ".");
  }
}

void BlockRecorder::stop_relay() {
  finishing_ = true;
  if (relay_.joinable() && getpid() == pid_) relay_.join();
}

void BlockRecorder::finish(int64_t deadline) {
  const std::lock_guard lock(mutex_);
  if (relay_.joinable() && deadline > rec::clock_now()) gpus_drain_by(deadline);
  stop_relay();
}

const char* BlockRecorder::close() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(awaits_driver_, false)) unsetenv(kInjectionVariable);
  if (!attachment_ || !attachment_->is_attached()) return nullptr;
  if (!gpus_drain_by(rec::clock_now() + kLastLaunches)) return "the GPU is still busy";
  if (saw_graphs_) {
    attachment_->stand_down();
    return "the program uses CUDA graphs, which detaching it would break";
  }
  attachment_->mute();
  std::this_thread::sleep_for(2 * kPause);
  attachment_->detach();
  return nullptr;
}

}  // namespace

void join_open_block() {
  if (block_recorder != nullptr) block_recorder->join();
}

extern "C" [[gnu::visibility("default")]] const GpuBlock gapscope_gpu_block{
    [](rec::Channel& channel) {
      if (block_recorder == nullptr) block_recorder = new BlockRecorder(channel);
      return block_recorder->open();
    },
    [](int64_t deadline) { block_recorder->finish(deadline); }, [] { return block_recorder->close(); }};

}  // namespace gapscope::cupti
