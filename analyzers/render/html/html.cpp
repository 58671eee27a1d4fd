#include "analyzers/render/html/html.h"

#include "analyzers/render/html/page_data.h"

namespace gapscope {

extern const std::string_view kPageTemplate;

namespace {

constexpr int kPageSchema = 1;
// With the template and its scripts, this keeps the page under 5 MB.
constexpr size_t kDataBytes = 4'400'000;

void write_page(json::Value data, std::ostream& out) {
  constexpr std::string_view kPlace = "{/*data*/}";
  data["schema"] = kPageSchema;
  const size_t place = kPageTemplate.find(kPlace);
  out << kPageTemplate.substr(0, place) << html::embedded_text(data) << kPageTemplate.substr(place + kPlace.size());
}

json::Value whole_run(const Report& report, const std::string& label, int64_t gap, size_t bytes) {
  json::Value run = html::run_data(report, label);
  html::add_timeline_data(report, gap, bytes - std::min(bytes, html::embedded_text(run).size()), run);
  return run;
}

// Those of the differences first, where there is no room for all.
std::vector<int64_t> runs_to_show(const Workload& workload) {
  std::vector<int64_t> runs;
  const auto add = [&](int64_t run) {
    if (runs.size() < kMostRunsOnPage && std::find(runs.begin(), runs.end(), run) == runs.end()) runs.push_back(run);
  };
  for (const Difference& difference : workload.differences) {
    add(difference.base);
    add(difference.run);
  }
  for (const RunFigures& figures : workload.runs) add(figures.run);
  return runs;
}

}  // namespace

void write_html(const Report& report, int64_t gap, std::ostream& out) {
  write_page({{"run", whole_run(report, report.trace, gap, kDataBytes)}}, out);
}

void write_html(const Comparison& comparison, const std::vector<Run>& runs, std::ostream& out) {
  json::Value data = html::comparison_data(comparison, kDataBytes / 4);
  size_t room = kDataBytes - std::min(kDataBytes, html::embedded_text(data).size());
  const std::vector<std::string> names = html::short_run_names(comparison.runs);
  json::Value& workloads = data["workloads"];
  for (size_t i = 0; i < workloads.size(); ++i) {
    const Workload& workload = comparison.workloads[i];
    const std::vector<int64_t> chosen = runs_to_show(workload);
    json::Value columns = json::Value::array();
    for (const int64_t run : chosen) {
      columns.push_back(
          whole_run(runs[run].reports.at(workload.name), names[run], 0, room / (workloads.size() - i) / chosen.size()));
    }
    const size_t size = html::embedded_text(columns).size();
    if (size > room) continue;
    room -= size;
    workloads[i]["runs"] = std::move(columns);
  }
  write_page({{"comparison", std::move(data)}}, out);
}

}  // namespace gapscope
