#pragma once

#include <cstdint>
#include <optional>

#include "probes/outside/descriptor.h"

namespace gapscope::supervisor {

// A few seconds that a watch has recorded.
struct Capture {
  enum class Reason : uint8_t {
    kRoutine,
    kSlowdown,
    kStandstill,  // a look from outside, and no burst
  };

  Reason reason = Reason::kRoutine;
  outside::Descriptor recording;
  double launches_a_second = 0;    // during it
  double share_of_usual_pace = 1;  // before it
  int64_t quiet_for = 0;           // at its end
};

// About one second of the run.
struct Pulse {
  int64_t length = 0;
  uint64_t launches = 0;
  std::optional<double> utilisation;
};

// Makes sense of what a watch finds. It is called from one thread, which it must not hold up.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  virtual bool is_busy() const = 0;

  virtual void add(Capture capture) = 0;
  virtual void add(const Pulse& pulse) = 0;

  // Launches have resumed. `stall` is 0 if the standstill was none: brief, part of start-up, or a wait for the GPU.
  virtual void resume(int64_t stall) = 0;

  // Returns when all is said.
  virtual void finish() = 0;
};

}  // namespace gapscope::supervisor
