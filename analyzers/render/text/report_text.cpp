#include <fmt/core.h>

#include <cmath>

#include "analyzers/render/text/code_text.h"
#include "analyzers/render/text/idle_strip.h"
#include "analyzers/render/text/text.h"
#include "analyzers/report/headline.h"
#include "analyzers/report/listing.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/rank_phrases.h"
#include "analyzers/report/remarks.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

constexpr size_t kReasonsShown = 2;
constexpr size_t kIndent = 3;
constexpr size_t kFiguresColumn = 52;

class ReportPrinter {
 public:
  ReportPrinter(const Report& report, const TerminalStyle& style, bool everything)
      : report_(report), listing_(listing_of(report, everything)), style_(style), everything_(everything) {}

  std::string print() && {
    headline();
    for (const Observation& observation : report_.observations) {
      if (observation.headline && !is_brief()) observation_in_full(observation);
    }
    findings(listing_.steady);
    for (const PlaceList& list : place_lists(report_, everything_)) places(list.heading, *list.places);
    if (is_brief()) return std::move(text_);
    if (report_.has_warm_up()) warm_up();
    lesser_observations();
    time_not_counted();
    what_a_step_is();
    missing_evidence();
    if (text_.ends_with("\n\n")) text_.pop_back();
    return std::move(text_);
  }

 private:
  // Nobody whose job is stuck wants to hear how fast it was.
  bool is_brief() const { return report_.is_hung() && !everything_; }

  void line(const std::string& text, size_t indent = kIndent, Ink ink = Ink::kPlain) {
    text_ += style_.paragraph(text, indent, 2, ink);
  }

  // Never wrapped, so that it can be copied.
  void command_line(const std::string& command, size_t indent) {
    text_ += std::string(indent, ' ') + style_.paint(command, Ink::kAccent) + "\n";
  }

  void blank_line() {
    if (!text_.ends_with("\n\n")) text_ += '\n';
  }

  void heading(const std::string& title, const std::string& figures, Ink ink) {
    const size_t column = std::min(kFiguresColumn, style_.width / 2);
    text_ += style_.paint(title, ink) + std::string(column - std::min(column - 2, display_width(title)), ' ') +
             style_.paint(figures, ink == Ink::kBold ? Ink::kWarning : Ink::kDim) + "\n";
  }

  void headline() {
    const std::string verdict = headline_verdict(report_);
    const std::string figures = headline_figures(report_);
    text_ +=
        style_.paragraph(report_.is_hung() ? verdict + " " + figures : figures + (verdict.empty() ? "" : " " + verdict),
                         0, 0, report_.stalls_after_warm_up() || report_.devices.empty() ? Ink::kBold : Ink::kGood);
    if (!is_brief()) devices();
    if (!is_brief() && !report_.devices.empty() && !report_.devices.front().phases.empty())
      line(phases_text(report_.devices.front()), 0);
    for (const std::string& warning : report_.warnings) line("Warning: " + warning, 0, Ink::kWarning);
    blank_line();
  }

  void devices() {
    const std::vector<RankRow> rows = rank_rows(report_, everything_);
    if (rows.empty() && !report_.devices.empty() && !report_.devices.front().absent)
      text_ += idle_strip(report_.devices.front(), style_);
    for (const RankRow& row : rows) {
      const DeviceSummary& device = report_.devices[row.devices.front()];
      const bool in_detail = row.devices.size() == 1 && report_.ranks.empty();
      line(fmt::format("{}{}: {}{}", row.label, in_detail && !device.name.empty() ? ", " + device.name : "",
                       row.figures, row.devices.size() > 1 ? " (--all lists them)" : ""));
      if (in_detail) text_ += idle_strip(device, style_, kIndent);
    }
  }

  void places(const std::string& heading, const std::vector<Place>& list) {
    constexpr size_t kListedPlaces = 5;
    blank_line();
    line(heading + ":", 0);
    const size_t listed = everything_ ? list.size() : std::min(list.size(), kListedPlaces);
    for (const Place& place : std::span(list).first(listed)) {
      line(occupants_text(place) + " " + doing_text(place.example));
      if (everything_) text_ += stack_rows(place.example, style_, kIndent + 2);
    }
    if (list.size() > listed)
      line(fmt::format("and {} (--all lists them)", count_text(list.size() - listed, "other place")), kIndent,
           Ink::kDim);
  }

  void findings(const Period& period) {
    const auto cost_text = [&](Ns lost) {
      return fmt::format("{} lost · {}", duration_text(lost), percent_text(share_of(lost, period.span_ns)));
    };
    for (const Period::Entry& entry : period.listed) {
      const Finding& finding = report_.findings[entry.finding];
      if (is_brief() && !finding.hang) continue;
      if (entry.in_full) blank_line();
      heading(fmt::format("{}. {}", entry.number, listing_.titles[entry.finding]),
              cost_text(finding.lost_ns) + " · " + badge_text(finding), entry.in_full ? Ink::kBold : Ink::kPlain);
      if (entry.in_full) finding_in_full(finding);
    }
    if (period.smaller_ns > 0 && !is_brief()) {
      heading(fmt::format("   {} (see --all)", count_text(std::ssize(period.smaller), "smaller finding")),
              cost_text(period.smaller_ns), Ink::kDim);
    }
  }

