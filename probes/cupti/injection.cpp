// Loaded by the CUDA driver through CUDA_INJECTION64_PATH. The program's threads only borrow and return buffers;
// one thread of ours does everything else. CUPTI is on for the whole run, since switching it is not safe: before and
// after the time that is recorded, its records are thrown away.
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <cstdlib>
#include <utility>

#include "probes/cupti/buffer_pool.h"
#include "probes/cupti/nursery.h"
#include "probes/cupti/overdue.h"
#include "probes/cupti/selection.h"
#include "probes/cupti/stand_down.h"
#include "probes/cupti/translator.h"
#include "probes/cupti/tuning.h"
#include "probes/format/job_place.h"

namespace gapscope::cupti {
namespace {

using namespace std::chrono_literals;

constexpr auto kTurn = 20ms;
constexpr int64_t kFlushPeriod = 200 * rec::kMillisecond;
constexpr auto kLongestFarewell = 3s;  // exit() may have been called from inside CUPTI, with its locks held

class GpuRecorder {
 public:
  // These two throw Unavailable.
  explicit GpuRecorder(rec::Channel& channel);

  void start();

  // Hands over the last records and ends our thread. Returns false if the recording was over already.
  bool finish();

  // Leaves CUPTI to another client.
  void stand_down();

  // CUPTI asks on the thread that launches, and gives back on any.
  BufferPool::Buffer lend();
  void take_back(BufferPool::Buffer filled);

 private:
  void begin_keeping();

  void work();
  void record();
  void translate(Translator& translator, BufferPool::Buffer buffer);
  size_t read_buffers(Translator& translator);
  bool wait_for_turn();

  rec::Channel& channel_;
  const pid_t pid_ = getpid();
  const pid_t starter_ = gettid();
  const Library library_;
  Tuning tuning_;
  BufferPool pool_;
  Overdue overdue_;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  int64_t keep_from_ = rec::kNever;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> recorded_ = false;
  bool finishing_ = false;
  bool finished_ = false;
};

std::atomic<GpuRecorder*> the_recorder = nullptr;  // never destroyed: CUPTI may call back until the process is gone

void CUPTIAPI lend_buffer(uint8_t** bytes, size_t* size, size_t* most_records) {
  const auto buffer = the_recorder.load()->lend();
  *bytes = buffer.data();
  *size = buffer.size();
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* bytes, size_t /*size*/, size_t filled) {
  the_recorder.load()->take_back({bytes, filled});
}

void note_unavailable(rec::Channel& channel, const std::string& why) {
  rec::write_note(channel, "GPU activity is not recorded: " + why + ".");
}

// A program may set these variables itself, but it does so before it uses CUDA.
Library load_for_this_process(rec::Channel& channel) {
  Library library = Library::load(channel.cupti_path);
  const auto place = rec::job_place(std::getenv);
  const int64_t now = rec::clock_now();
  if (place) rec::write_once(channel, rec::Rank{rec::on_this_thread(now, now), place->rank, place->world_size});
  library.in_distributed_job = place ? place->world_size != 1 : std::getenv("MASTER_ADDR") != nullptr;
  return library;
}

GpuRecorder::GpuRecorder(rec::Channel& channel) : channel_(channel), library_(load_for_this_process(channel)) {
  const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
  library_.check(library_.cuptiSubscribe(&subscriber_, ignore, nullptr), "accept a subscriber");
}

void GpuRecorder::start() {
  library_.check(library_.cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), "use the system's thread ids");
  tuning_.apply(library_);
  library_.check(library_.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer), "take buffers");
  enable_records(library_);
  if (channel_.recording) begin_keeping();
  pthread_t thread{};
  const int error = pthread_create(
      &thread, nullptr, [](void* self) -> void* { return static_cast<GpuRecorder*>(self)->work(), nullptr; }, this);
  if (error != 0) throw Unavailable("no thread could be started");
  pthread_detach(thread);
}

BufferPool::Buffer GpuRecorder::lend() {
  if (!is_our_thread(starter_)) channel_.launch_cpus.add(sched_getcpu());
  return pool_.lend();
}

void GpuRecorder::take_back(BufferPool::Buffer filled) {
  pool_.take_back(filled);
  if (is_our_thread(starter_)) rec::keep_off_launch_cpus(channel_);
}

