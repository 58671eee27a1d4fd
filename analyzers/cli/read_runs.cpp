#include "analyzers/cli/read_runs.h"

#include <fmt/core.h>

#include <fstream>
#include <set>

#include "analyzers/render/json/content.h"
#include "analyzers/render/json/report_json.h"
#include "analyzers/render/json/survey_json.h"
#include "collectors/support/error.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;

void add_report(Run& run, const std::string& name, Report report) {
  run.facts.insert(report.machine.begin(), report.machine.end());
  run.reports[name] = std::move(report);
}

// What a probe read from the machine outranks what a trace says of it.
void add_saved_survey(Run& run, const fs::path& file) {
  machine::Survey survey = read_survey(file);
  for (const auto& [key, fact] : survey.facts) run.facts[key] = fact;
  run.measurements = std::move(survey.measurements);
}

// False if the folder holds nothing that gapscope saved; then it may be a trace.
bool read_folder(Run& run, const fs::path& folder) {
  std::error_code error;
  const std::set<fs::path> files(fs::directory_iterator(folder, error), {});
  if (error) throw FileError(folder, error.message());
  std::vector<fs::path> surveys;
  for (const fs::path& file : files) {
    if (file.extension() != ".json") continue;
    const Content content = content_of(file);
    if (content == Content::kReport) add_report(run, file.stem(), read_json_report(file));
    if (content == Content::kSurvey || file.filename() == "probe.json") surveys.push_back(file);
  }
  if (surveys.size() > 1) throw FileError(folder, "holds several probes; name them one by one, or keep one");
  if (!surveys.empty()) add_saved_survey(run, surveys.front());
  return !run.reports.empty() || !surveys.empty();
}

// Returns the sort of operand, in words.
std::string_view read_run(Run& run, const fs::path& path, const AnalyzeTrace& analyze_trace) {
  std::error_code unreadable;
  if (fs::is_directory(path, unreadable) && read_folder(run, path)) {
    return run.reports.empty() ? "a probe" : "a folder of reports";
  }
  const Content content = content_of(path);
  if (content == Content::kComparison) throw FileError(path, "is itself a comparison; name the runs that it compares");
  if (content == Content::kSurvey) {
    add_saved_survey(run, path);
    return "a probe";
  }
  add_report(run, "", content == Content::kReport ? read_json_report(path) : analyze_trace(path));
  return "a single run";
}

// The shortest way to name the paths that tells them apart.
std::vector<std::string> labels_of(const std::vector<std::string>& paths) {
  const std::function<fs::path(const fs::path&)> ways[] = {
      [](const fs::path& path) { return fs::is_directory(path) ? path.filename() : path.stem(); },
      [](const fs::path& path) { return path.filename(); },
      [](const fs::path& path) { return path.parent_path().filename(); },
      [](const fs::path& path) { return path.parent_path().filename() / path.filename(); },
      [](const fs::path& path) { return path; }};
  std::vector<std::string> labels(paths.size());
  for (const auto& way : ways) {
    for (size_t i = 0; i < paths.size(); ++i)
      labels[i] = way((fs::absolute(paths[i]) / "").lexically_normal().parent_path());
    if (std::set(labels.begin(), labels.end()).size() == labels.size()) return labels;
  }
  for (size_t i = 0; i < paths.size(); ++i)
    labels[i] = fmt::format("{} #{}", fs::path(labels[i]).filename().string(), i + 1);
  return labels;
}

}  // namespace

std::vector<Run> read_runs(const std::vector<std::string>& paths, const AnalyzeTrace& analyze_trace) {
  std::vector<Run> runs(paths.size());
  std::string_view first_sort;
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::string_view sort = read_run(runs[i], paths[i], analyze_trace);
    if (i == 0) first_sort = sort;
    if (sort == first_sort) continue;
    const bool with_probe = sort == "a probe" || first_sort == "a probe";
    throw UserError(fmt::format("{} is {} and {} is {}; compare like with like{}", paths[0], first_sort, paths[i], sort,
                                with_probe ? ", or put each machine's probe and reports in a folder" : ""));
  }
  const std::vector<std::string> labels = labels_of(paths);
  for (size_t i = 0; i < runs.size(); ++i) runs[i].label = labels[i];
  return runs;
}

}  // namespace gapscope
