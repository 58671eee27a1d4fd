#include "analyzers/diagnose/pipeline/add_survey.h"

#include <fmt/core.h>

namespace gapscope {

void add_survey(Trace& trace, const machine::Survey& survey) {
  for (const char* key : {"gpu_name", "cpu_model"}) {
    const auto* traced = find_fact<std::string>(trace.machine, key);
    const auto* surveyed = find_fact<std::string>(survey.facts, key);
    if (traced == nullptr || surveyed == nullptr || *traced == *surveyed) continue;
    trace.warnings.push_back(
        fmt::format("The probe is of a machine with {}, but the trace of one with {}; its facts may not apply.",
                    *surveyed, *traced));
    break;
  }
  trace.machine.insert(survey.facts.begin(), survey.facts.end());
}

}  // namespace gapscope
