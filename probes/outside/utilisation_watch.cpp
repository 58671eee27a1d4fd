#include "probes/outside/utilisation_watch.h"

#include <fmt/core.h>

#include <algorithm>

#include "probes/outside/gpu_jobs.h"

namespace gapscope::outside {

// By its mappings, since NVML's list of processes has other numbers than a container's.
unsigned gpu_of(const machine::Nvml& nvml, uint32_t pid) {
  const std::vector<Mapping> mappings = mappings_of(pid);
  std::pair<ptrdiff_t, unsigned> most{0, 0};
  machine::NvmlDevice gpu = nullptr;
  for (unsigned index = 0; nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &gpu); ++index) {
    const std::string path = fmt::format("/dev/nvidia{}", nvml.number("nvmlDeviceGetMinorNumber", gpu).value_or(index));
    if (const auto count = std::ranges::count(mappings, path, &Mapping::path); count > most.first)
      most = {count, index};
  }
  return most.second;
}

void UtilisationWatch::meet(uint32_t pid) {
  if (!uses_gpu(pid)) return;
  if (const auto place = place_in_job(pid, symbols_))
    pen_.write(channel_, rec::Rank{{pid}, place->rank, place->world_size});
  const unsigned index = gpu_of(nvml_, pid);
  machine::NvmlDevice& gpu = gpus_[pid];
  const bool known = nvml_.call("nvmlDeviceGetHandleByIndex_v2", index, &gpu);
  pen_.write(channel_, rec::Gpu{{pid}, index, "", known ? nvml_.text("nvmlDeviceGetName", gpu) : ""});
}

void UtilisationWatch::poll(int64_t now) {
  for (const uint32_t pid : added_.take()) meet(pid);
  for (const auto& [pid, gpu] : gpus_) {
    if (unsigned rates[2] = {}; gpu != nullptr && nvml_.call("nvmlDeviceGetUtilizationRates", gpu, &rates[0]))
      pen_.write(channel_, rec::Utilisation{{pid, 0, now, now}, rates[0], rates[1]});
  }
}

}  // namespace gapscope::outside
