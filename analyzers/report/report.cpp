#include "analyzers/report/report.h"

namespace gapscope {

Ns Report::span_ns() const {
  Ns total = 0;
  for (const DeviceSummary& device : devices) total += device.span_ns;
  return total;
}

Ns Report::idle_ns() const {
  Ns total = 0;
  for (const DeviceSummary& device : devices) total += device.idle_ns;
  return total;
}

}  // namespace gapscope
