// Parts of a report put into words, for every output format that people read.
#pragma once

#include "analyzers/report/report.h"

namespace gapscope {

// "NVIDIA H100, 4.20 s: GPU idle 266 ms (6.3%)." and the sentence that follows it.
std::string headline_figures(const Report& report);
std::string headline_verdict(const Report& report);

// Whether a finding deserves more than one line.
bool is_worth_detail(const Finding& finding, const Report& report);

// "8 gaps of about 27 ms (worst 29 ms), every 500.0 ms, following the clock and not the step count"
std::string rhythm_text(const Finding& finding);

std::string thread_text(const Actor& actor);              // "worker (707)"
std::string actor_text(const Actor& actor);               // "worker (707) in fclose on out.bin, from rotate()"
std::string chain_text(const std::vector<Actor>& chain);  // "GPU ← app (688) in pthread_mutex_lock ← worker (707) in …"

std::string pause_text(const Trace& trace, const Pause& pause);  // "collection: generation 2"

std::string gain_text(double gain);

// The catalogue's title for a cause's id, or the id if it is not in the catalogue.
std::string title_of_cause(const std::string& id);

}  // namespace gapscope
