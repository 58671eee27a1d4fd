#pragma once

#include <filesystem>

#include "probes/supervisor/observer.h"
#include "probes/supervisor/settings.h"

namespace gapscope {

struct WatchOutputs {
  std::filesystem::path folder;
  uint64_t max_bytes = 0;
  std::filesystem::path metrics;  // empty for none
  std::optional<int64_t> rank;
};

// Analyses each capture on a thread of its own, and prints and saves what is new.
std::shared_ptr<supervisor::Observer> make_watch_observer(const supervisor::Settings& settings,
                                                          const WatchOutputs& outputs);

}  // namespace gapscope
