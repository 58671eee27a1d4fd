#include <boost/algorithm/string/replace.hpp>

#include "analyzers/compare/tables.h"
#include "analyzers/render/html/page_data.h"

namespace gapscope::html {
namespace {

constexpr size_t kPartsOnPage = 12;

// Puts the runs' short names in place of their long ones.
class Renamer {
 public:
  explicit Renamer(const std::vector<std::string>& labels) : names_(short_run_names(labels)) {
    for (size_t i = 0; i < labels.size(); ++i) {
      if (labels[i] != names_[i] && labels[i].size() > kShortestReplaced) changes_.emplace_back(labels[i], names_[i]);
    }
    // One label may hold another.
    std::ranges::stable_sort(changes_, std::greater(), [](const auto& change) { return change.first.size(); });
  }

  const std::vector<std::string>& names() const { return names_; }

  std::string operator()(std::string sentence) const {
    for (const auto& [label, name] : changes_) boost::replace_all(sentence, label, name);
    return shown(sentence);
  }

  Value operator()(const std::vector<std::string>& sentences) const { return first_of(sentences, kMostRows, *this); }

 private:
  // A shorter label could be a word of the sentence.
  static constexpr size_t kShortestReplaced = 12;

  std::vector<std::string> names_;
  std::vector<std::pair<std::string, std::string>> changes_;
};

// A table that alone would take more than `bytes` loses its last rows. The `key` column stays beside each row's name
// on a narrow screen; 0 is none.
Value table_data(const Table& table, size_t key, size_t bytes) {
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
          {"key", key},
          {"rows", std::move(rows)},
          {"leftOut", left_out}};
}

Value candidates_data(const std::vector<Candidate>& candidates) {
  Value list = Value::array();
  for (size_t i = 0; i < std::min(candidates.size(), kMostCards); ++i) {
    const Candidate& candidate = candidates[i];
    list.push_back({{"difference", shown(candidate.difference)},
                    {"effects", shown_list(candidate.effects)},
                    {"why", candidate.why},
                    {"experiment", candidate.experiment}});
  }
  return list;
}

// Whether a fix delivered. A finding that went away is no success if the run is no faster.
Value gain_data(const Difference& difference) {
  if (!difference.gain) return {};
  const auto outcome = [&](const char* tone, const char* lead) -> Value {
    return {{"tone", tone}, {"lead", lead}, {"text", shown(difference.gain->summary)}};
  };
  if (difference.verdict == "unclear") return outcome("mixed", "These runs cannot show whether the change helped.");
  if (difference.verdict != "faster") return outcome("bad", "The change did not make the run faster.");
  if (difference.gain->measured * 2 < difference.gain->predicted)
    return outcome("mixed", "The change helped, but much less than predicted.");
  return outcome("good", "The change worked.");
}

Value workload_data(const Comparison& comparison, const Workload& workload, const Renamer& renamed, size_t bytes) {
  constexpr size_t kChangeOfPart = 3;
  constexpr size_t kStatusOfFinding = 1;
  Value differences = Value::array();
  size_t size = 0;
  for (const Difference& difference : workload.differences) {
    Value data{{"summary", renamed(difference.summary)},
               {"warnings", renamed(difference.warnings)},
               {"parts", table_data(parts_table(comparison, workload, difference, kPartsOnPage), kChangeOfPart, bytes)},
               {"findings", table_data(findings_table(comparison, difference), kStatusOfFinding, bytes)},
               {"gain", gain_data(difference)},
               {"candidates", candidates_data(difference.candidates)},
               {"unexplained", renamed(difference.unexplained)}};
    if (size += embedded_text(data).size(); size > bytes) break;
    differences.push_back(std::move(data));
  }
  const Table figures = runs_table(comparison, workload);
  return {{"name", shown(workload.name, 120)},
          {"unit", workload.unit},
          {"summary", renamed(workload.summary)},
          {"eventful", is_eventful(workload)},
          {"figures", table_data(figures, figures.heads.size() - 1, bytes)},
          {"differences", std::move(differences)},
          {"rhythms",
           first_of(workload.rhythms, kMostCards, [&](const RhythmVerdict& one) { return renamed(one.summary); })},
          {"runs", Value::array()}};
}

}  // namespace

Value comparison_data(const Comparison& original, size_t bytes) {
  const Renamer renamed(original.runs);
  Comparison comparison = original;
  comparison.runs = renamed.names();
  Value workloads = Value::array();
  size_t size = 0;
  for (const Workload& workload : comparison.workloads) {
    Value data = workload_data(comparison, workload, renamed, bytes / 8);
    if (size += embedded_text(data).size(); size > bytes) break;
    workloads.push_back(std::move(data));
  }
  Value runs = Value::array();
  for (size_t i = 0; i < original.runs.size(); ++i)
    runs.push_back({{"name", shown(comparison.runs[i], 60)}, {"label", shown(original.runs[i], 200)}});
  const Table overview = workloads_table(comparison);
  return {{"runs", std::move(runs)},
          {"summary", renamed(comparison.summary)},
          {"warnings", renamed(comparison.warnings)},
          {"overview", table_data(overview, 1 + comparison.runs.size(), bytes / 4)},
          {"workloads", std::move(workloads)},
          {"facts", table_data(facts_table(comparison), 0, bytes / 4)},
          {"measurements", table_data(measurements_table(comparison), 0, bytes / 4)},
          {"candidates", candidates_data(comparison.candidates)}};
}

}  // namespace gapscope::html
