#include "analyzers/render/csv/csv.h"

#include <iomanip>

#include "analyzers/report/handoffs.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {
namespace {

constexpr int kCsvSchema = 1;

void write_cell(const std::string& raw, std::ostream& out) {
  std::string text = printable(raw);
  // A spreadsheet would run these as formulas.
  const size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && first == text.find_first_of("=+-@")) text.insert(0, "'");
  out << ',';
  if (text.find_first_of(",;\"") == std::string::npos) {
    out << text;
  } else {
    out << std::quoted(text, '"', '"');
  }
}

const Actor* culprit_of_gap(const GapStory* story, const Finding& finding) {
  const GapStory::Part* part = story != nullptr ? main_part_of(*story) : nullptr;
  if (part != nullptr && !part->chain.empty()) return &part->chain.back();
  return finding.culprit ? &*finding.culprit : nullptr;
}

}  // namespace

void write_csv(const Report& report, std::ostream& out) {
  out << "gap,device,start_ns,end_ns,length_ns,cause,finding,confidence,culprit_pid,culprit_tid,culprit_thread,"
         "culprit_call,culprit_function,culprit_location,culprit_path,warm_up,schema,culprit_source,culprit_stack\n";
  const auto stories = stories_by_gap(report);
  for (size_t i = 0; i < report.gaps.size(); ++i) {
    const ListedGap& gap = report.gaps[i];
    const Finding& finding = report.findings[gap.finding];
    out << gap.number << ',' << gap.device << ',' << gap.start_ns << ',' << gap.end_ns << ','
        << gap.end_ns - gap.start_ns;
    write_cell(gap.cause, out);
    out << ',' << gap.finding;
    write_cell(finding.confidence, out);
    const Actor* culprit = culprit_of_gap(stories[i], finding);
    if (culprit != nullptr) {
      out << ',' << culprit->pid << ',' << culprit->tid;
      for (const auto* text :
           {&culprit->thread, &culprit->call, &culprit->function, &culprit->location, &culprit->path})
        write_cell(*text, out);
    } else {
      out << ",,,,,,,";
    }
    out << ',' << (gap.warm_up ? 1 : 0) << ',' << kCsvSchema;
    write_cell(culprit != nullptr ? culprit->source : "", out);
    write_cell(culprit != nullptr ? stack_text(culprit->stack) : "", out);
    out << '\n';
  }
}

}  // namespace gapscope
