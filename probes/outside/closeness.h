#pragma once

#include <cstdint>

namespace gapscope::outside {

// How much there is to find out from outside that no probe will report.
enum class Closeness : uint8_t {
  kNone,
  kWaits,     // the job has gone quiet
  kGpuWaits,  // its GPU work does not end, so a thread that runs may be waiting too
  kAll,       // it has no probes
};

}  // namespace gapscope::outside
