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
           " per call on the host";
  }
  if (key.first == "copy" && std::max(base.one.size, run.one.size) > 0) {
    return times_each(base, run, [](const Part& part) {
      return bytes_text(part.one.size) + " at " + bytes_text(share_of(part.one.size * part.count, part.ns) * kSecond) +
             "/s";
    });
  }
  return times_each(base, run, [](const Part& part) { return duration_text(part.one.median_ns); });
}

}  // namespace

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

const PartChange* main_part(const Difference& difference) {
  for (const PartChange& part : difference.parts) {
    if (part.matters && part.delta_ns() * difference.change > 0) return &part;
  }
  return nullptr;
}

}  // namespace gapscope
