#include <fmt/core.h>

#include "analyzers/render/text/code_text.h"
#include "analyzers/render/text/text.h"
#include "analyzers/report/handoffs.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

constexpr size_t kMostLinesForThread = 10;
constexpr size_t kLongestLabel = 70;
constexpr size_t kChainIndent = 25;  // a little past the two columns of timing

// Two columns: when it began, counted from the gap's start, and how long it lasted.
std::string timing(Ns start, Ns end, Ns gap_start) {
  const std::string length = duration_text(end - start);
  return fmt::format("{:>+10.3f} ms  {}{}  ", static_cast<double>(start - gap_start) / kMs,
                     std::string(8 - std::min<size_t>(8, display_width(length)), ' '), length);
}

std::string activity_text(const GapStory::Activity& activity) {
  const std::string place = activity.label.empty() ? "" : ", in " + shortened(activity.label, kLongestLabel);
  if (activity.state == "running") return "on the CPU" + place;
  if (activity.state == "untraced") return "in no traced call" + place;
  return activity.state == "off_cpu" ? "off the CPU" : activity.label;
}

std::string row_text(const GapStory::Row& row, const ListedGap& gap, const TerminalStyle& style) {
  static const std::map<std::string, std::string> kRoles = {
      {"launcher", "launches the work that ends the gap"},
      {"link", "is waited for, and in turn waits for another thread"},
      {"culprit", "the culprit"},
      {"producer", "works in the process that the GPU is waiting for"},
      {"bystander", "active, but not what the GPU waits for"}};
  // A saved report may hold a role that a later release added.
  const std::string role = kRoles.contains(row.role) ? kRoles.at(row.role) : printable(row.role);
  std::string text = "\n" + style.paint(thread_text(row.actor), Ink::kBold) + ": " + role + "\n";
  std::vector<Ns> lengths;
  for (const auto& activity : row.activities) lengths.push_back(activity.end_ns - activity.start_ns);
  std::sort(lengths.rbegin(), lengths.rend());
  const Ns shortest = std::max(lengths.size() > kMostLinesForThread ? lengths[kMostLinesForThread - 1] : 0,
                               (gap.end_ns - gap.start_ns) / 1000);
  for (const auto& activity : row.activities) {
    if (activity.end_ns - activity.start_ns < shortest) continue;
    const bool in_gap = overlap({activity.start_ns, activity.end_ns}, {gap.start_ns, gap.end_ns}) > 0;
    text += style.paint(timing(activity.start_ns, activity.end_ns, gap.start_ns) + activity_text(activity),
                        in_gap ? Ink::kPlain : Ink::kDim) +
            "\n";
  }
  return text;
}

}  // namespace

std::string story_text(const GapStory& story, const TerminalStyle& style) {
  const ListedGap& gap = story.gap;
  std::string text =
      style.paragraph(fmt::format("Gap {} on device {}: {}, from {:.6f} s{}. {}.", gap.number, gap.device,
                                  duration_text(gap.end_ns - gap.start_ns), static_cast<double>(gap.start_ns) / kSecond,
                                  gap.warm_up ? ", in the warm-up" : "", title_of_cause(gap.cause)),
                      0, 0, Ink::kBold);
  std::string launch = "whose launch is not in the trace";
  if (story.launched_ns) {
    const Ns late = *story.launched_ns - gap.start_ns;
    launch = fmt::format("launched by {} {} {} the gap began", story.launch_call, duration_text(std::abs(late)),
                         late < 0 ? "before" : "after");
  }
  const std::string ending = story.work_after.empty()
                                 ? "is still open when the trace ends"
                                 : fmt::format("ends with {}, {}", shortened(story.work_after, kLongestLabel), launch);
  text +=
      style.paragraph(fmt::format("It begins after {}, and {}.", shortened(story.work_before, kLongestLabel), ending));
  text += "\n" + style.paint("        start    length  what the GPU waited for", Ink::kDim) + "\n";
  for (const GapStory::Part& part : story.parts) {
    text += timing(part.start_ns, part.end_ns, gap.start_ns) + style.paint(part.cause, Ink::kWarning) + "\n";
    if (part.chain.empty()) continue;
    text += style.paragraph(chain_text(part.chain), kChainIndent, 2, Ink::kAccent) +
            quoted_lines(lines_to_quote(part.chain.back()), style, kChainIndent + 2);
  }
  if (const GapStory::Part* main = main_part_of(story)) {
    for (const Actor& hop : main->chain) {
      if (!hop.stack.empty())
        text += "\n" + style.paragraph("Stack of " + thread_text(hop) + ":") + stack_rows(hop, style, 2);
    }
  }
  for (const GapStory::Row& row : story.threads) text += row_text(row, gap, style);
  if (story.threads_left_out > 0) {
    text +=
        "\n" +
        style.paragraph(
            fmt::format("Not shown: very short calls, and {} that did little or belong to the driver or the profiler.",
                        count_text(story.threads_left_out, "thread")),
            0, 0, Ink::kDim);
  }
  return text;
}

}  // namespace gapscope
