#include "probes/cupti/overdue.h"

#include <algorithm>
#include <utility>

namespace gapscope::cupti {
namespace {

// Buffers are sized to fill well within one period of flushing.
constexpr int kFlushesOfPatience = 3;

}  // namespace

// A copy is read only if the buffer is still the same a period later, so that it holds no record that is half written.
void Overdue::look(BufferPool& pool, Translator& translator, int64_t from) {
  for (const BufferPool::Buffer buffer : pool.lent()) {
    Kept& kept = kept_[buffer.data()];
    if (++kept.flushes < kFlushesOfPatience) continue;
    if (!std::ranges::equal(kept.copy, buffer)) {
      kept.copy.assign(buffer.begin(), buffer.end());
      kept.copy_is_read = false;
      continue;
    }
    if (!std::exchange(kept.copy_is_read, true)) translator.translate_early(kept.copy, from, kept.progress);
    if (kept.progress.overdue) translator.say_overdue(*kept.progress.overdue);
  }
}

Translator::Progress Overdue::close(BufferPool::Buffer buffer) {
  const auto kept = kept_.extract(buffer.data());
  return kept ? std::move(kept.mapped().progress) : Translator::Progress();
}

}  // namespace gapscope::cupti
