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

  // By id or by name. Events that give neither share one thread, as do those of more threads than we add.
  ThreadId operator()(const std::string& text) {
    constexpr size_t kMostAdded = 1000;
    const auto tid = parse_scaled_decimal(text, 0);
    const std::string key = tid ? std::to_string(*tid) : text;
    const auto known = known_.find(key);
    const bool is_new = known == known_.end() || known->second == ThreadId::kNone;
    if (is_absent(text) || (is_new && added_ >= kMostAdded)) return find_or_add("your log", std::nullopt);
    return find_or_add(key, tid);
  }

 private:
  ThreadId find_or_add(const std::string& key, std::optional<int64_t> tid) {
    ThreadId& id = known_.try_emplace(key, ThreadId::kNone).first->second;
    if (id == ThreadId::kNone) {
      id = static_cast<ThreadId>(trace_.threads.size());
      trace_.threads.push_back({pid_, tid.value_or(0), tid ? StringId::kEmpty : trace_.strings.intern(key)});
      ++added_;
    }
    return id;
  }

  Trace& trace_;
  int64_t pid_;  // of added threads: the process that makes most CUDA calls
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
  throw LogError(entry.line,
                 fmt::format("'{:.60}' is not a known cause; 'gapscope explain' lists them, such as file_io", text));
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
  Interval span = kNoTime;
  for (const Device& device : trace.devices) {
    for (const GpuWork& work : device.work) span = hull(span, work);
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
      "None of its events overlaps the GPU's work: the nearest is {} {} it. Check the time zone, the unit, and that "
      "the log and the trace are from the same run.",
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
    warnings.emplace_back("It contains no events.");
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
