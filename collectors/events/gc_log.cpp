// The stop-the-world pauses in a JVM's log: unified logging (Java 9 on), or -XX:+PrintGCDateStamps (Java 8).
#include <algorithm>

#include "collectors/events/log.h"

namespace gapscope::events {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kStopped = "application threads were stopped: ";

// Calls visit(number, line) for each line that is not blank, trimmed.
template <typename Visit>
void for_each_line(std::string_view text, Visit visit) {
  for (size_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find('\n'), text.size());
    if (const std::string_view line = trimmed(text.substr(0, end)); !line.empty()) visit(number, line);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

// What stands between two texts, or nothing.
std::string_view between(std::string_view line, std::string_view before, std::string_view after) {
  const size_t start = line.find(before);
  if (start == kNowhere) return "";
  line.remove_prefix(start + before.size());
  return line.substr(0, line.find(after));
}

bool is_date(std::string_view text) { return text.size() >= 19 && text[4] == '-' && text[10] == 'T'; }

bool is_milliseconds_since_1970(std::string_view text) {
  return text.ends_with("ms") && text.size() == std::string_view("1740830400040ms").size();
}

// A date, or milliseconds since 1970. The other decorations count from the JVM's start or from boot.
Cell wall_clock_in(std::string_view line, size_t number) {
  if (is_date(line)) return {std::string(line.substr(0, line.find(": ")))};
  for (; line.starts_with('[') && line.find(']') != kNowhere; line.remove_prefix(line.find(']') + 1)) {
    const std::string_view decoration = trimmed(between(line, "[", "]"));
    if (is_date(decoration) || is_milliseconds_since_1970(decoration)) return {std::string(decoration)};
  }
  throw LogError(number,
                 "this GC log has no wall-clock times, so it cannot be aligned with a trace. Run the JVM with "
                 "-Xlog:safepoint:file=gc.log:time (Java 8: -XX:+PrintGCDateStamps)");
}

}  // namespace

bool is_gc_log(std::string_view text) {
  bool found = false;
  for_each_line(text.substr(0, 1 << 16), [&](size_t, std::string_view line) {
    const auto has = [&](std::string_view part) { return line.find(part) != kNowhere; };
    const bool unified = line.starts_with('[') && (has("][gc") || has("][safepoint") || has("] GC(") ||
                                                   has("] Safepoint \"") || has("] Using "));
    found = found || unified || has(": [GC ") || has(": [Full GC") || has(kStopped);
  });
  return found;
}

Log read_gc_log(std::string_view text) {
  Log safepoints;
  Log collections;
  for_each_line(text, [&](size_t number, std::string_view line) {
    const auto add = [&](Log& log, std::string name, Field stamp, std::string_view length, int scale) {
      Entry entry{number};
      entry.cells[kName] = {std::move(name)};
      entry.cells[stamp] = wall_clock_in(line, number);
      entry.cells[kDuration] = {std::string(length), scale};
      std::replace(entry.cells[kDuration].text.begin(), entry.cells[kDuration].text.end(), ',', '.');
      entry.cells[kThread] = {"the JVM"};
      entry.cells[kCause] = {"gc_pause"};
      log.add(std::move(entry));
    };
    const size_t pause = line.find(" Pause ");
    const std::string_view last_word = line.substr(line.rfind(' ') + 1);
    if (const auto total = between(line, "Total: ", " ns"); !total.empty() && line.find("Safepoint \"") != kNowhere) {
      add(safepoints, std::string("safepoint ").append(between(line, "Safepoint \"", "\"")), kEnd, total, kNanoseconds);
    } else if (const auto stopped = between(line, kStopped, " seconds"); !stopped.empty()) {
      add(safepoints, "safepoint", kEnd, stopped, kSeconds);
    } else if (pause != kNowhere && line.find("GC(") < pause && last_word.ends_with("ms")) {
      const std::string_view kind = line.substr(pause + 1, line.find_first_of("(0123456789", pause) - pause - 1);
      add(collections, std::string("GC ").append(trimmed(kind)), kEnd, last_word.substr(0, last_word.size() - 2),
          kMilliseconds);
    } else if ((line.find("[GC ") != kNowhere || line.find("[Full GC") != kNowhere) &&
               line.find("concurrent") == kNowhere) {
      // Java 8 stamps a collection as it begins, and gives its length last, before any CPU times.
      const std::string_view own = line.substr(0, line.find("[Times"));
      const std::string_view length = between(own.substr(std::min(own.size(), own.rfind(", "))), ", ", " secs]");
      if (own.find(" secs]") != kNowhere) add(collections, "GC pause", kStart, length, kSeconds);
    }
  });
  // Every collection's pause is a safepoint, which also counts the time that the threads took to stop.
  return safepoints.entries.empty() ? collections : safepoints;
}

}  // namespace gapscope::events
