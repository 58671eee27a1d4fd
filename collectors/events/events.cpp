#include "collectors/events/events.h"

#include <fmt/core.h>

#include <cmath>

#include "collectors/events/times.h"
#include "collectors/model/decimal.h"
#include "collectors/support/error.h"
#include "collectors/support/small_file.h"

namespace gapscope {
namespace events {
namespace {

constexpr size_t kLargestLog = 128 << 20;

// East Asian input methods type ASCII's letters and digits as U+FF01 to U+FF5E. Punctuation stays, since a full-width
// comma is no separator.
std::optional<char> narrowed(std::string_view at) {
  if (at.size() < 3 || !(at.starts_with("\xef\xbc") || at.starts_with("\xef\xbd"))) return std::nullopt;
  const int ascii = 0x20 + ((at[1] & 1) << 6) + (at[2] & 0x3f);
  return std::isalnum(ascii) != 0 ? std::optional(static_cast<char>(ascii)) : std::nullopt;
}

Log read_log(std::string_view content) {
  if (content.starts_with("PK\x03\x04")) throw LogError("is a workbook or zip archive; save it as 'CSV UTF-8'");
  if (is_utf8(content) && content.find('\0') != std::string_view::npos) {
    throw LogError("holds NUL bytes, as UTF-16 does; save it as UTF-8 text");
  }
  if (!is_utf8(content)) {
    throw LogError("is not UTF-8 text; save it as 'CSV UTF-8', or in PowerShell with -Encoding utf8");
  }
  if (content.starts_with("\ufeff")) content.remove_prefix(3);
  std::string text;
  text.reserve(content.size());
  for (size_t i = 0; i < content.size(); ++i) {
    if (const auto plain = narrowed(content.substr(i))) {
      text += *plain;
      i += 2;
    } else if (content.substr(i, 2) != "\r\n") {
      text += content[i] == '\r' ? '\n' : content[i];
    }
  }
  if (trimmed(text).empty()) throw LogError("is empty");
  return is_json(text) ? read_json(text) : is_gc_log(text) ? read_gc_log(text) : read_csv(text);
}

// How programs write "no value".
bool is_absent(const std::string& text) {
  static const std::set<std::string> kAbsent = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"};
  return kAbsent.contains(lower_case(text));
}

// Finds a log's threads in the trace, and adds those that made no traced call.
class ThreadFinder {
 public:
  explicit ThreadFinder(Trace& trace) : trace_(trace) {
    size_t most_calls = 0;
    if (trace.processes.empty()) trace.processes.emplace_back();
    pid_ = trace.processes.front().pid;
    for (size_t i = 0; i < trace.threads.size(); ++i) {
      const Thread& thread = trace.threads[i];
      known_[std::to_string(thread.tid)] = static_cast<ThreadId>(i);
      if (thread.cuda_calls.size() > most_calls) most_calls = thread.cuda_calls.size(), pid_ = thread.pid;
      // A name that several threads share tells none of them.
      const auto [named, added] = known_.emplace(trace[thread.name], static_cast<ThreadId>(i));
      if (!added) named->second = ThreadId::kNone;
    }
  }

  ThreadId operator()(const std::string& text) {
    constexpr size_t kMostAdded = 1000;
    const auto tid = parse_scaled_decimal(text, 0);
    const std::string key = is_absent(text) || added_ >= kMostAdded ? "your log" : tid ? std::to_string(*tid) : text;
    ThreadId& id = known_.try_emplace(key, ThreadId::kNone).first->second;
    if (id == ThreadId::kNone) {
      id = static_cast<ThreadId>(trace_.threads.size());
      const bool numbered = tid && key != "your log";
      trace_.threads.push_back({pid_, numbered ? *tid : 0, numbered ? StringId::kEmpty : trace_.strings.intern(key)});
      ++added_;
    }
    return id;
  }

