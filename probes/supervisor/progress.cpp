#include "probes/supervisor/progress.h"

#include <algorithm>

#include "probes/outside/proc.h"
#include "probes/outside/utilisation_watch.h"

namespace gapscope::supervisor {
namespace {

// A process that launched this long before the others, as while it set the job up, is not expected to go on.
constexpr int64_t kLately = 10'000 * rec::kMillisecond;

}  // namespace

Progress ProgressMeter::read(int64_t now) {
  threads_.resize(std::min<size_t>(channel_.launchers.used, rec::Launchers::kSlots));
  Progress progress{.is_uncounted = channel_.has_uncounted_launches};
  for (size_t i = 0; i < threads_.size(); ++i) {
    const uint64_t launches = channel_.launchers.slots[i].launches;
    if (launches != threads_[i].launches) threads_[i] = {launches, launched_at_ = now};
    progress.launches += launches;
  }
  progress.awaits_gpu = launched_at_ != now && stalled().empty();
  return progress;
}

std::vector<rec::Stalled> ProgressMeter::stalled() const {
  std::map<uint32_t, size_t> last_of;
  for (size_t i = 0; i < threads_.size(); ++i) {
    if (threads_[i].launched_at == 0 || threads_[i].launched_at < launched_at_ - kLately) continue;
    size_t& last = last_of.try_emplace(channel_.launchers.slots[i].pid, i).first->second;
    if (threads_[i].launched_at > threads_[last].launched_at) last = i;
  }
  for (size_t i = 0; i < threads_.size(); ++i) {
    if (channel_.launchers.slots[i].in_call) last_of.erase(channel_.launchers.slots[i].pid);
  }
  std::vector<rec::Stalled> found;
  found.reserve(last_of.size());
  for (const auto& [pid, i] : last_of) found.push_back({{pid, channel_.launchers.slots[i].tid}});
  return found;
}

std::optional<double> ProgressMeter::utilisation() {
  for (size_t i = 0; i < threads_.size(); ++i) {
    const uint32_t pid = channel_.launchers.slots[i].pid;
    if (channel_.launchers.slots[i].tid != 0 && pid != 0 && !gpus_.contains(pid))
      nvml_.call("nvmlDeviceGetHandleByIndex_v2", outside::gpu_of(nvml_, pid), &gpus_[pid]);
  }
  double sum = 0;
  int count = 0;
  for (const auto& [pid, gpu] : gpus_) {
    unsigned rates[2] = {};
    if (gpu == nullptr || !nvml_.call("nvmlDeviceGetUtilizationRates", gpu, &rates[0])) continue;
    sum += std::min(rates[0], 100U) / 100.0;
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

void ProgressMeter::forget_ended() {
  for (size_t i = 0; i < threads_.size(); ++i) {
    rec::Launchers::Slot& slot = channel_.launchers.slots[i];
    if (slot.tid == 0 || slot.pid == 0 || outside::exists(slot.pid, slot.tid)) continue;
    slot.in_call = false;
    slot.pid = 0;
    slot.tid = 0;
    threads_[i].launched_at = 0;
  }
  std::erase_if(gpus_, [](const auto& entry) { return !outside::exists(entry.first, entry.first); });
}

}  // namespace gapscope::supervisor
