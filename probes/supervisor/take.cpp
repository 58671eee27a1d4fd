#include "probes/supervisor/take.h"

#include <sched.h>

namespace gapscope::supervisor {
namespace {

constexpr int64_t kLongestWaitForProbes = 3000 * rec::kMillisecond;

}  // namespace

Take::Take(Supervised& job, outside::Descriptor file)
    : job_(job),
      watchers_(job.channel, job.program, job.settings, job.facts, job.perf ? &*job.perf : nullptr),
      writer_(job.settings, watchers_, std::move(file), job.program, start_) {
  if (job_.settings.of_block) family_.emplace(std::vector{job_.program});
  job_.memory.replay(start_, [this](const auto& record) { writer_.take(record); });
  turn();
  // The watchers' threads inherit the ordinary policy. But compressing takes milliseconds, so this thread must never
  // push one of the program's off its CPU.
  const sched_param no_priority{};
  if (sched_getscheduler(0) == SCHED_BATCH) sched_setscheduler(0, SCHED_OTHER, &no_priority);
  watchers_.start();
  sched_setscheduler(0, SCHED_BATCH, &no_priority);
  job_.channel.recording = true;
  job_.channel.recording_gpu = true;
}

bool Take::awaits_gpu() const {
  return job_.channel.gpu_processes > 0 && job_.channel.gpu_probes == 0 &&
         rec::clock_now() < start_ + kLongestWaitForProbes;
}

bool Take::turn() {
  if (family_) {
    for (const uint32_t pid : family_->update()) watchers_.add_process(pid);
  }
  job_.drain([this](const auto& record) { writer_.take(record); });
  rec::keep_off_launch_cpus(job_.channel);
  return writer_.turn();
}

void Take::end() {
  rec::Channel& channel = job_.channel;
  channel.recording_gpu = false;
  const int64_t patience = rec::clock_now() + kLongestWaitForProbes;
  while (channel.gpu_probes > 0 && rec::clock_now() < patience && job_.pause()) turn();
  channel.recording = false;
  const int64_t end = rec::clock_now();
  watchers_.stop();
  turn();
  if (!job_.memory.saw_libc() && !job_.settings.of_block && !writer_.has_failed()) {
    rec::write_note(channel,
                    "Calls to libc are not recorded: the program did not start, is linked statically, or is set-uid.");
    turn();
  }
  writer_.end(end, job_.runs());
}

}  // namespace gapscope::supervisor
