#include "analyzers/diagnose/advice/situation.h"

#include "analyzers/diagnose/cases/actors.h"
#include "analyzers/diagnose/gaps/gaps.h"
#include "collectors/support/shares.h"
#include "collectors/support/text.h"

namespace gapscope {

double Situation::share_in(const char* pattern) const {
  double share = matches(pattern, culprit().call) || matches(pattern, called_operator) ? 1 : 0;
  for (const auto& [label, part] : labels) {
    if (part > share && matches(pattern, label)) share = part;
  }
  return share;
}

bool Situation::is_in(const char* pattern) const { return share_in(pattern) >= kTellingShare; }

bool Situation::line_has(std::string_view code) const {
  const std::string_view line = culprit().source;
  return holds(line.substr(0, line.find('#')), code);
}

bool Situation::prints() const { return (is_in("put*") || is_in("*printf")) && culprit().path.empty(); }

bool Situation::is_set_up() const {
  constexpr int64_t kFewCalls = 3;
  constexpr Ns kSlowSetUp = 100 * kMs;
  const StallSizes& stalls = figures.stalls;
  return stalls.count <= kFewCalls && stalls.worst_ns >= kSlowSetUp && is_most_of(stalls.worst_ns, figures.lost_ns);
}

Direction Situation::direction() const {
  const uint32_t own = tally->main_device();
  std::map<Direction, Ns> times;
  for (const Tally::Share& share : tally->shares) {
    const GpuWork* next = share.device == own ? work_after(*device->device, device->gaps[share.gap]) : nullptr;
    if (next != nullptr && next->kind == WorkKind::kCopy) times[next->direction] += share.lost;
  }
  return heaviest(times).first;
}

int64_t Situation::workers() const {
  const Frame* own = index.names.own_frame(lines_of(index, *tally).main_stack());
  if (own == nullptr || !is_on_other_thread()) return 0;
  const auto runs_it = [&](const Sighting& seen) {
    const Frame* frame = index.names.own_frame(seen.stack);
    return frame != nullptr && frame->symbol == own->symbol && frame->file == own->file;
  };
  std::vector<Interval> lives;
  for (const Thread& thread : index.trace.threads) {
    if (thread.tid != figures.chain.front().tid && std::ranges::any_of(thread.sightings, runs_it))
      lives.push_back(hull(thread.sightings.front(), thread.sightings.back()));
  }
  int64_t most = 0;
  for (const Interval& life : lives)
    most = std::max(most, std::ranges::count_if(lives, [&](const Interval& one) { return one.contains(life.start); }));
  return most;
}

int64_t Situation::allowed_cpus() const {
  const ThreadId thread = tally->main_thread();
  return thread != ThreadId::kNone ? index.trace[thread].allowed_cpus : 0;
}

int64_t Situation::machine_cpus() const {
  const auto* count = find_fact<int64_t>(index.trace.machine, "cpu_count");
  return count != nullptr ? *count : 0;
}

}  // namespace gapscope
