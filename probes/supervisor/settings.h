#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "probes/channel/capture_range.h"
#include "probes/outside/code_copies.h"

namespace gapscope::supervisor {

// Times are in nanoseconds.
struct FlightSettings {
  int64_t threshold = 0;  // gaps at least this long are kept
  int64_t margin = 0;     // with this much before and after
};

struct WatchSettings {
  int64_t burst = 0;
  int64_t every = 0;            // from one routine burst to the next
  bool every_is_fixed = false;  // by the user, whatever that costs
  int64_t hang_after = 0;
  int most_bursts = 0;  // of each process
};

class Observer;

struct Settings {
  std::vector<std::string> command;
  std::vector<uint32_t> running;  // in its place: the processes of a job that has no probes
  bool of_block = false;          // or: our parent records a block of its own code, with the CUPTI probe only
  std::filesystem::path output;
  std::filesystem::path probe_folder;
  std::string version;
  std::string cupti;  // the library to use; empty to look for one
  int64_t delay = 0;
  std::optional<int64_t> duration;
  rec::CaptureRange::By range_by = rec::CaptureRange::By::kNothing;
  uint32_t first_step = 0;
  uint32_t steps = 0;
  std::optional<FlightSettings> flight;
  std::optional<WatchSettings> watch;                        // in place of one recording
  std::function<std::shared_ptr<Observer>()> make_observer;  // of a watch, in the process that does it
  std::optional<uint64_t> max_bytes;
  bool keeps_stdout = false;  // for a report at the end
  bool use_perf = true;
  bool with_source = true;  // the text of the lines that stacks name
  outside::CodeCopies copies;
  std::function<void(const std::string& sentence)> tell;  // shows the user a message

  // CUPTI is then never switched, so the driver's calls need no hooks.
  bool records_whole_run() const {
    return !watch && delay == 0 && !duration && range_by == rec::CaptureRange::By::kNothing;
  }
};

}  // namespace gapscope::supervisor
