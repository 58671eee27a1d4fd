#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "analyzers/report/report.h"
#include "probes/machine/probe.h"

namespace gapscope {

// One operand of `compare`: a report, a probe, or a folder of both.
struct Run {
  std::string label;
  Facts facts;
  std::vector<machine::Measurement> measurements;
  std::map<std::string, Report> reports;  // by the file's stem in a folder; a lone report has the empty name
};

using AnalyzeTrace = std::function<Report(const std::filesystem::path&)>;

// Recognises each path by its content, and labels the runs so that they can be told apart.
// Throws UserError if a path is unusable, or the runs are not of one sort.
std::vector<Run> read_runs(const std::vector<std::string>& paths, const AnalyzeTrace& analyze_trace);

}  // namespace gapscope
