// Advice is tables of rules, one table for each framework or subject. The first rule that applies gives the fix.
#pragma once

#include <optional>
#include <vector>

#include "analyzers/diagnose/advice/situation.h"

namespace gapscope {

// A rule applies if all of its conditions hold.
struct AdviceRule {
  std::vector<Cause> causes;  // any, if empty
  std::optional<Task> task;
  std::optional<Language> language;
  std::string_view uses;             // a Python package that the program runs
  std::vector<const char*> in;       // patterns for Situation::share_in, whose shares add up
  std::vector<const char*> or_line;  // code on the culprit's line, which counts in place of `in`
  bool (*when)(const Situation&) = nullptr;

  std::string_view title;
  // It may name the {culprit}, the {waiter} before it, {what} it does, its {call}, its {operator}, its {workers}, its
  // {allowed_cpus} and the {machine_cpus}, and may hold the cause's {general} fix.
  std::string_view fix;
  bool or_queue = false;   // add how much queued work would ride the stall out, if that would
  bool real_idle = false;  // the data comes from outside, at its own pace
  bool adds = false;       // its sentence follows the fix of whichever rule applies
};

using AdviceTable = std::vector<AdviceRule>;

// Each has a file of its name. The particular stands before the general.
// clang-format off
#define GAPSCOPE_FOR_EACH_ADVICE_TABLE(X) \
  X(hang) X(trace) X(cpus) X(lightning) X(transformers) X(loader) X(triton) X(cupy) X(jax) X(pytorch) \
  X(asyncio) X(services) X(thread) X(python) X(native)
// clang-format on

#define GAPSCOPE_DECLARATION(name) const AdviceTable& name##_advice();
GAPSCOPE_FOR_EACH_ADVICE_TABLE(GAPSCOPE_DECLARATION)
#undef GAPSCOPE_DECLARATION

}  // namespace gapscope
