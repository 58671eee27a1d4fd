#include "analyzers/cli/many_traces.h"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>
#include <set>

#include "analyzers/cli/output.h"
#include "analyzers/diagnose/ranks/merge.h"
#include "analyzers/diagnose/ranks/shares.h"
#include "analyzers/render/json/report_json.h"
#include "collectors/support/error.h"
#include "collectors/support/parallel.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;

constexpr size_t kGapsInRankReport = 100;
// Held until the merge, over all ranks: twice what it lists, since some ranks have more than their share.
constexpr size_t kGapsInJob = 20'000;

// Files of one name, as in rank0/trace.json and rank1/trace.json, go by their folders too.
std::vector<std::string> names_of(const Files& files) {
  std::map<fs::path, int> uses;
  for (const fs::path& file : files) ++uses[file.filename()];
  std::vector<std::string> names;
  for (const fs::path& file : files) {
    const fs::path parent = fs::absolute(file).lexically_normal().parent_path().filename();
    names.push_back(uses[file.filename()] > 1 ? parent / file.filename() : file.filename());
  }
  return names;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Report report_of_job(const Files& files, const AnalyzeFile& analyze_file, unsigned jobs) {
  const std::vector<std::string> names = names_of(files);
  const size_t most_gaps = std::max(kGapsInRankReport, kGapsInJob / files.size());
  std::vector<Report> reports(files.size());
  std::vector<char> is_saved(files.size());  // not vector<bool>, whose bits threads cannot write apart
  // Reports are small, so many are read at once. A trace has all the threads, and the memory, to itself.
  parallel_for(files.size(), jobs, [&](size_t i) {
    if (!is_saved_report(files[i])) return;
    is_saved[i] = 1;
    reports[i] = read_json_report(files[i]);
    if (!reports[i].ranks.empty())
      throw FileError(files[i], "is the merged report of a whole job; pass the reports of its ranks instead");
    shrink_for_merging(reports[i], most_gaps);
  });
  for (size_t i = 0; i < files.size(); ++i) {
    if (is_saved[i]) continue;
    reports[i] = analyze_file(files[i]);
    reports[i].trace = names[i];
    shrink_for_merging(reports[i], most_gaps);
  }
  return merge_ranks(std::move(reports), jobs);
}

void write_rank_reports(const Files& files, const AnalyzeFile& analyze_file, const fs::path& folder, bool node_local) {
  const TaskShare share = share_of_this_task(node_local, std::getenv);
  const std::vector<std::string> inputs(files.begin(), files.end());
  for (const fs::path& file : files) {
    std::error_code missing;
    // Tasks that start later would count the first reports among the traces, and take other shares.
    if (fs::equivalent(fs::absolute(file).parent_path(), folder, missing)) {
      throw FileError(folder, "holds the traces; give the reports a folder of their own");
    }
  }
  std::error_code error;
  fs::create_directories(folder, error);
  if (std::error_code unused; !fs::is_directory(folder, unused))
    throw FileError(folder, "cannot be made: " + error.message());

  const std::vector<std::string> names = names_of(files);
  const bool ambiguous = std::set(names.begin(), names.end()).size() < names.size();
  for (size_t i = 0; i < files.size(); ++i) {
    if (!share.includes(i)) continue;
    const std::string name =
        (node_local ? host_name() + "/" : "") + (ambiguous ? fmt::format("{}/", i) : "") + names[i];
    std::string flat = name;
    std::replace(flat.begin(), flat.end(), '/', '-');
    const fs::path target = folder / (flat + ".report.json");
    const Output output(target, inputs);
    Report report = analyze_file(files[i]);
    report.trace = name;
    shrink_for_merging(report, kGapsInRankReport);
    output.write([&](std::ostream& out) { write_json(report, out, -1); });
    std::cout << printable(target.string()) + "\n" << std::flush;
  }
}

}  // namespace gapscope
