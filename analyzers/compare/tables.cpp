#include "analyzers/compare/tables.h"

#include <fmt/core.h>

#include <cmath>

#include "analyzers/compare/wording.h"
#include "analyzers/report/words/facts.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

std::string tone_of(const Difference& difference) {
  return difference.verdict == "slower" ? "bad" : difference.verdict == "faster" ? "good" : "quiet";
}

std::string noise_text(std::optional<double> noise) { return noise ? "±" + time_text(*noise) : ""; }

// A column for the rows' names, and one for each run.
Table table_by_run(const Comparison& comparison, const char* head, char alignment) {
  Table table{{head}, "l" + std::string(comparison.runs.size(), alignment)};
  table.heads.insert(table.heads.end(), comparison.runs.begin(), comparison.runs.end());
  return table;
}

void add_column(Table& table, const char* head, char alignment) {
  table.heads.emplace_back(head);
  table.alignment += alignment;
}

}  // namespace

Table runs_table(const Comparison& comparison, const Workload& workload) {
  Table table{{"Run", "steps", "mean " + workload.unit, "noise", "p10", "median", "p90", "idle", "change"},
              "lrrrrrrrr"};
  const auto known = [](Ns time) { return time > 0 ? duration_text(time) : ""; };
  for (const RunFigures& figures : workload.runs) {
    table.rows.push_back({{comparison.runs[figures.run], figures.steps > 0 ? number_text(figures.steps) : "",
                           time_text(figures.step_ns), noise_text(figures.noise_ns), known(figures.p10_ns),
                           known(figures.median_ns), known(figures.p90_ns), percent_text(figures.idle),
                           table.rows.empty() || !figures.doubt.empty() ? "" : signed_percent_text(figures.change)},
                          workload.odd_one_out == figures.run ? tone_of(workload.differences[0]) : ""});
  }
  return table;
}

Table workloads_table(const Comparison& comparison) {
  const bool pair = comparison.runs.size() == 2;
  Table table = table_by_run(comparison, "Mean step", 'r');
  add_column(table, pair ? "change" : "odd one out", pair ? 'r' : 'l');
  add_column(table, "mostly in", 'l');
  for (const Workload& workload : comparison.workloads) {
    const Difference& difference = workload.differences[0];
    Table::Row row{std::vector<std::string>(table.heads.size()),
                   pair || workload.odd_one_out ? tone_of(difference) : "quiet"};
    row.cells[0] = workload.name;
    for (const RunFigures& figures : workload.runs) row.cells[1 + figures.run] = time_text(figures.step_ns);
    row.cells[row.cells.size() - 2] = pair                   ? signed_percent_text(difference.change)
                                      : workload.odd_one_out ? comparison.runs[*workload.odd_one_out]
                                                             : "";
    const PartChange* part = main_part(difference);
    if (pair && difference.verdict == "noise") row.cells.back() = "(within noise)";
    if (pair && difference.verdict == "unclear") row.cells.back() = "(no verdict)";
    if (row.tone != "quiet" && part != nullptr) row.cells.back() = part_title(part->kind, part->name);
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table parts_table(const Comparison& comparison, const Workload& workload, const Difference& difference, size_t most) {
  Table table{{"Time in a " + workload.unit, comparison.runs[difference.base], comparison.runs[difference.run],
               "change", "noise", ""},
              "lrrrrl"};
  double largest = std::max(std::abs(difference.run_ns - difference.base_ns), 0.05 * difference.base_ns);
  for (const PartChange& part : difference.parts) largest = std::max(largest, std::abs(part.delta_ns()));
  const auto add = [&](const std::string& title, const PartChange& part, std::optional<double> noise,
                       const char* tone) {
    table.rows.push_back({{title, time_text(part.base_ns), time_text(part.run_ns), signed_time_text(part.delta_ns()),
                           noise_text(noise), part.detail},
                          tone,
                          part.delta_ns() / largest});
  };
  PartChange rest;
  int64_t left_out = 0;
  for (const PartChange& part : difference.parts) {
    const bool visible = std::max(std::abs(part.base_ns), std::abs(part.run_ns)) * 1000 >=
                         std::min(difference.base_ns, difference.run_ns);
    const bool alone = left_out == 0 && &part == &difference.parts.back();
    if (alone || (visible && table.rows.size() < most)) {
      add(part_title(part.kind, part.name), part, difference.noise_ns ? std::optional(part.noise_ns) : std::nullopt,
          !part.matters         ? ""
          : part.delta_ns() > 0 ? "bad"
                                : "good");
      continue;
    }
    rest.base_ns += part.base_ns;
    rest.run_ns += part.run_ns;
    ++left_out;
  }
  if (left_out > 0) add(count_text(left_out, "smaller part"), rest, std::nullopt, "quiet");
  add("Whole " + workload.unit, {.base_ns = difference.base_ns, .run_ns = difference.run_ns}, difference.noise_ns,
      "total");
  return table;
}

Table findings_table(const Comparison& comparison, const Difference& difference) {
  Table table{{"Finding", "status", comparison.runs[difference.base], comparison.runs[difference.run], ""}, "llrrl"};
  for (const FindingChange& change : difference.findings) {
    const bool better = change.status == "gone" || change.status == "smaller";
    table.rows.push_back(
        {{change.title, change.status, time_text(change.base_ns), time_text(change.run_ns), change.culprit},
         change.status == "unchanged" || change.status == "unknown" ? ""
         : better                                                   ? "good"
                                                                    : "bad"});
  }
  return table;
}

Table facts_table(const Comparison& comparison) {
  Table table = table_by_run(comparison, "Facts that differ", 'l');
  for (const FactRow& fact : comparison.facts) {
    Table::Row& row = table.rows.emplace_back(Table::Row{{fact_title(fact.key)}});
    for (const std::string& value : fact.values) row.cells.push_back(value.empty() ? "not known" : value);
  }
  return table;
}

Table measurements_table(const Comparison& comparison) {
  Table table = table_by_run(comparison, "Probes (medians)", 'r');
  add_column(table, "", 'l');
  for (const MeasurementRow& measured : comparison.measurements) {
    const auto unit = measured.key.ends_with("_ns") ? machine::Unit::kNanoseconds : machine::Unit::kBytesPerSecond;
    Table::Row& row = table.rows.emplace_back(Table::Row{{measured.what}, measured.differs ? "" : "quiet"});
    for (const auto& value : measured.medians) row.cells.push_back(value ? measured_text(unit, *value) : "");
    row.cells.push_back(measured.odd_one_out ? comparison.runs[*measured.odd_one_out] + " is the odd one out"
                        : measured.differs   ? "differs"
                                             : "");
  }
  return table;
}

std::string candidate_text(const Candidate& candidate) {
  return fmt::format("{} may explain {}.", candidate.difference, list_text(candidate.effects));
}

bool is_eventful(const Workload& workload) {
  return std::any_of(workload.differences.begin(), workload.differences.end(), [](const Difference& difference) {
    return tone_of(difference) != "quiet" || !difference.warnings.empty() || !difference.doubt.empty();
  });
}

}  // namespace gapscope
