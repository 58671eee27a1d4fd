// The user's own log of host events, added to a trace from any source (docs/events.md).
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "collectors/model/trace.h"

namespace gapscope {

// Recognises CSV, JSON Lines and JVM GC logs by content. `causes` are the ids that the log may give.
// Throws FileError, naming the line, for anything that could be misread; what is only doubtful becomes a warning.
void add_logged_events(const std::filesystem::path& file, const std::set<std::string>& causes, Trace& trace);

}  // namespace gapscope
