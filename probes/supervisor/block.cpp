#include "probes/supervisor/block.h"

#include <sys/prctl.h>
#include <sys/socket.h>

#include "probes/supervisor/inspection.h"
#include "probes/supervisor/loops.h"
#include "probes/supervisor/owned_channel.h"

namespace gapscope::supervisor {
namespace {

// Where CUPTI cannot be had. The block's own notes and marks are passed on.
void inspect_block(Supervised& job, outside::Descriptor file) {
  bool started = false;
  write_inspection(as_seen_from_outside(job.settings, job.program), job.facts, std::move(file),
                   [&](rec::Channel& inspection) {
                     if (!std::exchange(started, true)) {
                       job.channel.recording = true;
                       job.let_start();
                     }
                     const bool goes_on = job.pause(0);
                     job.drain([&](const auto& record) { rec::write_once(inspection, record); });
                     return goes_on ? Look::kGoesOn : Look::kIsOvertaken;
                   });
}

}  // namespace

void record_block(const Settings& settings, outside::Descriptor file, int link) {
  prctl(PR_SET_NAME, "[gapscope]");
  outside::allow_many_descriptors();
  const pid_t program = getppid();
  const OwnedChannel channel;
  channel->supervisor = static_cast<uint32_t>(program);
  channel->reader = reader_to_name();
  channel->range.by = rec::CaptureRange::By::kBlock;
  settings.cupti.copy(channel->cupti_path, sizeof channel->cupti_path - 1);
  Supervised job(settings, *channel, program, link);
  const std::string line = channel.path() + "\n";
  if (char opened = 0; send(link, line.data(), line.size(), MSG_NOSIGNAL) < 0 || read(link, &opened, 1) != 1) return;
  channel->range.opened ? record_program(job, std::move(file)) : inspect_block(job, std::move(file));
  channel->end();
}

}  // namespace gapscope::supervisor
