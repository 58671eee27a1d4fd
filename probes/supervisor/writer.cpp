#include "probes/supervisor/writer.h"

#include <fmt/core.h>

#include "probes/supervisor/supervised.h"

namespace gapscope::supervisor {
namespace {

constexpr int64_t kWritePeriod = 200 * rec::kMillisecond;
constexpr int64_t kForgettingPeriod = 1000 * rec::kMillisecond;

}  // namespace

Writer::Writer(const Settings& settings, Watchers& watchers, outside::Descriptor file, uint32_t program, int64_t start)
    : settings_(settings),
      watchers_(watchers),
      file_(std::move(file), settings.max_bytes),
      spaces_([this](const rec::Module& module) { file_.add(module); }) {
  if (settings.flight) flight_.emplace(*settings.flight, file_);
  const int64_t epoch = rec::clock_now(CLOCK_REALTIME) - rec::clock_now() + start;
  file_.add(rec::Session{{program, 0, start, start},
                         settings_.version,
                         static_cast<uint64_t>(epoch),
                         static_cast<uint64_t>(watchers_.sample_period()),
                         !settings_.running.empty(),
                         settings_.of_block && settings_.running.empty()});
}

bool Writer::turn() {
  if (is_due(next_write_, kWritePeriod)) {
    if (flight_) flight_->advance(rec::clock_now());
    file_.flush();
  }
  if (is_due(next_tidying_, kForgettingPeriod)) spaces_.forget_ended();
  if (!out_of_room_ && (file_.full() || (!flight_ && file_.nearly_full()))) {
    out_of_room_ = true;
    take(rec::Note{{}, kEndedEarly});
    if (!settings_.watch) settings_.tell(std::string(kEndedEarly));
  }
  return !out_of_room_ && !has_failed();
}

void Writer::end(int64_t time, bool program_runs_on) {
  if (flight_) flight_->finish();
  file_.finish(time, program_runs_on);
  if (!has_failed()) return;
  settings_.tell(fmt::format("Recording has stopped, because {} cannot be written: {}. The program is not affected.",
                             settings_.output.string(), file_.failure()));
}

void Writer::meet_process(const rec::Watch& watch) {
  const bool has_libc = watch.what == rec::Watch::What::kLibc;
  if (!has_libc && watch.what != rec::Watch::What::kGpu) return;
  saw_libc_ = saw_libc_ || has_libc;
  spaces_.begin(watch.pid);
  if (has_libc || (!saw_libc_ && !settings_.of_block)) watchers_.add_process(watch.pid);
}

}  // namespace gapscope::supervisor
