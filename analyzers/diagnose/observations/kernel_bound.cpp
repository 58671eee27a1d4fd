#include <fmt/core.h>

#include <cmath>

#include "analyzers/diagnose/observations/kernel_times.h"
#include "analyzers/diagnose/observations/profiled_kernels.h"
#include "analyzers/diagnose/observations/rules.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"
#include "collectors/model/collectives.h"
#include "collectors/support/subprocess.h"

namespace gapscope {

const Topic kKernelBound = {
    "kernel_bound",
    "One kernel takes most of the time",
    "The GPU is busy, mostly with one kernel. Nothing on the host can speed this up. Only hardware counters can tell "
    "whether the kernel uses the GPU well.",
    "The GPU is at most 10% idle, and one kernel takes two thirds of the time or more.",
    "A kernel that polls for the host looks the same. NCCL kernels are left out, because they last until the slowest "
    "rank arrives.",
    "Run the ncu command in the report (--all shows it), and give its CSV to 'gapscope analyze --ncu FILE'."};

namespace {

// A shorter kernel is still reported, but stays out of the headline.
constexpr Ns kSlowKernel = 5 * kMs;
// Under one block of this size for each multiprocessor, part of the GPU has nothing to do.
constexpr int64_t kThreadsPerMultiprocessor = 128;

std::string rate_text(double per_second) {
  if (per_second >= 1e9) return fmt::format("{:.1f} billion", per_second / 1e9);
  return per_second >= 1e6 ? fmt::format("{:.1f} million", per_second / 1e6) : number_text(std::llround(per_second));
}

bool has_siblings(const Trace& trace, const KernelTime& kernel) {
  const auto found = trace.instances.find(kernel.name);
  return found != trace.instances.end() && found->second.size() > 1;
}

// ncu picks kernels by their bare name, so one instance of a template is reached by skipping the launches before it.
std::string counters_command(const Trace& trace, const Device& device, const KernelTime& kernel) {
  const std::string name = shell_quoted(bare_kernel_name(trace[kernel.name]));
  if (trace.platform == Platform::kRocm)
    return fmt::format("rocprof-compute profile -n kernel -k {} -- YOUR_PROGRAM", name);
  int64_t skipped = 0;
  for (const GpuWork& work : device.work) {
    if (work.name == kernel.name && work.instance == kernel.instance) break;
    skipped += work.name == kernel.name ? 1 : 0;
  }
  return fmt::format(
      "ncu --csv --log-file ncu.csv --clock-control none {} --kernel-name={} --metrics {} YOUR_PROGRAM",
      has_siblings(trace, kernel) ? fmt::format("--launch-skip {} --launch-count 1", skipped) : "--launch-count 3",
      name, ncu_metrics());
}

std::string advice_from(const KernelProfile& profile) {
  constexpr double kNearPeak = 60;
  if (profile.busiest_atomic_unit >= std::max({kNearPeak, profile.compute, profile.memory})) {
    return "Atomic operations limit it: do fewer, by summing within each block first.";
  }
  if (std::max(profile.compute, profile.memory) < kNearPeak) {
    return "Neither compute nor memory is near its peak, so the kernel is stalling: 'ncu --set full' shows why.";
  }
  return profile.memory > profile.compute
             ? "Memory bandwidth limits it: move fewer bytes, with smaller types or by fusing it with its neighbours."
             : "Arithmetic limits it: do less of it, or use lower precision.";
}

void add_thread_evidence(Observation& observation, const Trace& trace, const KernelTime& kernel) {
  const int64_t each = std::llround(kernel.threads / static_cast<double>(kernel.launches));
  const double rate = kernel.threads * kSecond / static_cast<double>(kernel.time);
  observation.figures["threads_per_s"] = rate;
  observation.evidence.push_back(
      fmt::format("It runs {} GPU threads per second, {} per launch.", rate_text(rate), number_text(each)));
  const auto* multiprocessors = find_fact<int64_t>(trace.machine, "gpu_sm_count");
  if (multiprocessors != nullptr && each / kThreadsPerMultiprocessor < *multiprocessors) {
    observation.evidence.push_back(fmt::format("That is too few to fill {} multiprocessors.", *multiprocessors));
  }
}

}  // namespace

std::optional<Observation> find_kernel_bound(const Trace& trace, const DeviceGaps& device,
                                             const std::vector<KernelProfile>& profiles) {
  if (device.idle_ns > device.span_ns / 10) return std::nullopt;
  const std::vector<KernelTime> kernels = kernel_times(trace, device);
  if (kernels.empty() || kernels.front().time < device.span_ns / 3 * 2) return std::nullopt;
  const KernelTime& kernel = kernels.front();
  const std::string name = bare_kernel_name(trace[kernel.name]);
  if (collective_named(name)) return std::nullopt;

  const Ns each = kernel.time / kernel.launches;
  const double share = share_of(kernel.time, device.span_ns);
  Observation observation = observation_of(kKernelBound);
  observation.summary = fmt::format("The kernel {} runs for {} ({} of the time).", shortened(name, 60),
                                    duration_text(kernel.time), percent_text(share));
  observation.headline = each >= kSlowKernel && !has_stalls(device);
  observation.cost_ns = kernel.time;
  observation.evidence = {fmt::format("The trace has {} of it, averaging {}.", count_text(kernel.launches, "launch"),
                                      duration_text(each, 2))};
  if (has_siblings(trace, kernel))
    observation.evidence.push_back("The template instance is " +
                                   shortened(trace.full_name({kernel.name, kernel.instance}), 200) + ".");
  const std::string command = counters_command(trace, *device.device, kernel);
  observation.figures = {{"kernel", name},
                         {"launch_count", kernel.launches},
                         {"mean_ns", each},
                         {"span_share", share},
                         {"command", command}};
  if (kernel.threads > 0) add_thread_evidence(observation, trace, kernel);
  observation.fix =
      (trace.platform == Platform::kRocm
           ? "Read its hardware counters to see what limits it: "
           : "Read its hardware counters to see what limits it, then add --ncu ncu.csv to this analysis: ") +
      command;
  if (const KernelProfile* profile = profile_of(profiles, trace[kernel.name])) {
    observation.evidence.push_back(fmt::format(
        "ncu measures compute at {:.0f}% of peak, memory at {:.0f}% and the busiest atomic unit at {:.0f}%.",
        profile->compute, profile->memory, profile->busiest_atomic_unit));
    observation.fix = advice_from(*profile);
    observation.figures.erase("command");
    // The more exact observation then has the headline.
    observation.headline = observation.headline && !is_contended(*profile);
  }
  return observation;
}

}  // namespace gapscope
