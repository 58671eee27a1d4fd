// The side of `with gapscope.record()` that runs in the program. The Python module loads this library with ctypes.
// probes/supervisor/block.h is the other side.
#include "probes/inside/block.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <csignal>

#include "probes/channel/pen.h"
#include "probes/cupti/block.h"

namespace gapscope::inside {
namespace {

constexpr int64_t kLongestQueue = 10'000 * rec::kMillisecond;

// Each block's channel is moved here, and empty memory takes its place afterwards. So a late write does no harm.
rec::Channel* place = nullptr;
std::atomic<bool> is_open = false;
const cupti::GpuBlock* gpu = nullptr;

void* map_nothing() {
  return mmap(place, sizeof(rec::Channel), PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (place != nullptr ? MAP_FIXED : 0), -1, 0);
}

void let_recorder_read() {
  if (is_open && place->reader != 0) prctl(PR_SET_PTRACER, place->reader);
}

bool take_channel(const char* path) {
  if (place == nullptr) {
    void* memory = map_nothing();
    if (memory == MAP_FAILED) return false;
    place = static_cast<rec::Channel*>(memory);
    pthread_atfork(nullptr, nullptr, let_recorder_read);
  }
  rec::Channel* mapped = rec::map_channel(path);
  return mapped != nullptr &&
         mremap(mapped, sizeof *mapped, sizeof *mapped, MREMAP_MAYMOVE | MREMAP_FIXED, place) != MAP_FAILED;
}

}  // namespace

rec::Channel* block_channel() { return is_open ? place : nullptr; }

rec::Channel* inherited_channel() {
  static rec::Channel* const channel = rec::attach_channel();
  return channel;
}

#pragma GCC visibility push(default)
extern "C" {

// `probe` is the path of the CUPTI probe. Returns whether there is such a channel.
bool gapscope_open_block(const char* channel_path, const char* probe) {
  if (!take_channel(channel_path)) return false;
  is_open = true;
  let_recorder_read();
  if (void* library = gpu == nullptr ? dlopen(probe, RTLD_NOW) : nullptr)
    gpu = static_cast<const cupti::GpuBlock*>(dlsym(library, cupti::kGpuBlock));
  if (gpu == nullptr)
    rec::write_note(*place, "GPU activity is not recorded: this gapscope was built without the CUDA toolkit.");
  place->range.opened = gpu != nullptr && gpu->open(*place);
  return true;
}

// A block that the user has interrupted may be hung, so its work is not waited for.
void gapscope_finish_block(bool interrupted) {
  const int64_t now = rec::clock_now();
  if (interrupted) rec::write_once(*place, rec::Interruption{rec::on_this_thread(now, now), SIGINT});
  if (gpu != nullptr) gpu->finish(interrupted ? now : now + kLongestQueue);
}

// Returns why CUPTI still slows launches, or null.
const char* gapscope_close_block() {
  const char* why = gpu != nullptr ? gpu->close() : nullptr;
  is_open = false;
  // Under `gapscope record`, its own reader must be able to go on.
  if (place->reader != 0) prctl(PR_SET_PTRACER, inherited_channel() != nullptr ? inherited_channel()->reader : 0);
  map_nothing();
  return why;
}
}
#pragma GCC visibility pop

}  // namespace gapscope::inside
