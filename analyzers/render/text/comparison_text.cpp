#include "analyzers/render/text/comparison_text.h"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <set>

#include "analyzers/compare/tables.h"

namespace gapscope {
namespace {

constexpr size_t kPartsOnScreen = 8;
constexpr size_t kWorkloadsInFull = 3;
constexpr size_t kWidestCell = 60;

class ComparisonPrinter {
 public:
  ComparisonPrinter(const Comparison& comparison, const TerminalStyle& style, bool everything)
      : comparison_(comparison), style_(style), everything_(everything) {}

  std::string print() && {
    text_ = style_.paragraph(comparison_.summary, 0, 0, Ink::kBold);
    warnings(comparison_.warnings);
    if (comparison_.workloads.size() == 1) workload(comparison_.workloads[0]);
    if (comparison_.workloads.size() > 1) workloads();
    table(facts_table(comparison_));
    table(measurements_table(comparison_));
    candidates(comparison_.candidates);
    return std::move(text_);
  }

 private:
  void warnings(const std::vector<std::string>& sentences) {
    for (const std::string& sentence : sentences)
      text_ += style_.paragraph("Warning: " + sentence, 0, 2, Ink::kWarning);
  }

  void sentence(const std::string& words, Ink ink = Ink::kPlain) {
    if (!words.empty()) text_ += "\n" + style_.paragraph(words, 0, 2, ink);
  }

  void table(Table table) {
    static const std::map<std::string, Ink> kInks = {
        {"", Ink::kPlain}, {"good", Ink::kGood}, {"bad", Ink::kBad}, {"quiet", Ink::kDim}, {"total", Ink::kBold}};
    if (table.rows.empty()) return;
    table.rows.insert(table.rows.begin(), {table.heads, "total"});
    std::vector<size_t> widths(table.heads.size());
    for (Table::Row& row : table.rows) {
      for (size_t i = 0; i < row.cells.size(); ++i) {
        row.cells[i] = shortened(row.cells[i], kWidestCell);
        widths[i] = std::max(widths[i], display_width(row.cells[i]));
      }
    }
    text_ += '\n';
    for (const Table::Row& row : table.rows) {
      std::string line;
      for (size_t i = 0; i < row.cells.size(); ++i) {
        const std::string padding(widths[i] - display_width(row.cells[i]), ' ');
        line += (table.alignment[i] == 'r' ? padding + row.cells[i] : row.cells[i] + padding) + "  ";
      }
      // A last column with no head is a remark, which goes below its row if the terminal is too narrow.
      const bool below = table.heads.back().empty() && display_width(boost::trim_right_copy(line)) > style_.width;
      if (below) line.erase(line.rfind(row.cells.back()));
      boost::trim_right(line);
      text_ += style_.paint(line, kInks.at(row.tone)) + "\n";
      if (below) text_ += style_.paragraph(row.cells.back(), 4, 0, Ink::kDim);
    }
  }

  void candidates(const std::vector<Candidate>& list) {
    for (const Candidate& candidate : list) {
      sentence("Candidate: " + candidate_text(candidate), Ink::kAccent);
      if (!told_.insert(candidate.experiment).second) continue;
      text_ += style_.paragraph("Why: " + candidate.why, 2, 2);
      text_ += style_.paragraph("To confirm: " + candidate.experiment, 2, 2, Ink::kGood);
    }
  }

  void workload(const Workload& workload) {
    const bool several = workload.differences.size() > 1;
    if (!several) warnings(workload.differences[0].warnings);
    table(runs_table(comparison_, workload));
    for (const Difference& difference : workload.differences) {
      if (several) {
        sentence(difference.summary, Ink::kBold);
        warnings(difference.warnings);
        if (!everything_ && (difference.verdict == "same" || difference.verdict == "noise")) continue;
      }
      table(parts_table(comparison_, workload, difference, everything_ ? difference.parts.size() : kPartsOnScreen));
      Table changes = findings_table(comparison_, difference);
      changes.heads.front() += fmt::format(" (time per {})", workload.unit);
      table(std::move(changes));
      if (difference.gain) sentence(difference.gain->summary, Ink::kBold);
      candidates(difference.candidates);
      sentence(difference.unexplained);
    }
    for (const RhythmVerdict& rhythm : workload.rhythms) sentence("Rhythm: " + rhythm.summary, Ink::kAccent);
  }

  void workloads() {
    table(workloads_table(comparison_));
    std::vector<const Workload*> eventful;
    for (const Workload& one : comparison_.workloads) {
      if (everything_ || is_eventful(one)) eventful.push_back(&one);
    }
    const auto size = [](const Workload* one) { return std::abs(std::log1p(one->differences[0].change)); };
    std::stable_sort(eventful.begin(), eventful.end(),
                     [&](const Workload* a, const Workload* b) { return size(a) > size(b); });
    const size_t shown = everything_ ? eventful.size() : std::min(eventful.size(), kWorkloadsInFull);
    for (size_t i = 0; i < shown; ++i) {
      sentence("── " + eventful[i]->name + ": " + eventful[i]->summary, Ink::kBold);
      workload(*eventful[i]);
    }
    if (shown < eventful.size()) sentence("To see the other programs in full, use --all.", Ink::kDim);
  }

  const Comparison& comparison_;
  const TerminalStyle& style_;
  bool everything_;
  std::set<std::string> told_;  // experiments
  std::string text_;
};

}  // namespace

std::string comparison_text(const Comparison& comparison, const TerminalStyle& style, bool everything) {
  return ComparisonPrinter(comparison, style, everything).print();
}

}  // namespace gapscope
