#include <fmt/core.h>

#include <charconv>
#include <sstream>

#include "analyzers/cli/analysis_options.h"
#include "analyzers/cli/gate.h"
#include "analyzers/cli/many_traces.h"
#include "analyzers/cli/output.h"
#include "analyzers/cli/progress.h"
#include "analyzers/cli/read_runs.h"
#include "analyzers/cli/report_formats.h"
#include "analyzers/compare/compare.h"
#include "analyzers/compare/slowdown_gate.h"
#include "analyzers/render/html/html.h"
#include "analyzers/render/json/comparison_json.h"
#include "analyzers/render/json/content.h"
#include "analyzers/render/text/comparison_text.h"
#include "collectors/load/load.h"
#include "collectors/support/error.h"

namespace gapscope {
namespace {

constexpr size_t kMostRuns = 256;

// With the reports and probes in folders, so that the output cannot replace one of them.
std::vector<std::string> all_inputs(const std::vector<std::string>& operands) {
  std::vector<std::string> inputs = operands;
  for (const std::string& operand : operands) {
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(operand, no_folder)) {
      const Content content = content_of(entry.path());
      if (content == Content::kReport || content == Content::kSurvey) inputs.push_back(entry.path());
    }
  }
  return inputs;
}

// One for each operand, or none.
std::vector<double> units_of_work(const CommandOptions& options) {
  const auto list = options.get<std::string>("work");
  std::vector<double> units;
  std::istringstream items(list.value_or(""));
  for (std::string item; std::getline(items, item, ',');) {
    double value = 0;
    const char* end = std::from_chars(item.data(), item.data() + item.size(), value).ptr;
    if (*end != 0 || !(value >= 1e-9 && value <= 1e18))
      options.fail("--work takes positive numbers, as in --work 8,32");
    units.push_back(value);
  }
  if (list && units.size() != options.operands().size())
    options.fail("--work needs one number for each run, as in --work 8,32");
  return units;
}

}  // namespace

int run_compare(const Arguments& arguments) {
  CommandOptions options(
      "compare", "BASE OTHER... [options]",
      "Says what differs between runs or machines, and why: where a step's time went, which findings\n"
      "came or went, and whether a periodic stall follows the clock or the step count. Each run is a trace, a\n"
      "JSON report, the output of 'gapscope probe', or a folder of reports (as from scripts/run-scenarios).",
      "  gapscope compare before.nsys-rep after.nsys-rep\n"
      "  gapscope compare node1/ node2/ node3/ -o nodes.html\n"
      "  gapscope compare main.json branch.json --fail-above 5");
  auto add = options.add();
  add("format", value_named("FORMAT"), "text, json or html; the default follows -o's extension, or is text");
  add("output,o", value_named("FILE"), "write the comparison to FILE");
  add("all", "show every program and every part of a step");
  add("work", value_named("N,N..."),
      "each run's work per step, such as its batch size; times are then per unit of work");
  add("fail-above", value_named("PERCENT"),
      "exit 1 if a step takes more than PERCENT longer than BASE's, and 2 if there is no verdict");
  declare_trace_options(options);
  if (!options.parse(arguments)) return 0;
  const std::vector<std::string>& paths = options.operands();
  if (paths.size() < 2 || paths.size() > kMostRuns) options.fail(fmt::format("name from 2 to {} runs", kMostRuns));
  const std::string format = format_asked_for(options);
  if (format != "text" && format != "json" && format != "html")
    options.fail("a comparison is written as text, json or html, not " + format);
  const std::optional<double> limit = gate_limit(options);
  const std::vector<double> units = units_of_work(options);
  AnalysisOptions analysis = trace_options(options);
  if (format == "html") prepare_for_page(std::min(paths.size(), kMostRunsOnPage), analysis);
  const Output output(options.get<std::string>("output"), all_inputs(paths));

  const AnalyzeFile analyze_file = [&](const std::filesystem::path& file) {
    Progress progress;
    return analyze(load_trace(file, load_options(options, progress)), analysis);
  };
  size_t traces = 0;
  std::vector<Run> runs = read_runs(paths, [&](const std::filesystem::path& path) {
    ++traces;
    const Files files = files_named({path});
    return files.size() > 1 ? report_of_job(files, analyze_file, analysis.jobs) : analyze_file(files.front());
  });
  for (const std::string option : {"from", "to", "nvtx", "device"}) {
    if (options.has(option) && traces < paths.size())
      options.fail("--" + option +
                   " works on traces, not on saved reports or probes; pass it to 'gapscope analyze' instead");
  }
  for (size_t i = 0; i < units.size(); ++i) runs[i].units = units[i];
  if (limit && runs[0].reports.empty()) options.fail("--fail-above compares steps, and probes have none");

  const Comparison comparison = compare(runs);
  output.write([&](std::ostream& out) {
    if (format == "text") out << comparison_text(comparison, output.style(), options.has("all"));
    if (format == "json") write_comparison_json(comparison, out);
    if (format == "html") write_html(comparison, runs, out);
  });
  if (!limit) return 0;
  const GateFindings gate = check_slowdown(runs, comparison, *limit);
  if (gate.failures.empty() && !gate.doubts.empty()) throw UserError(gate.doubts.front());
  return gate_result(gate.failures);
}

}  // namespace gapscope
