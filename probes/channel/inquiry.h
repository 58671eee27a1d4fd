#pragma once

#include <atomic>
#include <cstdint>

namespace gapscope::rec {

// How `gapscope inspect` asks the supervisor to look at its job. Only the job's own user can reach the channel.
struct Inquiry {
  enum class State : uint8_t { kNone, kAsked, kAnswered };

  std::atomic<uint32_t> answerer;  // the process that looks; 0 if there is none
  std::atomic<uint32_t> asker;     // one at a time
  std::atomic<State> state;

  int64_t duration;
  bool with_source;

  int descriptor;  // of the recording, in the answerer; negative if it failed
};

}  // namespace gapscope::rec
