#include "probes/cupti/relay.h"

#include <utility>

#include "probes/cupti/overdue.h"
#include "probes/cupti/translator.h"
#include "probes/format/job_place.h"

namespace gapscope::cupti {

int64_t announce_gpu_probe(rec::Channel& channel) {
  const int64_t time = rec::clock_now();
  const rec::Event now = rec::on_this_thread(time, time);
  if (const auto place = rec::own_job_place()) rec::write_once(channel, rec::Rank{now, place->rank, place->world_size});
  rec::write_once(channel, rec::Watch{now, rec::Watch::What::kGpu});
  return time;
}

bool relay_records(Attachment& attachment, rec::Channel& channel, int64_t keep_from,
                   const std::function<bool()>& pause) {
  constexpr int64_t kFlushPeriod = 200 * rec::kMillisecond;
  const Library& library = attachment.library();
  BufferPool& pool = attachment.pool();
  Translator translator(library, channel);
  Overdue overdue;
  size_t bytes = 0;
  for (int64_t flushed = rec::clock_now(); pause();) {
    const int64_t now = rec::clock_now();
    const bool due = now - flushed >= kFlushPeriod;
    if (due) library.cuptiActivityFlushAll(0);
    for (const auto buffer : pool.collect()) {
      translator.translate(buffer, keep_from, overdue.close(buffer));
      pool.recycle(buffer);
      bytes += buffer.size();
    }
    if (!due) continue;
    overdue.look(pool, translator, keep_from);
    translator.count_dropped();
    pool.fit_to_rate(1e9 * static_cast<double>(std::exchange(bytes, 0)) / static_cast<double>(now - flushed));
    flushed = now;
  }
  library.cuptiActivityFlushAll(0);
  library.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  // These are not lent again before CUPTI is detached: it may still hold pointers to the records of unfinished work.
  for (const auto buffer : pool.collect()) translator.translate(buffer, keep_from, overdue.close(buffer));
  translator.count_dropped();
  translator.finish();
  return translator.saw_graphs();
}

}  // namespace gapscope::cupti