 private:
  Trace& trace_;
  int64_t pid_;
  size_t added_ = 0;
  std::map<std::string, ThreadId> known_;
};

std::string cause_in(const Entry& entry, const std::set<std::string>& causes) {
  const std::string& text = entry.cells[kCause].text;
  if (is_absent(text)) return "";
  std::string id = lower_case(text);
  std::replace_if(
      id.begin(), id.end(), [](char c) { return c == ' ' || c == '-'; }, '_');
  if (causes.contains(id)) return id;
  throw LogError(entry.line, fmt::format("'{:.60}' is no cause; 'gapscope explain' lists them, such as file_io", text));
}

Interval on_trace_clock(const Times& times, const Trace& trace, size_t line) {
  if (times.wall_clock && !trace.epoch) {
    throw LogError(line,
                   "the trace has no wall clock to match this time with; give times on the trace's own clock, in "
                   "a column such as start_ms");
  }
  // A time may count from the report's zero, or be as the profiler wrote it.
  const Ns zero = times.wall_clock                                      ? *trace.epoch
                  : trace.origin > 0 && times.start >= trace.origin / 2 ? trace.origin
                                                                        : 0;
  const auto moved = [&](Ns time) {
    return static_cast<Ns>(std::clamp<long double>(static_cast<long double>(time) - zero, -kForever, kForever));
  };
  return {moved(times.start), moved(times.end)};
}

Interval time_of_gpu_work(const Trace& trace) {
  Interval span{kForever, -kForever};
  for (const Device& device : trace.devices) {
    for (const GpuWork& work : device.work) span = {std::min(span.start, work.start), std::max(span.end, work.end)};
  }
  return span;
}

std::string miss_sentence(Ns distance) {
  const double seconds = std::abs(static_cast<double>(distance)) / kSecond;
  const std::string far = seconds < 120      ? fmt::format("{:.3g} s", seconds)
                          : seconds < 7200   ? fmt::format("{:.0f} minutes", seconds / 60)
                          : seconds < 172800 ? fmt::format("{:.1f} hours", seconds / 3600)
                                             : fmt::format("{:.0f} days", seconds / 86400);
  return fmt::format(
      "None of its events lies within the GPU's work: the nearest is {} {} it. Check the time zone, "
      "the unit, and that both are from one run.",
      far, distance < 0 ? "before" : "after");
}

// Returns warnings.
std::vector<std::string> add_entries(const Log& log, const std::set<std::string>& causes, Trace& trace) {
  TimeReader times(log);
  ThreadFinder thread_named(trace);
  const Interval span = time_of_gpu_work(trace);
  const size_t before = trace.logged_events.size();
  Ns nearest = 2 * kForever;
  for (const Entry& entry : log.entries) {
    const Interval when = on_trace_clock(times.read(entry), trace, entry.line);
    if (entry.cells[kName].text.empty()) throw LogError(entry.line, "the event has no name");
    const std::string cause = cause_in(entry, causes);
    if (when.end >= span.start && when.start <= span.end) {
      trace.logged_events.push_back({when, trace.strings.intern(entry.cells[kName].text), trace.strings.intern(cause),
                                     thread_named(entry.cells[kThread].text)});
    } else if (const Ns distance = when.end < span.start ? when.end - span.start : when.start - span.end;
               std::abs(distance) < std::abs(nearest)) {
      nearest = distance;
    }
  }
  auto warnings = times.doubts();
  if (log.entries.empty()) {
    warnings.emplace_back("It holds no events.");
  } else if (trace.logged_events.size() == before && !span.empty()) {
    warnings.push_back(miss_sentence(nearest));
  }
  return warnings;
}

}  // namespace
}  // namespace events

void add_logged_events(const std::filesystem::path& file, const std::set<std::string>& causes, Trace& trace) try {
  const events::Log log = events::read_log(read_small_file(file, events::kLargestLog));
  for (const std::string& warning : events::add_entries(log, causes, trace)) {
    trace.warnings.push_back(file.filename().string() + ": " + warning);
  }
} catch (const events::LogError& error) {
  throw FileError(file, error.what());
}

}  // namespace gapscope
