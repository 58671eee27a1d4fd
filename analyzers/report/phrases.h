// Parts of a report put into words, for every output format that people read.
#pragma once

#include "analyzers/report/report.h"

namespace gapscope {

constexpr const char* kChildWaitTitle = "Waiting for a child process";

// Whether the GPU simply had no input, which no change to the program would bring sooner.
bool is_real_idle(const Finding& finding);

// Whether a finding deserves more than one line.
bool is_worth_detail(const Finding& finding, const Report& report);

// "8 gaps of about 27 ms (worst 29 ms), every 500.0 ms, following the clock and not the step count"
std::string rhythm_text(const Finding& finding);

std::string thread_text(const Actor& actor);  // "worker (707)"
std::string doing_text(const Actor& actor);   // "in fclose on out.bin, from rotate()"
std::string actor_text(const Actor& actor);   // both together; of a logged event, "'rotate' in your log"
// "worker in fclose", which stays the same from run to run.
std::string actor_text_without_ids(const Actor& actor);
// "GPU ← app (688) in pthread_mutex_lock ← worker (707) in …"
std::string chain_text(const std::vector<Actor>& chain);

std::string location_text(const std::string& location);  // "src/train.py:37", without the folders above
std::string frame_text(const StackFrame& frame);         // "step (src/train.py:37)"

// "step (src/train.py:37) < main (src/train.py:80)", innermost first
std::string stack_text(const std::vector<StackFrame>& stack);

// What to quote of the program: the lines with their shares, or else the culprit's. None if the chain says it all.
std::vector<LineShare> lines_to_quote(const std::optional<Actor>& culprit, const std::vector<LineShare>& lines = {});
// Of a hang, the line of each thread in the chain.
std::vector<LineShare> lines_to_quote(const Finding& finding);

std::string pause_text(const Trace& trace, const Pause& pause);  // "garbage collection: generation 2"

// Sentences, or empty if there is nothing to say.
std::string steps_text(const DeviceSummary& device);
std::string phases_text(const DeviceSummary& device);

// Places in Report::findings: those told in full first, and normal costs last.
std::vector<size_t> reading_order(const Report& report);

std::string idle_text(const DeviceSummary& device);  // "idle 266 ms of 4.20 s (6.3%)"

std::string gain_text(double gain);  // "up to 5.3% more throughput"
// The same, with the condition that the cause sets. Empty if the finding expects none.
std::string expected_gain_text(const Finding& finding);

// The catalogue's title for a cause's id, or the id if it is not in the catalogue.
std::string title_of_cause(const std::string& id);
// A report that another program wrote may have no titles.
std::string title_of_finding(const Finding& finding);

}  // namespace gapscope
