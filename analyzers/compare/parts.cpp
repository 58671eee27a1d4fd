#include <fmt/core.h>

#include <cmath>

#include "analyzers/compare/difference.h"
#include "analyzers/compare/wording.h"
#include "analyzers/words/quantities.h"
#include "analyzers/words/terminal.h"

namespace gapscope {
namespace {

using Key = StepCost::Key;

bool is_named_work(const Key& key) { return key.first != "idle" && key.first != "overlap" && key.first != "other"; }

// A report lumps its smallest kinds of work together, so absence from such a report proves nothing.
bool may_be_lumped(const Key& key, const StepCost& cost) {
  return is_named_work(key) && !cost.parts.contains(key) && cost.parts.contains({"other", ""});
}

bool are_apart(double a, double b, double share) { return std::abs(a - b) > share * std::max(a, b); }

std::string amount_text(double count) {
  return count >= 9.95 ? number_text(std::llround(count)) : fmt::format("{:.2g}", count);
}

std::string from_to(const std::string& from, const std::string& to) { return from == to ? from : from + " → " + to; }

std::string detail_of(const Key& key, const StepCost::Part& base, const StepCost::Part& run) {
  if (key == Key{"idle", "sync_roundtrip"} && std::min(base.count, run.count) >= 0.5) {
    return fmt::format("{} × {} of wake-up latency and launch",
                       from_to(amount_text(base.count), amount_text(run.count)),
                       from_to(time_text(base.ns / base.count), time_text(run.ns / run.count)));
  }
  if (!is_named_work(key) || base.count + run.count == 0) return "";
  const std::string count = from_to(amount_text(base.count), amount_text(run.count)) + " ×";
  const TimePart& from = base.count > 0 ? base.one : run.one;
  const TimePart& to = run.count > 0 ? run.one : base.one;
  // A tiny copy costs next to nothing on the GPU; the call is where its time goes.
  if (key.first == "tiny_copy" && from.call_ns > 0 && to.call_ns > 0) {
    return fmt::format("{} {} a call", count, from_to(duration_text(from.call_ns), duration_text(to.call_ns)));
  }
  if (key.first == "copy" && base.ns > 0 && run.ns > 0 && from.size > 0 && to.size > 0) {
    const auto rate = [](const StepCost::Part& part) {
      return bytes_text(part.one.size * part.count / part.ns * kSecond) + "/s";
    };
    return fmt::format("{} {} at {}", count, from_to(bytes_text(from.size), bytes_text(to.size)),
                       from_to(rate(base), rate(run)));
  }
  return fmt::format("{} {}", count, from_to(duration_text(from.median_ns), duration_text(to.median_ns)));
}

std::vector<PartChange> part_changes(const StepCost& base, const StepCost& run) {
  std::map<Key, PartChange> changes;
  for (const auto& [cost, time] : {std::pair{&base, &PartChange::base_ns}, {&run, &PartChange::run_ns}}) {
    for (const auto& [own_key, part] : cost->parts) {
      const Key key = may_be_lumped(own_key, cost == &base ? run : base) ? Key{"other", ""} : own_key;
      PartChange& change = changes.try_emplace(key, PartChange{key.first, key.second}).first->second;
      change.*time += part.ns;
      change.noise_ns = std::hypot(change.noise_ns, cost->noise_of(part.error_ns));
    }
  }
  const double least = std::max(0.1 * std::abs(run.ns - base.ns), kHardlyDiffers / 2 * std::min(base.ns, run.ns));
  std::vector<PartChange> parts;
  for (auto& [key, change] : changes) {
    change.matters = std::abs(change.delta_ns()) > std::max(change.noise_ns, least);
    change.detail = detail_of(key, base.part(key), run.part(key));
    parts.push_back(std::move(change));
  }
  std::stable_sort(parts.begin(), parts.end(), [](const PartChange& a, const PartChange& b) {
    return std::abs(a.delta_ns()) > std::abs(b.delta_ns());
  });
  return parts;
}

std::string main_reason(const Difference& difference) {
  const PartChange* part = main_part(difference);
  if (part == nullptr) return "";
  const double share = part->delta_ns() / (difference.run_ns - difference.base_ns);
  return fmt::format(" {} is in “{}” ({}).",
                     share > 1.1 || share < 0.5 ? "The largest change"
                     : share >= 0.99            ? "All of it"
                                                : "Most of it",
                     part_title(part->kind, part->name), signed_time_text(part->delta_ns()));
}

std::string difference_summary(const Side& base, const Side& run, const Difference& difference) {
  const char* unit = base.cost.steps > 0 ? "a step" : "in all";
  const std::string times =
      fmt::format("{} {} against {}", time_text(difference.run_ns), unit, time_text(difference.base_ns));
  const std::string change = signed_percent_text(difference.change);
  if (difference.verdict == "same")
    return fmt::format("{} hardly differs from {}: {} ({}).", run.label, base.label, times, change);
  if (difference.verdict == "noise") {
    return fmt::format("{} is within noise of {}: {} ({}, with noise of ±{}). Longer runs would tell more.", run.label,
                       base.label, times, change, percent_text(*difference.noise_ns / difference.base_ns));
  }
  return fmt::format("{} is {} than {}: {}, {}.{}", run.label, difference.verdict, base.label, times,
                     change_text(difference.change), main_reason(difference));
}

// Kinds of work that take a real share of one run's busy time, with how they differ in the other.
std::vector<std::string> work_differences(const Side& base, const Side& run, double& shared) {
  std::map<Key, double> weights;
  for (const Side* side : {&base, &run}) {
    double busy = 0;
    for (const auto& [key, part] : side->cost.parts) busy += is_named_work(key) ? part.ns : 0;
    for (const auto& [key, part] : side->cost.parts) {
      if (is_named_work(key)) weights[key] = std::max(weights[key], share_of(part.ns, busy));
    }
  }
  std::vector<std::pair<double, std::string>> found;
  for (const auto& [key, weight] : weights) {
    const StepCost::Part from = base.cost.part(key);
    const StepCost::Part to = run.cost.part(key);
    const bool lumped = may_be_lumped(key, base.cost) || may_be_lumped(key, run.cost);
    if (lumped || (from.count > 0 && to.count > 0)) shared += weight;
    if (lumped || weight < 0.05) continue;
    const std::string name = (key.first == "tiny_copy" ? "tiny " : "") + shortened(key.second, 48);
    const auto size = [&](const StepCost::Part& part) {
      return key.first == "kernel" ? count_text(part.one.size, "thread") : bytes_text(part.one.size);
    };
    if (from.count == 0 || to.count == 0) {
      found.emplace_back(-weight, fmt::format("only {} has {}", from.count > 0 ? base.label : run.label, name));
    } else if (are_apart(from.count, to.count, 0.1)) {
      found.emplace_back(
          -weight, fmt::format("{} runs {} times against {}", name, amount_text(to.count), amount_text(from.count)));
    } else if (from.one.size > 0 && to.one.size > 0 && are_apart(from.one.size, to.one.size, 0.1)) {
      found.emplace_back(-weight, fmt::format("{} has {} against {}", name, size(to), size(from)));
    }
  }
  std::sort(found.begin(), found.end());
  std::vector<std::string> differences;
  for (size_t i = 0; i < std::min<size_t>(3, found.size()); ++i) differences.push_back(found[i].second);
  return differences;
}

}  // namespace

const PartChange* main_part(const Difference& difference) {
  for (const PartChange& part : difference.parts) {
    if (part.matters && part.delta_ns() * difference.change > 0) return &part;
  }
  return nullptr;
}

Difference split_difference(const Side& base, const Side& run) {
  Difference difference{.base = base.run, .run = run.run, .base_ns = base.cost.ns, .run_ns = run.cost.ns};
  difference.change = run.cost.ns / base.cost.ns - 1;
  if (base.cost.error_ns && run.cost.error_ns) {
    difference.noise_ns = std::hypot(base.cost.noise_of(*base.cost.error_ns), run.cost.noise_of(*run.cost.error_ns));
  }
  const double noise = difference.noise_ns.value_or(0) / base.cost.ns;
  const double size = std::abs(difference.change);
  if (size <= noise && noise >= kHardlyDiffers) {
    difference.verdict = "noise";
  } else {
    difference.verdict = size < kHardlyDiffers ? "same" : difference.change > 0 ? "slower" : "faster";
  }
  difference.parts = part_changes(base.cost, run.cost);
  difference.summary = difference_summary(base, run, difference);
  return difference;
}

std::vector<std::string> workload_warnings(const Side& base, const Side& run) {
  std::vector<std::string> warnings;
  double shared = 0;
  if (const auto differences = work_differences(base, run, shared); !differences.empty()) {
    warnings.push_back(fmt::format(
        "{}: {}.",
        shared < 0.2 ? "The workloads are not the same, and have little in common" : "The workloads are not the same",
        list_text(differences)));
  }
  if (base.cost.steps == 0) {
    warnings.emplace_back(
        "Not every run has repeating steps, so whole runs are compared, and their noise is not known.");
  } else if (base.cost.marker != run.cost.marker) {
    warnings.push_back(fmt::format("A step may not mean the same: “{}” marks one in {}, and “{}” in {}.",
                                   shortened(base.cost.marker, 48), base.label, shortened(run.cost.marker, 48),
                                   run.label));
  }
  if (base.report->devices.size() != run.report->devices.size()) {
    warnings.push_back(fmt::format("{} uses {} and {} uses {}; times are averages over them.", base.label,
                                   count_text(std::ssize(base.report->devices), "GPU"), run.label,
                                   run.report->devices.size()));
  }
  if (base.report->source != run.report->source && !base.report->source.empty() && !run.report->source.empty()) {
    warnings.push_back(fmt::format("The profilers differ ({} and {}), and so may what they add to each call.",
                                   base.report->source, run.report->source));
  }
  return warnings;
}

}  // namespace gapscope
