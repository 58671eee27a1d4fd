#include <fmt/core.h>

#include <cmath>

#include "analyzers/compare/difference.h"
#include "analyzers/compare/wording.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {
namespace {

// As shares of the busy time.
constexpr double kLeastWeight = 0.05;
constexpr double kLittleInCommon = 0.2;

bool are_apart(double a, double b) { return std::abs(a - b) > 0.1 * std::max(a, b); }

// Each kind of work, with its larger share of the two runs' busy time.
std::map<PartKey, double> work_weights(const StepCost& base, const StepCost& run) {
  std::map<PartKey, double> weights;
  for (const StepCost* cost : {&base, &run}) {
    double busy = 0;
    for (const auto& [key, part] : cost->parts) busy += is_named_work(key) ? part.ns : 0;
    for (const auto& [key, part] : cost->parts) {
      if (is_named_work(key)) weights[key] = std::max(weights[key], share_of(part.ns, busy));
    }
  }
  return weights;
}

// Empty if the two runs do this work alike.
std::string work_difference(const PartKey& key, const Side& base, const Side& run) {
  const StepCost::Part from = base.cost.part(key);
  const StepCost::Part to = run.cost.part(key);
  const std::string name = work_name(key.first, key.second);
  if (from.count == 0 || to.count == 0) return fmt::format("{} is {}", name, from.count > 0 ? "missing" : "new");
  if (are_apart(from.count, to.count))
    return fmt::format("{} runs {} times instead of {}", name, amount_text(to.count), amount_text(from.count));
  if (from.one.size == 0 || to.one.size == 0 || !are_apart(from.one.size, to.one.size)) return "";
  const auto size = [&](const StepCost::Part& part) {
    return key.first == "kernel" ? count_text(part.one.size, "thread") : bytes_text(part.one.size);
  };
  return fmt::format("{} {} {} instead of {}", name, key.first == "kernel" ? "is launched with" : "has a size of",
                     size(to), size(from));
}

// Names the three weightiest differences, or is empty.
std::string unlike_work_warning(const Side& base, const Side& run) {
  std::multimap<double, std::string, std::greater<>> found;
  double shared = 0;
  for (const auto& [key, weight] : work_weights(base.cost, run.cost)) {
    const bool lumped = may_be_lumped(key, base.cost) || may_be_lumped(key, run.cost);
    if (lumped || (base.cost.parts.contains(key) && run.cost.parts.contains(key))) shared += weight;
    if (lumped || weight < kLeastWeight) continue;
    if (std::string text = work_difference(key, base, run); !text.empty()) found.emplace(weight, std::move(text));
  }
  std::vector<std::string> differences;
  for (auto next = found.begin(); next != found.end() && differences.size() < 3; ++next)
    differences.push_back(next->second);
  if (differences.empty()) return "";
  return fmt::format("The workloads are not the same{}: in a {} of {}, {}.",
                     shared < kLittleInCommon ? ", and have little in common" : "", base.unit, run.label,
                     list_text(differences));
}

}  // namespace

std::vector<std::string> workload_warnings(const Side& base, const Side& run, std::optional<double> work_ratio) {
  std::vector<std::string> warnings;
  if (work_ratio) {
    warnings.push_back(fmt::format("The steps are not the same: a step of {} does about {} times as much work.",
                                   run.label, amount_text(*work_ratio)));
  } else if (std::string unlike = unlike_work_warning(base, run);
             !unlike.empty() && (base.unit == kPerStep || base.unit == kPerRun)) {
    warnings.push_back(std::move(unlike));
  }
  if (base.report->serves_requests() || run.report->serves_requests())
    warnings.emplace_back(
        "Time spent waiting for requests is left out, so this compares the time to serve them, not how many are "
        "served.");
  if (base.unit == kPerRun)
    warnings.emplace_back(
        "The runs have no steps that can be matched, so whole runs are compared, and their noise is not known.");
  if (base.report->devices.size() != run.report->devices.size()) {
    warnings.push_back(fmt::format("{} uses {} and {} uses {}; times are averages over them.", base.label,
                                   count_text(std::ssize(base.report->devices), "GPU"), run.label,
                                   run.report->devices.size()));
  }
  if (base.report->source != run.report->source && !base.report->source.empty() && !run.report->source.empty()) {
    warnings.push_back(fmt::format("The runs used different profilers ({} and {}), whose overhead per call may differ.",
                                   base.report->source, run.report->source));
  }
  return warnings;
}

}  // namespace gapscope
