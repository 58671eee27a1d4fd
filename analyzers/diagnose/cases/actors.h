// Threads, calls and frames by name, for the report.
#pragma once

#include "analyzers/diagnose/blame/tally.h"
#include "analyzers/diagnose/cases/lines.h"
#include "analyzers/report/report.h"

namespace gapscope {

Actor actor_of(const Trace& trace, ThreadId thread);

// With the function that it was in during `when`.
Actor actor_of(const IndexedTrace& index, const Hop& hop, const Interval& when);

std::vector<Actor> chain_of(const IndexedTrace& index, const Slice& slice);

LineVotes lines_of(const IndexedTrace& index, const Tally& tally);

// Workers share the time of the line that they all run, so each may have less than a thread that does something else.
ThreadId thread_on_main_line(const IndexedTrace& index, const Tally& tally);

// The thread, call, function and file with the largest share of the time.
std::optional<Actor> culprit_of(const IndexedTrace& index, const Tally& tally);

// Whether an input_wait is mostly for a child process to end, or for the output of one that then ends.
bool awaits_child(const IndexedTrace& index, const Tally& tally);

// The longest slice that ends in the finding's main thread and call.
const Tally::Example& typical_example(const Tally& tally);

// The innermost function of a sample that has a stack, or else its binary.
std::string place_of(const Trace& trace, const Sample& sample);

}  // namespace gapscope