void GpuRecorder::begin_keeping() {
  keep_from_ = rec::clock_now();
  rec::write_once(channel_, rec::Watch{rec::on_this_thread(keep_from_, keep_from_), rec::Watch::What::kGpu});
}

void GpuRecorder::translate(Translator& translator, BufferPool::Buffer buffer) {
  const Translator::Progress progress = overdue_.close(buffer);
  if (keep_from_ != rec::kNever) translator.translate(buffer, keep_from_, progress);
}

size_t GpuRecorder::read_buffers(Translator& translator) {
  size_t bytes = 0;
  for (const auto buffer : pool_.collect()) {
    translate(translator, buffer);
    pool_.recycle(buffer);
    bytes += buffer.size();
  }
  return bytes;
}

bool GpuRecorder::wait_for_turn() {
  rec::keep_off_launch_cpus(channel_);
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, kTurn, [&] { return finishing_; });
}

void GpuRecorder::record() {
  Translator translator(library_, channel_);
  size_t bytes = 0;
  for (int64_t flushed = rec::clock_now(); wait_for_turn() && !channel_.over;) {
    if (keep_from_ == rec::kNever && channel_.recording) begin_keeping();
    const int64_t now = rec::clock_now();
    const bool due = now - flushed >= kFlushPeriod;
    if (due) library_.cuptiActivityFlushAll(0);
    bytes += read_buffers(translator);
    if (!due) continue;
    if (keep_from_ != rec::kNever) overdue_.look(pool_, translator, keep_from_);
    translator.count_dropped();
    pool_.fit_to_rate(1e9 * static_cast<double>(std::exchange(bytes, 0)) / static_cast<double>(now - flushed));
    flushed = now;
  }
  library_.cuptiActivityFlushAll(0);
  library_.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  // These are not lent again: CUPTI may still hold pointers to the records of unfinished work.
  for (const auto buffer : pool_.collect()) translate(translator, buffer);
  translator.count_dropped();
  translator.finish();
}

void GpuRecorder::work() {
  ++channel_.gpu_probes;
  try {
    record();
  } catch (const std::exception& error) {
    note_unavailable(channel_, error.what());
  }
  recorded_ = true;
  --channel_.gpu_probes;
  while (wait_for_turn()) pool_.discard();
  const std::lock_guard lock(mutex_);
  finished_ = true;
  changed_.notify_all();
}

bool GpuRecorder::finish() {
  if (getpid() != pid_) return false;  // a forked child has neither our thread nor a usable CUPTI
  std::unique_lock lock(mutex_);
  const bool running = !recorded_;
  finishing_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, kLongestFarewell, [&] { return finished_; });
  return running;
}

void GpuRecorder::stand_down() {
  if (getpid() != pid_ || subscriber_ == nullptr) return;
  disable_records(library_);
  library_.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);  // the next client must get no buffer of ours
  tuning_.undo(library_);
  library_.cuptiUnsubscribe(std::exchange(subscriber_, nullptr));
}

void begin_recording(rec::Channel& channel) {
  auto* use = static_cast<Use*>(dlsym(RTLD_DEFAULT, kUse));
  if (use != nullptr && use->claimed) throw Unavailable("another profiler is using CUPTI");
  const Nursery nursery(channel);
  if (use != nullptr && nursery.cpu_count() > 1) use->starter = gettid();
  auto* recorder = new GpuRecorder(channel);
  the_recorder = recorder;
  try {
    recorder->start();
  } catch (const Unavailable&) {
    recorder->stand_down();
    throw;
  }
  std::atexit([] { the_recorder.load()->finish(); });
}

rec::Channel* attached_channel = nullptr;
std::atomic<bool> recorder_running = false;

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static std::atomic<bool> called = false;
  if (called.exchange(true)) return 1;
  attached_channel = rec::attach_channel();
  if (attached_channel == nullptr || attached_channel->over) return 1;
  const int saved = errno;
  try {
    begin_recording(*attached_channel);
    recorder_running = true;
  } catch (const std::exception& error) {
    note_unavailable(*attached_channel, error.what());
  }
  dlerror();
  errno = saved;
  return 1;
}

extern "C" [[gnu::visibility("default")]] void gapscope_stand_down() {
  if (!recorder_running.exchange(false)) return;
  if (the_recorder.load()->finish()) {
    rec::write_note(*attached_channel,
                    "GPU activity is recorded only up to where the program started its own profiler.");
  }
  the_recorder.load()->stand_down();
}

}  // namespace gapscope::cupti
