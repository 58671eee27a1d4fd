// Carries gapscope.step() and gapscope.phase() to whatever records this process.
#include <cstdlib>

#include "probes/channel/pen.h"
#include "probes/inside/block.h"
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangeStartA(name) 0
#define nvtxRangeEnd(id) static_cast<void>(id)
#endif

namespace gapscope::inside {
namespace {

void write_mark(const char* name, int64_t start, uint32_t tid, bool open) {
  rec::Annotation mark{rec::on_this_thread(start, rec::clock_now()), name, open};
  mark.tid = tid;
  for (rec::Channel* channel : {block_channel(), inherited_channel()}) {
    if (channel != nullptr && channel->recording) rec::write_once(*channel, mark);
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// A flag that is set while the gapscope that started this process is recording; null if none did. Reading it costs
// Python far less than a call.
const void* gapscope_recording_flag() {
  return inherited_channel() != nullptr ? &inherited_channel()->recording : nullptr;
}

// `start` is on the monotonic clock. Returns the id of an NVTX range, for other profilers.
uint64_t gapscope_begin_mark(const char* name, int64_t start, uint32_t tid) {
  write_mark(name, start, tid, true);
  return inherited_channel() == nullptr ? nvtxRangeStartA(name) : 0;
}

void gapscope_end_mark(const char* name, int64_t start, uint32_t tid, uint64_t id) {
  write_mark(name, start, tid, false);
  if (inherited_channel() == nullptr) nvtxRangeEnd(id);
}
}
#pragma GCC visibility pop

}  // namespace gapscope::inside
