#pragma once

#include <optional>

#include "probes/machine/facts.h"
#include "probes/outside/perf_watch.h"
#include "probes/supervisor/channel_reader.h"
#include "probes/supervisor/job_memory.h"
#include "probes/supervisor/settings.h"

namespace gapscope::supervisor {

constexpr int64_t kDrainPeriod = 10 * rec::kMillisecond;

// Whether the time has come for something that is done once in each period.
bool is_due(int64_t& next, int64_t period);

// For Channel::reader, in the process that reads the job.
uint32_t reader_to_name();

// The program, as the writer process knows it for the whole run, recorded or not.
class Supervised {
 public:
  // Notes what cannot be recorded here. The supervisor closes `link` when the program ends.
  Supervised(const Settings& its_settings, rec::Channel& its_channel, pid_t pid, int link);

  void let_start();

  // Waits this long at most, and returns whether the program is still running.
  bool pause(int64_t time = kDrainPeriod);
  bool runs() const { return runs_; }

  // Calls visit(record) for all that is new in the channel.
  void drain(const auto& visit) {
    reader_.drain([&]<typename Record>(const Record& record) {
      if constexpr (std::is_same_v<Record, rec::Note>) {
        if (!memory.add_note(record.text)) return;
        tell(record.text);
      }
      memory.add(record);
      visit(record);
    });
    tidy();
  }
  void drain() {
    drain([](const auto& /*record*/) {});
  }

  const Settings& settings;
  rec::Channel& channel;
  const uint32_t program;
  std::optional<outside::PerfWatch> perf;  // it must be set up before the program has threads
  machine::Facts facts;
  JobMemory memory;

 private:
  void tell(std::string_view note) const;
  void tidy();

  int link_;
  ChannelReader reader_;
  bool runs_ = true;
  int64_t next_tidying_ = 0;
};

}  // namespace gapscope::supervisor
