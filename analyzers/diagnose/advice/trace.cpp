// Where the next step is to look again, not to change the program.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {
namespace {

bool only_coincides(const Situation& s) {
  return s.logged != nullptr && s.basis == Basis::kCorrelated && s.cause != Cause::kGcPause;
}

}  // namespace

const AdviceTable& trace_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kUnknown},
       .when = [](const Situation& s) { return !s.matters; },
       .fix =
           "This costs little here. To learn what to record for it, narrow the report to these gaps (--from, --to)."},
      {.causes = {Cause::kUnknown},
       .when = [](const Situation& s) { return s.logged != nullptr; },
       .fix =
           "Look at what the program does in '{call}'. To tell gapscope the cause, add a `cause` column to the log."},
      {.when = only_coincides,
       .fix = "Confirm it first: run without '{call}', and see whether the gaps disappear. Then: {general}"},
      {.when = [](const Situation& s) { return s.basis == Basis::kThinnedTrace; },
       .fix = "Analyse the trace as the profiler wrote it, before any filter."},
      {.when = [](const Situation& s) { return s.basis == Basis::kQueuedBeforeTrace; },
       .title = "Work from before the trace",
       .fix = "Synchronise with the GPU before the profiler starts, or leave this time out with --from."},
      {.causes = {Cause::kJitCompile},
       .when = [](const Situation& s) { return s.figures.once || (s.figures.warm_up && s.task != Task::kCompile); },
       .title = "Compiling code on its first use",
       .fix = "If it happens again in a longer recording, that report will say what to change."},
      {.when = [](const Situation& s) { return s.basis == Basis::kInsideGraph; },
       .fix = "Record again with the command at the end of the report."},
  };
  return kRules;
}

}  // namespace gapscope
