// Advice is tables of rules, one table for each framework or language. The first rule that applies gives the fix.
#pragma once

#include <optional>
#include <vector>

#include "analyzers/diagnose/cases/case.h"

namespace gapscope {

// What a rule may look at.
struct Situation : Case {
  const IndexedTrace& index;

  // Whether the pattern matches the culprit's call or operator.
  bool is_in(const char* pattern) const;

  bool prints() const;
  // A few very slow driver calls, as when a context or a library is first used.
  bool is_set_up() const;

  const Actor& waiter() const { return figures.chain[figures.chain.size() - 2]; }
  bool is_on_other_thread() const { return figures.chain.size() > 1; }
};

// A rule applies if all of its conditions hold.
struct AdviceRule {
  std::vector<Cause> causes;  // any, if empty
  std::optional<Task> task;
  std::optional<Language> language;
  std::vector<const char*> in;  // one of these patterns, for Situation::is_in
  bool (*when)(const Situation&) = nullptr;

  std::string_view title;
  // It may name the {culprit}, the {waiter} before it, {what} it does, its {call} and its {operator}, and may hold the
  // cause's {general} fix.
  std::string_view fix;
  bool or_queue = false;  // add how much queued work would ride the stall out, if that would
};

using AdviceTable = std::vector<AdviceRule>;

// Each has a file of its name, and is listed in advice.cpp.
const AdviceTable& trace_advice();
const AdviceTable& pytorch_advice();
const AdviceTable& jax_advice();
const AdviceTable& thread_advice();
const AdviceTable& python_advice();
const AdviceTable& native_advice();

}  // namespace gapscope
