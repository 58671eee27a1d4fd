#include "analyzers/probe/add_probe.h"

#include <fmt/core.h>

namespace gapscope {

void add_probe(Trace& trace, const machine::Probe& probe) {
  for (const char* key : {"gpu_name", "cpu_model"}) {
    const auto* traced = find_fact<std::string>(trace.machine, key);
    const auto* probed = find_fact<std::string>(probe.facts, key);
    if (traced == nullptr || probed == nullptr || *traced == *probed) continue;
    trace.warnings.push_back(fmt::format(
        "The probe is of a machine with {}, but the trace of one with {}; its facts may not apply.", *probed, *traced));
    break;
  }
  trace.machine.insert(probe.facts.begin(), probe.facts.end());
}

}  // namespace gapscope
