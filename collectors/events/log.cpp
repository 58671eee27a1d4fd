#include "collectors/events/log.h"

#include <cctype>
#include <map>

namespace gapscope::events {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks[] = {" ", "\t", "\n", "\u00a0", "\u200b", "\ufeff"};
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : kBlanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::optional<int> scale_of_unit(std::string_view unit) {
  static const std::map<std::string, int> kScales = {{"ns", kNanoseconds},
                                                     {"nanos", kNanoseconds},
                                                     {"nanoseconds", kNanoseconds},
                                                     {"us", kMicroseconds},
                                                     {"µs", kMicroseconds},
                                                     {"μs", kMicroseconds},
                                                     {"micros", kMicroseconds},
                                                     {"microseconds", kMicroseconds},
                                                     {"ms", kMilliseconds},
                                                     {"msec", kMilliseconds},
                                                     {"millis", kMilliseconds},
                                                     {"milliseconds", kMilliseconds},
                                                     {"s", kSeconds},
                                                     {"sec", kSeconds},
                                                     {"secs", kSeconds},
                                                     {"seconds", kSeconds}};
  const auto found = kScales.find(lower_case(unit));
  return found == kScales.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Heading> heading_named(std::string_view text) {
  // A name comes before those that it begins with.
  static constexpr std::pair<std::string_view, Field> kHeadings[] = {
      {"name", kName},       {"eventname", kName},    {"event", kName},        {"starttime", kStart},
      {"startedat", kStart}, {"start", kStart},       {"begin", kStart},       {"endtime", kEnd},
      {"endedat", kEnd},     {"end", kEnd},           {"duration", kDuration}, {"dur", kDuration},
      {"threadid", kThread}, {"threadname", kThread}, {"thread", kThread},     {"tid", kThread},
      {"cause", kCause}};
  constexpr size_t kLongestHeading = 60;
  if (text.size() > kLongestHeading) return std::nullopt;
  std::string letters = lower_case(trimmed(text));
  std::erase_if(letters, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  for (const auto& [name, field] : kHeadings) {
    if (!letters.starts_with(name)) continue;
    std::string_view unit = trimmed(std::string_view(letters).substr(name.size()));
    if (unit.empty()) return Heading{field};
    if (field != kStart && field != kEnd && field != kDuration) continue;
    if (unit.starts_with("in")) unit.remove_prefix(2);
    // "durations" and "starts" are plurals, not seconds.
    const bool plural = unit == "s" && trimmed(text).size() == letters.size();
    if (const auto scale = scale_of_unit(unit)) return Heading{field, plural ? std::nullopt : scale};
  }
  return std::nullopt;
}

void Log::add(Entry entry) {
  constexpr size_t kMostEntries = 1'000'000;
  if (entries.size() == kMostEntries) throw LogError("has over a million events; cut it to the time of the trace");
  entries.push_back(std::move(entry));
}

}  // namespace gapscope::events
