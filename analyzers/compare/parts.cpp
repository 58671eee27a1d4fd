#include <fmt/core.h>

#include <cmath>

#include "analyzers/compare/difference.h"
#include "analyzers/compare/wording.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

// "32 × 5.10 µs → 18.2 µs", or "32 × 5.10 µs → 1 × 3.30 µs" if the counts differ too.
template <typename Each>
std::string times_each(const StepCost::Part& base, const StepCost::Part& run, const Each& each) {
  const auto whole = [&](const StepCost::Part& part) {
    return part.count > 0 ? amount_text(part.count) + " × " + each(part) : "none";
  };
  if (amount_text(base.count) != amount_text(run.count)) return whole(base) + " → " + whole(run);
  return each(base) == each(run) ? whole(base) : whole(base) + " → " + each(run);
}

std::string detail_of(const PartKey& key, const StepCost::Part& base, const StepCost::Part& run) {
  using Part = StepCost::Part;
  if (key == PartKey{"idle", id_of(Cause::kSyncRoundtrip)} && std::min(base.count, run.count) >= 0.5) {
    return times_each(base, run, [](const Part& part) { return time_text(part.ns / part.count); }) +
           " of wake-up latency and launch";
  }
  if (!is_named_work(key) || base.count + run.count <= 0) return "";
  // A tiny copy costs next to nothing on the GPU; the call is where its time goes.
  if (key.first == "tiny_copy" && std::max(base.one.call_ns, run.one.call_ns) > 0) {
    return times_each(base, run, [](const Part& part) { return duration_text(part.one.call_ns); }) +
           " a call on the host";
  }
  if (key.first == "copy" && std::max(base.one.size, run.one.size) > 0) {
    return times_each(base, run, [](const Part& part) {
      return bytes_text(part.one.size) + " at " + bytes_text(share_of(part.one.size * part.count, part.ns) * kSecond) +
             "/s";
    });
  }
  return times_each(base, run, [](const Part& part) { return duration_text(part.one.median_ns); });
}

std::vector<PartChange> part_changes(const StepCost& base, const StepCost& run) {
  std::map<PartKey, PartChange> changes;
  for (const auto& [cost, time] : {std::pair{&base, &PartChange::base_ns}, {&run, &PartChange::run_ns}}) {
    for (const auto& [own_key, part] : cost->parts) {
      const PartKey key = may_be_lumped(own_key, cost == &base ? run : base) ? PartKey{"other", ""} : own_key;
      PartChange& change = changes.try_emplace(key, PartChange{key.first, key.second}).first->second;
      change.*time += part.ns;
      change.noise_ns = std::hypot(change.noise_ns, cost->noise_of(part.error_ns));
    }
  }
  // To matter, a part must move by a tenth of the whole difference, and by more than runs of one program do.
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

}  // namespace gapscope
