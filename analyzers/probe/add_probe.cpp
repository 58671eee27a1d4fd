#include "analyzers/probe/add_probe.h"

#include <fmt/core.h>

namespace gapscope {

void add_probe(Trace& trace, const machine::Probe& probe) {
  const auto text = [](const Facts& facts, const char* key) {
    const auto fact = facts.find(key);
    return fact == facts.end() ? nullptr : std::get_if<std::string>(&fact->second);
  };
  for (const char* key : {"gpu_name", "cpu_model"}) {
    const std::string* traced = text(trace.machine, key);
    const std::string* probed = text(probe.facts, key);
    if (traced == nullptr || probed == nullptr || *traced == *probed) continue;
    trace.warnings.push_back(fmt::format(
        "The probe is of a machine with {}, but the trace of one with {}; its facts may not apply.", *probed, *traced));
    break;
  }
  trace.machine.insert(probe.facts.begin(), probe.facts.end());
}

}  // namespace gapscope
