#include "analyzers/diagnose/advice/advice.h"

#include <fmt/core.h>

#include "analyzers/diagnose/advice/rule.h"
#include "analyzers/diagnose/index/scales.h"
#include "analyzers/diagnose/names/platform.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/shares.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

// The particular before the general.
constexpr const AdviceTable& (*kTables[])() = {trace_advice,  jax_advice,    pytorch_advice,
                                               thread_advice, python_advice, native_advice};

bool applies(const AdviceRule& rule, const Situation& found) {
  return (rule.causes.empty() || std::ranges::count(rule.causes, found.cause) > 0) &&
         rule.task.value_or(found.task) == found.task && rule.language.value_or(found.language) == found.language &&
         (rule.in.empty() || std::ranges::any_of(rule.in, [&](const char* pattern) { return found.is_in(pattern); })) &&
         (rule.when == nullptr || rule.when(found));
}

const AdviceRule& rule_for(const Situation& found) {
  static const AdviceRule kGeneral{.fix = "{general}", .or_queue = true};
  for (const auto table : kTables) {
    const auto rule = std::ranges::find_if(table(), [&](const AdviceRule& one) { return applies(one, found); });
    if (rule != table().end()) return *rule;
  }
  return kGeneral;
}

// A queue rides out stalls on the host that come now and then.
bool queue_would_hide(const Situation& found) {
  constexpr Ns kDeepestQueue = 500 * kMs;  // more work than this in flight is not practical
  const bool on_host = found.cause == Cause::kFileIo || found.cause == Cause::kGcPause ||
                       found.cause == Cause::kLockWait ||
                       (found.cause == Cause::kHostCompute && found.is_on_other_thread());
  const Ns worst = found.figures.stalls.worst_ns;
  return on_host && !found.strikes_every_step() && worst >= kShortestStall && worst <= kDeepestQueue;
}

std::string filled_in(std::string_view text, const Situation& found) {
  const auto in_terms = [&](std::string_view ours) {
    return in_terms_of(found.index.trace.platform, std::string(ours));
  };
  const Actor& culprit = found.culprit();
  const std::string what = !culprit.call.empty()       ? culprit.call
                           : !culprit.function.empty() ? culprit.function + "()"
                                                       : "that work";
  return fmt::format(fmt::runtime(in_terms(text)), fmt::arg("culprit", thread_text(culprit)),
                     fmt::arg("waiter", found.is_on_other_thread() ? thread_text(found.waiter()) : ""),
                     fmt::arg("what", what), fmt::arg("call", culprit.call),
                     fmt::arg("operator", found.called_operator),
                     fmt::arg("general", in_terms(topic_of(found.cause).fix)));
}

}  // namespace

bool Situation::is_in(const char* pattern) const {
  return matches(pattern, culprit().call) || matches(pattern, called_operator);
}

bool Situation::prints() const { return (is_in("put*") || is_in("*printf")) && culprit().path.empty(); }

bool Situation::is_set_up() const {
  constexpr int64_t kFewCalls = 3;
  constexpr Ns kSlowSetUp = 100 * kMs;
  const StallSizes& stalls = figures.stalls;
  return stalls.count <= kFewCalls && stalls.worst_ns >= kSlowSetUp && is_most_of(stalls.worst_ns, figures.lost_ns);
}

Advice advice_for(const IndexedTrace& index, const Case& found) {
  const Situation situation{found, index};
  const AdviceRule& rule = rule_for(situation);
  Advice advice{std::string(rule.title), filled_in(rule.fix, situation)};
  if (rule.or_queue && queue_would_hide(situation))
    advice.fix += fmt::format(" Or keep {} of work queued ahead.", duration_text(found.figures.stalls.worst_ns, 2));
  return advice;
}

}  // namespace gapscope
