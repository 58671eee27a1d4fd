#include "analyzers/diagnose/advice/advice.h"

#include <fmt/core.h>

#include "analyzers/diagnose/advice/rule.h"
#include "analyzers/diagnose/index/scales.h"
#include "analyzers/diagnose/names/platform.h"
#include "analyzers/diagnose/names/python.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

#define GAPSCOPE_ADDRESS(name) name##_advice,
constexpr const AdviceTable& (*kTables[])() = {GAPSCOPE_FOR_EACH_ADVICE_TABLE(GAPSCOPE_ADDRESS)};
#undef GAPSCOPE_ADDRESS

bool is_the_place(const AdviceRule& rule, const Situation& found) {
  double share = 0;
  for (const char* pattern : rule.in) share += found.share_in(pattern);
  return (rule.in.empty() && rule.or_line.empty()) || share >= kTellingShare ||
         std::ranges::any_of(rule.or_line, [&](const char* code) { return found.line_has(code); });
}

bool applies(const AdviceRule& rule, const Situation& found) {
  return (rule.causes.empty() || std::ranges::count(rule.causes, found.cause) > 0) &&
         rule.task.value_or(found.task) == found.task && rule.language.value_or(found.language) == found.language &&
         (rule.uses.empty() || found.index.names.uses(rule.uses)) && is_the_place(rule, found) &&
         (rule.when == nullptr || rule.when(found));
}

// The one that gives the fix, and then those that add to it.
std::vector<const AdviceRule*> rules_for(const Situation& found) {
  static const AdviceRule kGeneral{.fix = "{general}", .or_queue = true};
  std::vector<const AdviceRule*> rules{&kGeneral};
  for (const auto table : kTables) {
    for (const AdviceRule& rule : table()) {
      if (rule.adds && found.hang == nullptr && applies(rule, found)) rules.push_back(&rule);
      if (!rule.adds && rules.front() == &kGeneral && applies(rule, found)) rules.front() = &rule;
    }
  }
  return rules;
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
  const bool named = !culprit.function.empty() && !is_nameless(culprit.function) && culprit.function != "<module>";
  const bool by_line = found.language == Language::kPython && !culprit.location.empty();
  const std::string what = !culprit.call.empty() && !by_line ? culprit.call
                           : named                           ? culprit.function + "()"
                           : by_line                         ? "this line"
                                                             : "that work";
  return fmt::format(fmt::runtime(in_terms(text)), fmt::arg("culprit", thread_text(culprit)),
                     fmt::arg("waiter", found.is_on_other_thread() ? thread_text(found.waiter()) : ""),
                     fmt::arg("what", what), fmt::arg("call", culprit.call),
                     fmt::arg("operator", found.called_operator),
                     fmt::arg("workers", holds(text, "{workers}") ? found.workers() : 0),
                     fmt::arg("allowed_cpus", found.allowed_cpus()), fmt::arg("machine_cpus", found.machine_cpus()),
                     fmt::arg("general", in_terms(topic_of(found.cause).fix)));
}

}  // namespace

Advice advice_for(const IndexedTrace& index, const Case& found) {
  const Situation situation{found, index};
  const std::vector<const AdviceRule*> rules = rules_for(situation);
  const AdviceRule& rule = *rules.front();
  Advice advice{std::string(rule.title), "", rule.real_idle};
  for (const AdviceRule* one : rules) advice.fix += (one == &rule ? "" : " ") + filled_in(one->fix, situation);
  if (rule.or_queue && queue_would_hide(situation))
    advice.fix += fmt::format(" Or keep {} of work queued ahead.", duration_text(found.figures.stalls.worst_ns, 2));
  return advice;
}

}  // namespace gapscope
