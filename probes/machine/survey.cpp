#include "probes/machine/survey.h"

#include <dlfcn.h>

namespace gapscope::machine {
namespace {

// Returns the PCI address of the GPU that was measured, if one was.
std::string measure_gpu(Survey& survey, const SurveySettings& settings) {
  std::string pci_address;
  if (settings.gpu_library.empty()) {
    survey.skipped.push_back({"GPU", "--host-only was given"});
  } else if (!std::filesystem::exists(settings.gpu_library)) {
    survey.skipped.push_back({"GPU", "this gapscope was built without the CUDA toolkit"});
  } else if (void* entry = dlopen(settings.gpu_library.c_str(), RTLD_NOW);
             entry != nullptr && (entry = dlsym(entry, "gapscope_measure_gpu")) != nullptr) {
    reinterpret_cast<decltype(&gapscope_measure_gpu)>(entry)(survey, settings, pci_address);
  } else {
    survey.skipped.push_back({"GPU", dlerror()});
  }
  return pci_address;
}

}  // namespace

Survey survey_machine(const SurveySettings& settings) {
  Survey survey{.facts = host_facts()};
  survey.facts.merge(disk_facts(settings.folder));
  const std::string pci_address = measure_gpu(survey, settings);
  // Straight after the load, since an idle GPU lowers its clocks and its PCIe link.
  const std::string unmeasured = settings.device == 0 ? "" : std::to_string(settings.device);
  survey.facts.merge(gpu_facts(pci_address.empty() ? unmeasured : pci_address));
  measure_wakeups(survey, settings.budget_ns);
  measure_memory(survey, settings.budget_ns);
  measure_disk(survey, settings.budget_ns, settings.folder);
  return survey;
}

}  // namespace gapscope::machine
