#pragma once

#include "probes/outside/address_spaces.h"
#include "probes/supervisor/flight_recorder.h"
#include "probes/supervisor/watchers.h"

namespace gapscope::supervisor {

// Carries records to one file, and tells the watchers what they need to know of them.
class Writer {
 public:
  Writer(const Settings& settings, Watchers& watchers, outside::Descriptor file, uint32_t program, int64_t start);

  template <typename Record>
  void take(Record record) {
    if constexpr (std::is_same_v<Record, rec::Watch>) {
      meet_process(record);
    } else if constexpr (std::is_same_v<Record, rec::Gpu>) {
      watchers_.add_gpu(record.uuid);
    } else if constexpr (std::is_same_v<Record, rec::Work>) {
      watchers_.note_work(record);
    } else if constexpr (std::is_same_v<Record, rec::RangeStackPlace>) {
      return watchers_.add_ranges(record);
    } else if constexpr (requires { record.stack.size(); }) {
      record.stack = spaces_.portable(record.pid, record.stack, std::is_same_v<Record, rec::CpuSample>);
    }
    flight_ ? flight_->add(record) : file_.add(record);
  }

  // After each batch of records. Returns whether the file has room for more.
  bool turn();

  void end(int64_t time, bool program_runs_on);

  bool has_failed() const { return !file_.failure().empty(); }

 private:
  void meet_process(const rec::Watch& watch);

  const Settings& settings_;
  Watchers& watchers_;
  RecordingFile file_;
  outside::AddressSpaces spaces_;
  std::optional<FlightRecorder> flight_;
  bool saw_libc_ = false;
  bool out_of_room_ = false;
  int64_t next_write_ = 0;
  int64_t next_tidying_ = 0;
};

}  // namespace gapscope::supervisor
