#include "probes/supervisor/inspection.h"

#include <fmt/core.h>

#include "probes/machine/kernel_files.h"
#include "probes/supervisor/owned_channel.h"
#include "probes/supervisor/supervised.h"
#include "probes/supervisor/writer.h"

namespace gapscope::supervisor {
namespace {

std::string why_unreadable(uint32_t pid) {
  const bool by_yama =
      machine::leading_integer(machine::first_line("/proc/sys/kernel/yama/ptrace_scope")).value_or(0) > 0;
  return fmt::format(
      "There are no stacks, lines or holders of locks, since {} does not let one process read another. Run: sudo "
      "gapscope inspect {}",
      by_yama ? "kernel.yama.ptrace_scope" : "this system", pid);
}

}  // namespace

LookGuide look_for(int64_t duration) {
  return [duration, stop = int64_t{0}](rec::Channel& /*channel*/) mutable {
    if (stop == 0) stop = rec::clock_now() + duration;
    return rec::clock_now() < stop ? Look::kGoesOn : Look::kEnds;
  };
}

bool write_inspection(const Settings& settings, const machine::Facts& facts, outside::Descriptor file,
                      const LookGuide& guide) {
  const OwnedChannel channel;
  ChannelReader reader(*channel);
  const uint32_t first = settings.running.front();
  Watchers watchers(*channel, first, settings, facts, nullptr);
  if (!outside::may_read(first)) rec::write_note(*channel, why_unreadable(first));
  outside::ProcessTree job(settings.running);
  const auto runs_on = [&] {
    for (const uint32_t pid : job.update()) watchers.add_process(pid);
    return std::ranges::any_of(job.members(),
                               [](const auto& one) { return outside::status_of(one.first, one.first).state != 'Z'; });
  };
  bool running = runs_on();
  const int64_t start = rec::clock_now();
  Writer writer(settings, watchers, std::move(file), first, start);
  const auto turn = [&] {
    reader.drain([&](const auto& record) { writer.take(record); });
    return writer.turn();
  };
  watchers.start();
  int64_t asked = start;
  Look look = Look::kGoesOn;
  while (running && turn() && (look = guide(*channel)) == Look::kGoesOn) {
    asked = rec::clock_now();
    std::this_thread::sleep_for(std::chrono::nanoseconds(kDrainPeriod));
    running = runs_on();
  }
  const int64_t end = look == Look::kIsOvertaken ? asked : rec::clock_now();
  watchers.stop();
  turn();
  // A single look ends only now.
  writer.end(asked > start ? end : rec::clock_now(), running && look != Look::kIsOvertaken);
  return running;
}

Settings as_seen_from_outside(Settings settings, uint32_t program) {
  settings.running = {program};
  settings.flight.reset();
  settings.tell = [](const std::string& /*sentence*/) {};
  return settings;
}

}  // namespace gapscope::supervisor
