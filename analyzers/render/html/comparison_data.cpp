#include "analyzers/compare/tables.h"
#include "analyzers/render/html/page_data.h"

namespace gapscope::html {
namespace {

constexpr size_t kPartsOnPage = 12;

// A table that alone would take more than `bytes` loses its last rows.
Value table_data(const Table& table, size_t bytes) {
  const auto cells_of = [](const std::vector<std::string>& cells) {
    Value list = Value::array();
    for (const std::string& cell : cells) list.push_back(shown(cell, 120));
    return list;
  };
  Value rows = Value::array();
  size_t size = 0;
  for (const Table::Row& row : table.rows) {
    Value data{{"cells", cells_of(row.cells)}, {"tone", row.tone}, {"bar", row.bar}};
    if (size += embedded_text(data).size(); size > bytes) break;
    rows.push_back(std::move(data));
  }
  const size_t left_out = table.rows.size() - rows.size();
  return {{"heads", cells_of(table.heads)},
          {"alignment", table.alignment},
          {"rows", std::move(rows)},
          {"leftOut", left_out}};
}

Value candidates_data(const std::vector<Candidate>& candidates) {
  Value list = Value::array();
  for (size_t i = 0; i < std::min(candidates.size(), kMostFindings); ++i) {
    const Candidate& candidate = candidates[i];
    list.push_back({{"difference", shown(candidate.difference)},
                    {"effects", shown_list(candidate.effects)},
                    {"why", candidate.why},
                    {"experiment", candidate.experiment}});
  }
  return list;
}

Value workload_data(const Comparison& comparison, const Workload& workload, size_t bytes) {
  Value differences = Value::array();
  size_t size = 0;
  for (const Difference& difference : workload.differences) {
    Value data{{"summary", shown(difference.summary)},
               {"warnings", shown_list(difference.warnings)},
               {"parts", table_data(parts_table(comparison, workload, difference, kPartsOnPage), bytes)},
               {"findings", table_data(findings_table(comparison, difference), bytes)},
               {"gain", difference.gain ? shown(difference.gain->summary) : ""},
               {"candidates", candidates_data(difference.candidates)},
               {"unexplained", shown(difference.unexplained)}};
    if (size += embedded_text(data).size(); size > bytes) break;
    differences.push_back(std::move(data));
  }
  std::vector<std::string> rhythms;
  for (const RhythmVerdict& rhythm : workload.rhythms) rhythms.push_back(rhythm.summary);
  return {{"name", shown(workload.name, 120)},
          {"summary", shown(workload.summary)},
          {"eventful", is_eventful(workload)},
          {"figures", table_data(runs_table(comparison, workload), bytes)},
          {"differences", std::move(differences)},
          {"rhythms", shown_list(rhythms)},
          {"runs", Value::array()}};
}

}  // namespace

Value comparison_data(const Comparison& comparison, size_t bytes) {
  Value workloads = Value::array();
  size_t size = 0;
  for (const Workload& workload : comparison.workloads) {
    Value data = workload_data(comparison, workload, bytes / 8);
    if (size += embedded_text(data).size(); size > bytes) break;
    workloads.push_back(std::move(data));
  }
  return {{"labels", shown_list(comparison.runs, 8)},
          {"summary", shown(comparison.summary)},
          {"warnings", shown_list(comparison.warnings)},
          {"overview", table_data(workloads_table(comparison), bytes / 4)},
          {"workloads", std::move(workloads)},
          {"facts", table_data(facts_table(comparison), bytes / 4)},
          {"measurements", table_data(measurements_table(comparison), bytes / 4)},
          {"candidates", candidates_data(comparison.candidates)}};
}

}  // namespace gapscope::html
