// The JSON report's fields. Keep docs/report.schema.json in step; a test checks it.
#pragma once

#include "analyzers/render/json/fields.h"
#include "analyzers/render/json/profile_fields.h"
#include "analyzers/report/report.h"

namespace gapscope::json {

GAPSCOPE_JSON_FIELDS(StackFrame, FIELD(function), FIELD(file), FIELD(line), FIELD(language));
GAPSCOPE_JSON_FIELDS(LineShare, FIELD(function), FIELD(location), FIELD(source), FIELD(share));
GAPSCOPE_JSON_FIELDS(Actor, FIELD(pid), os_id(FIELD(tid)), FIELD(thread), FIELD(call), FIELD(function), FIELD(location),
                     FIELD(path), FIELD(source), FIELD(stack));
GAPSCOPE_JSON_FIELDS(Cadence, FIELD(period_ns), FIELD(every_steps), FIELD(tick_ns), FIELD(driver));
GAPSCOPE_JSON_FIELDS(StallSizes, FIELD(count), FIELD(gap_count), FIELD(median_ns), FIELD(p99_ns), FIELD(worst_ns));
GAPSCOPE_JSON_FIELDS(WorstStall, FIELD(device), FIELD(start_ns), FIELD(end_ns), FIELD(gap_count), FIELD(gap_start_ns),
                     FIELD(gap_end_ns));
GAPSCOPE_JSON_FIELDS(StackShare, FIELD(frames), FIELD(callee), FIELD(share));
GAPSCOPE_JSON_FIELDS(Alternative, FIELD(cause), FIELD(why_not));
GAPSCOPE_JSON_FIELDS(Finding, FIELD(cause), FIELD(title), FIELD(lost_ns), FIELD(gap_count), FIELD(confidence),
                     FIELD(normal), FIELD(warm_up), FIELD(culprit), FIELD(chain), FIELD(evidence), FIELD(alternatives),
                     FIELD(fix), FIELD(cadence), FIELD(stalls), FIELD(expected_gain), FIELD(lines), FIELD(growth),
                     FIELD(real_idle), FIELD(hang), FIELD(once), FIELD(worst_stall), FIELD(stacks), FIELD(cycle_start));
GAPSCOPE_JSON_FIELDS(ListedGap, FIELD(number), FIELD(device), FIELD(start_ns), FIELD(end_ns), FIELD(cause),
                     FIELD(finding), FIELD(warm_up));
GAPSCOPE_JSON_FIELDS(Observation, FIELD(kind), FIELD(title), FIELD(summary), FIELD(headline), FIELD(cost_ns),
                     FIELD(culprit), FIELD(evidence), FIELD(fix), FIELD(expected_gain), FIELD(figures));
GAPSCOPE_JSON_FIELDS(MissingEvidence, FIELD(what), FIELD(command));
GAPSCOPE_JSON_FIELDS(StepSummary, FIELD(name), FIELD(source), FIELD(count), FIELD(median_ns), FIELD(units));
GAPSCOPE_JSON_FIELDS(Phase::Stretch, FIELD(start_ns), FIELD(end_ns));
GAPSCOPE_JSON_FIELDS(Phase, FIELD(name), FIELD(span_ns), FIELD(idle_ns), FIELD(count), FIELD(stretches));
GAPSCOPE_JSON_FIELDS(WarmUpSummary, FIELD(end_ns), FIELD(span_ns), FIELD(idle_ns), FIELD(longest_gap_after_ns));
GAPSCOPE_JSON_FIELDS(CollectiveWaits, FIELD(waited_ns), FIELD(caused_ns), FIELD(came_late), FIELD(bin_ns),
                     FIELD(waiting), FIELD(late));
GAPSCOPE_JSON_FIELDS(DeviceSummary, FIELD(id), FIELD(name), FIELD(start_ns), FIELD(end_ns), FIELD(span_ns),
                     FIELD(busy_ns), FIELD(idle_ns), FIELD(gap_count), FIELD(longest_gap_ns), FIELD(startup_ns),
                     FIELD(startup_cause), FIELD(tail_ns), FIELD(summarised_ns), FIELD(summarised_idle_ns),
                     FIELD(skipped_ns), FIELD(warm_up), FIELD(steps), FIELD(profile), FIELD(overview), FIELD(rank),
                     FIELD(shared_gpu), FIELD(absent), FIELD(phases), FIELD(collective_waits));
GAPSCOPE_JSON_FIELDS(GapStory::Part, FIELD(start_ns), FIELD(end_ns), FIELD(cause), FIELD(chain));
GAPSCOPE_JSON_FIELDS(GapStory::Activity, FIELD(start_ns), FIELD(end_ns), FIELD(state), FIELD(label));
GAPSCOPE_JSON_FIELDS(GapStory::Row, FIELD(actor), FIELD(role), FIELD(activities));
GAPSCOPE_JSON_FIELDS(GapStory, FIELD(gap), FIELD(work_before), FIELD(work_after), FIELD(launch_call),
                     FIELD(launched_ns), FIELD(parts), FIELD(threads), FIELD(threads_left_out));
GAPSCOPE_JSON_FIELDS(CollectiveSeries, FIELD(device), FIELD(group), FIELD(name), FIELD(end_ns), FIELD(length_ns),
                     FIELD(alone_ns), FIELD(idle_before_ns), FIELD(finding));
GAPSCOPE_JSON_FIELDS(RankSummary, FIELD(label), FIELD(rank), FIELD(trace), FIELD(device), FIELD(clock_offset_ns),
                     FIELD(collectives), FIELD(matched), FIELD(came_late), FIELD(waited_ns), FIELD(caused_ns));
GAPSCOPE_JSON_FIELDS(Place, FIELD(count), FIELD(ranks), FIELD(state), FIELD(example));
GAPSCOPE_JSON_FIELDS(StandstillSummary, FIELD(length_ns), FIELD(seen), FIELD(threads), FIELD(ranks),
                     FIELD(waits_for_requests));
GAPSCOPE_JSON_FIELDS(Report, FIELD(schema), FIELD(verdict), FIELD(trace), FIELD(source), FIELD(machine), FIELD(devices),
                     FIELD(findings), FIELD(origin_ns), FIELD(gaps), FIELD(observations), FIELD(missing_evidence),
                     FIELD(warnings), FIELD(stories), FIELD(rank), FIELD(world_size), FIELD(collectives), FIELD(ranks),
                     FIELD(standstill), FIELD(estimated));

}  // namespace gapscope::json
