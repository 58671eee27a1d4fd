#pragma once

#include <filesystem>
#include <functional>

#include "analyzers/compare/run.h"

namespace gapscope {

using AnalyzeTrace = std::function<Report(const std::filesystem::path&)>;

// Recognises each path by its content, and labels the runs so that they can be told apart.
// Throws UserError if a path is unusable, or the runs are not of one sort.
std::vector<Run> read_runs(const std::vector<std::string>& paths, const AnalyzeTrace& analyze_trace);

}  // namespace gapscope
