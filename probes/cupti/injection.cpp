// Loaded by the CUDA driver through CUDA_INJECTION64_PATH. The program's threads only borrow and return buffers;
// one thread of ours does everything else, and switches CUPTI as the channel says.
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <cstdlib>
#include <utility>

#include "probes/cupti/attachment.h"
#include "probes/cupti/nursery.h"
#include "probes/cupti/overdue.h"
#include "probes/cupti/translator.h"
#include "probes/format/job_place.h"

namespace gapscope::cupti {
namespace {

using namespace std::chrono_literals;

constexpr auto kTurn = 20ms;
constexpr int64_t kFlushPeriod = 200 * rec::kMillisecond;
constexpr auto kLongestFarewell = 3s;  // exit() may have been called from inside CUPTI, with its locks held

void note_unavailable(rec::Channel& channel, const std::string& why) {
  rec::write_note(channel, "GPU activity is not recorded: " + why + ".");
}

class GpuRecorder {
 public:
  GpuRecorder(rec::Channel& channel, Use& use) : channel_(channel), use_(use) {}

  // If recording is under way, the program goes on only when CUPTI is attached. Throws Unavailable.
  void start();

  // Hands over the last records and ends our thread. Returns whether recording was under way.
  bool finish();

  // Leaves CUPTI to another client.
  void stand_down();

 private:
  bool is_wanted() const { return channel_.recording_gpu; }
  bool switch_on();
  void work();
  void record();
  bool wait_for_turn();

  rec::Channel& channel_;
  Use& use_;
  const pid_t pid_ = getpid();
  const pid_t starter_ = gettid();
  std::optional<Attachment> attachment_;  // CUPTI is not even loaded before it is needed
  int64_t keep_from_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> finishing_ = false;
  bool finished_ = false;
};

void GpuRecorder::start() {
  use_.state = Use::State::kOff;
  if (is_wanted()) switch_on();
  pthread_t thread{};
  const int error = pthread_create(
      &thread, nullptr, [](void* self) -> void* { return static_cast<GpuRecorder*>(self)->work(), nullptr; }, this);
  if (error == 0) return void(pthread_detach(thread));
  if (attachment_) attachment_->stand_down();
  if (use_.state == Use::State::kOn) --channel_.gpu_probes;
  throw Unavailable("no thread could be started");
}

bool GpuRecorder::switch_on() {
  if (!attachment_) attachment_.emplace(channel_, use_, starter_);
  if (!attachment_->attach()) return false;
  ++channel_.gpu_probes;
  keep_from_ = rec::clock_now();
  const rec::Event now = rec::on_this_thread(keep_from_, keep_from_);
  if (const auto place = rec::own_job_place())
    rec::write_once(channel_, rec::Rank{now, place->rank, place->world_size});
  rec::write_once(channel_, rec::Watch{now, rec::Watch::What::kGpu});
  use_.state = Use::State::kOn;
  return true;
}

bool GpuRecorder::wait_for_turn() {
  if (use_.state == Use::State::kOn) rec::keep_off_launch_cpus(channel_);
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, kTurn, [&] { return finishing_.load(); });
}

// For as long as it is wanted.
void GpuRecorder::record() {
  const Library& library = attachment_->library();
  BufferPool& pool = attachment_->pool();
  Translator translator(library, channel_);
  Overdue overdue;
  size_t bytes = 0;
  for (int64_t flushed = rec::clock_now(); wait_for_turn() && is_wanted();) {
    const int64_t now = rec::clock_now();
    const bool due = now - flushed >= kFlushPeriod;
    if (due) library.cuptiActivityFlushAll(0);
    for (const auto buffer : pool.collect()) {
      translator.translate(buffer, keep_from_, overdue.close(buffer));
      pool.recycle(buffer);
      bytes += buffer.size();
    }
    if (!due) continue;
    overdue.look(pool, translator, keep_from_);
    translator.count_dropped();
    pool.fit_to_rate(1e9 * static_cast<double>(std::exchange(bytes, 0)) / static_cast<double>(now - flushed));
    flushed = now;
  }
  library.cuptiActivityFlushAll(0);
  library.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  // These are not lent again before CUPTI is detached: it may still hold pointers to the records of unfinished work.
  for (const auto buffer : pool.collect()) translator.translate(buffer, keep_from_, overdue.close(buffer));
  translator.count_dropped();
  translator.finish();
}

void GpuRecorder::work() {
  do {
    try {
      if (use_.state == Use::State::kOff && is_wanted()) switch_on();
      if (use_.state == Use::State::kOn) record();
    } catch (const std::exception& error) {
      note_unavailable(channel_, error.what());
      if (use_.state.exchange(Use::State::kUnable) == Use::State::kOn) --channel_.gpu_probes;
    }
    if (auto on = Use::State::kOn; use_.state.compare_exchange_strong(on, Use::State::kOff)) --channel_.gpu_probes;
    if (!attachment_) continue;
    // Only the interposer's hooks can tell that no stream is being captured.
    if (channel_.launchers.wanted && !finishing_) attachment_->ask_to_detach();
    attachment_->tidy();
  } while (wait_for_turn());
  use_.state = Use::State::kUnable;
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
  if (attachment_) attachment_->stand_down();
}

GpuRecorder* the_recorder = nullptr;  // never destroyed

void begin_recording(rec::Channel& channel) {
  static Use without_interposer;
  auto* shared = static_cast<Use*>(dlsym(RTLD_DEFAULT, kUse));
  Use& use = shared != nullptr ? *shared : without_interposer;
  if (use.claimed) throw Unavailable("another profiler is using CUPTI");
  ++channel.gpu_processes;
  const Nursery nursery(channel);
  if (nursery.cpu_count() > 1) use.starter = gettid();
  the_recorder = new GpuRecorder(channel, use);
  try {
    the_recorder->start();
  } catch (const Unavailable&) {
    use.state = Use::State::kUnable;
    throw;
  }
  use.stand_down = [] { the_recorder->stand_down(); };
  std::atexit([] { the_recorder->finish(); });
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static std::atomic<bool> called = false;
  if (called.exchange(true)) return 1;
  rec::Channel* channel = rec::attach_channel();
  if (channel == nullptr || channel->over) return 1;
  const int saved = errno;
  try {
    begin_recording(*channel);
  } catch (const std::exception& error) {
    note_unavailable(*channel, error.what());
  }
  dlerror();
  errno = saved;
  return 1;
}

}  // namespace gapscope::cupti
