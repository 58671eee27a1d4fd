#include "analyzers/diagnose/findings/findings.h"

#include "analyzers/diagnose/advice/advice.h"
#include "analyzers/diagnose/findings/base_rates.h"
#include "analyzers/diagnose/findings/evidence.h"
#include "analyzers/diagnose/findings/hang_words.h"
#include "analyzers/diagnose/findings/logged_evidence.h"
#include "analyzers/diagnose/names/platform.h"

namespace gapscope {
namespace {

std::string title_of(const Case& found) {
  const CauseDefinition& cause = definition_of(found.cause);
  const auto& chain = found.figures.chain;
  // Of a thread that only a log names, it is not known which it is.
  if (cause.located_title.empty() || chain.empty() || chain.back().tid == 0) return std::string(cause.topic.title);
  const char* where = chain.size() == 1                      ? " on the launching thread"
                      : found.is_in_other_process()          ? " in another process"
                      : chain.back().tid == chain.back().pid ? " on the main thread"
                                                             : " on another thread";
  return std::string(cause.located_title) + where;
}

void append(auto& list, auto more) { std::ranges::move(more, std::back_inserter(list)); }

}  // namespace

Finding describe(const IndexedTrace& index, const Case& found) {
  constexpr double kCrumbOfSpan = 0.001;  // below this, scanning other threads for alternatives is not worth it
  const Tally& tally = *found.tally;
  const Advice advice = advice_for(index, found);
  Finding finding = found.figures;
  finding.title = in_terms_of(index.trace.platform, advice.title.empty() ? title_of(found) : advice.title) +
                  (finding.warm_up ? ", in warm-up" : "");
  finding.fix =
      (finding.warm_up || finding.once ? "This happens once, so it matters only to short runs. " : "") + advice.fix;
  if (found.cause == Cause::kInputWait) finding.real_idle = advice.real_idle;
  finding.evidence = found.hang != nullptr ? hang_evidence(index, *found.hang) : evidence_for(index, found);
  if (found.hang != nullptr || index.trace.estimated) return finding;
  if (tally.lost >= kCrumbOfSpan * found.span || finding.stalls.worst_ns >= kUnhealthyGap) {
    append(finding.evidence, base_rate_evidence(index, tally, *found.device));
    finding.alternatives = alternatives_to(index, tally, *found.device);
  }
  append(finding.alternatives, events_ruled_out(index, found));
  return finding;
}

}  // namespace gapscope
