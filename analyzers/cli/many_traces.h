// `analyze` with several traces, folders or saved reports: the ranks of one job.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "analyzers/cli/input_files.h"
#include "analyzers/report/report.h"

namespace gapscope {

using AnalyzeFile = std::function<Report(const std::filesystem::path&)>;

Report report_of_job(const Files& files, const AnalyzeFile& analyze_file, unsigned jobs);

// Writes a small report of each trace into `folder`. Under mpirun or srun, only of this task's share; `node_local` if
// each node sees its own traces.
void write_rank_reports(const Files& files, const AnalyzeFile& analyze_file, const std::filesystem::path& folder,
                        bool node_local);

std::string host_name();

}  // namespace gapscope