  void warm_up() {
    blank_line();
    std::string text = fmt::format(
        "The percentages below are of the warm-up, which takes {} and happens once. To leave it out, use "
        "--skip-warm-up",
        duration_text(listing_.warm_up.span_ns));
    if (const auto& only = report_.devices.front().warm_up; only && report_.devices.size() == 1)
      text += fmt::format("; to look at it alone, use --to {:.3f}s",
                          std::floor(static_cast<double>(only->end_ns) / kMs) / 1000);
    line(text + ".", 0);
    findings(listing_.warm_up);
  }

  void code(const std::optional<Actor>& culprit, const std::vector<LineShare>& lines) {
    text_ += quoted_lines(lines, style_, kIndent + 2);
    if (!everything_ || !culprit || culprit->stack.empty()) return;
    line("Stack of " + thread_text(*culprit) + ":");
    text_ += stack_rows(*culprit, style_, kIndent + 2);
  }

  void finding_in_full(const Finding& finding) {
    line(rhythm_text(finding));
    if (!finding.chain.empty()) line(chain_text(finding.chain), kIndent, Ink::kAccent);
    code(finding.culprit, lines_to_quote(finding));
    std::string why = finding.is(Cause::kUnknown) ? "Best lead:" : "Why:";
    for (size_t i = 0; i < finding.evidence.size() && (everything_ || finding.hang || i < kReasonsShown); ++i)
      why += " " + finding.evidence[i];
    line(why);
    std::string ruled_out;
    for (const Alternative& other : finding.alternatives) ruled_out += (ruled_out.empty() ? "" : "; ") + other.why_not;
    if (!ruled_out.empty()) line("Ruled out: " + ruled_out + ".");
    line("Fix: " + finding.fix, kIndent, Ink::kGood);
    if (finding.expected_gain) line("Expected gain: " + expected_gain_text(finding) + ".");
    // The gaps of a job are told only from their own rank's trace.
    const ListedGap* worst = report_.ranks.empty() && !report_.estimated ? worst_gap_of(report_, finding) : nullptr;
    const char* what = finding.hang                                             ? "each thread"
                       : worst != nullptr && finding.worst_stall->gap_count > 1 ? "the main gap of the worst burst"
                                                                                : "the worst gap";
    line(fmt::format("More: gapscope explain {}{}", finding.cause,
                     worst != nullptr ? fmt::format("; --gap {} shows {}", worst->number, what) : ""),
         kIndent, Ink::kDim);
    blank_line();
  }

  void observation_in_full(const Observation& observation) {
    blank_line();
    line("!  " + observation.title, 0, Ink::kBold);
    line(observation.summary);
    code(observation.culprit, lines_to_quote(observation.culprit, {}));
    std::string why = "Why:";
    for (const std::string& sentence : observation.evidence) why += " " + sentence;
    if (!observation.evidence.empty()) line(why);
    // A fix may end in a command.
    const auto* command = find_fact<std::string>(observation.figures, "command");
    line("Fix: " + observation.fix.substr(0, command != nullptr ? observation.fix.find(*command) : std::string::npos),
         kIndent, Ink::kGood);
    if (command != nullptr) command_line(*command, kIndent + 2);
    if (observation.expected_gain) line("Expected gain: " + gain_text(*observation.expected_gain) + ".");
    line("More: gapscope explain " + observation.kind, kIndent, Ink::kDim);
    blank_line();
  }

  void lesser_observations() {
    blank_line();
    for (const Observation& observation : report_.observations) {
      if (observation.headline) continue;
      if (everything_) {
        observation_in_full(observation);
      } else {
        const auto gain = observation.expected_gain;
        line(fmt::format("Also: {}{} More: gapscope explain {}", observation.summary,
                         gain ? " Expected gain: " + gain_text(*gain) + "." : "", observation.kind),
             0);
      }
    }
  }

  void time_not_counted() {
    if (const std::string text = totals_only_text(report_); !text.empty()) line(text, 0);
    if (const std::string text = uncounted_ends_text(report_); !text.empty()) line(text, 0, Ink::kDim);
  }

  // What was taken for a step is a guess, which the reader must be able to check.
  void what_a_step_is() {
    if (!report_.devices.empty() && report_.devices.front().steps)
      line(steps_text(report_.devices.front()), 0, Ink::kDim);
  }

  void missing_evidence() {
    for (const MissingEvidence& missing : report_.missing_evidence) {
      line("The trace lacks " + missing.what + ". To get that, use:", 0);
      command_line(missing.command, 2);
    }
  }

  const Report& report_;
  Listing listing_;
  const TerminalStyle& style_;
  bool everything_;
  std::string text_;
};

}  // namespace

std::string report_text(const Report& report, const TerminalStyle& style, bool everything) {
  return ReportPrinter(report, style, everything).print();
}

}  // namespace gapscope
