#include "collectors/events/times.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <ctime>

#include "collectors/model/decimal.h"

namespace gapscope::events {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";
// 2001 to 2096: narrow enough that a number since 1970 has only one possible unit.
constexpr Interval kWallClock{1'000'000'000 * kSecond, 4'000'000'000 * kSecond};
constexpr Ns kLongestEvent = kSecond * 3600 * 24 * 365;

[[noreturn]] void refuse(size_t line, std::string_view value, std::string_view why) {
  throw LogError(line, fmt::format("'{:.60}' {}", value, why));
}

bool looks_like_date(std::string_view text) {
  return text.find_first_of(kDigits) == 0 && (text.find_first_of("/:") != kNone || text.find('-') == 4);
}

// "12.5" and the scale of "ms" for "12.5 ms".
std::pair<std::string_view, std::optional<int>> number_and_scale(const Cell& cell) {
  const std::string_view text = cell.text;
  const size_t end = text.find_last_of(kDigits) + 1;
  const auto scale = scale_of_unit(trimmed(text.substr(end)));
  return scale ? std::pair{text.substr(0, end), scale} : std::pair{text, cell.scale};
}

// The decimal mark, if this number can be read in only one way.
char mark_shown_by(std::string_view number) {
  const size_t last = number.find_last_of(".,");
  if (last == kNone) return 0;
  const char mark = number[last];
  if (number.find(mark) != last) return mark == '.' ? ',' : '.';
  const size_t first = number.find_first_of(kDigits);
  const bool may_group = number.find_first_of(".,") == last && number.size() - last == 4 && first < last &&
                         last - first <= 3 && number[first] != '0';
  return may_group ? '\0' : mark;
}

// The offset from UTC in seconds, of "Z", "+01:00", "-0530" or "+01".
std::optional<long> zone_offset(std::string zone) {
  if (zone == "z" || zone == "utc" || zone == "gmt") return 0;
  std::erase(zone, ':');
  if ((zone.size() != 3 && zone.size() != 5) || zone.find_first_of("+-") != 0 ||
      zone.find_first_not_of(kDigits, 1) != kNone) {
    return std::nullopt;
  }
  zone.resize(5, '0');
  return (zone[0] == '-' ? -60 : 60) * (std::stol(zone.substr(1, 2)) * 60 + std::stol(zone.substr(3)));
}

// Of ".25" or ",25" at the start of `text`, which loses it.
Ns take_fraction(std::string_view& text) {
  if (!text.starts_with('.') && !text.starts_with(',')) return 0;
  const std::string_view digits = text.substr(1, text.find_first_not_of(kDigits, 1) - 1);
  text.remove_prefix(1 + digits.size());
  return parse_scaled_decimal("0." + std::string(digits), kSeconds).value_or(0);
}

}  // namespace

TimeReader::TimeReader(const Log& log) : likely_mark_(log.separator == ';' ? ',' : '.') {
  size_t shown_on = 0;
  for (const Entry& entry : log.entries) {
    for (const Field field : {kStart, kEnd, kDuration}) {
      const Cell& cell = entry.cells[field];
      const char mark = looks_like_date(cell.text) ? '\0' : mark_shown_by(number_and_scale(cell).first);
      if (mark == 0 || mark == decimal_mark_) continue;
      if (decimal_mark_ != 0) {
        refuse(entry.line, cell.text,
               fmt::format("uses a different decimal mark from the number on line {}", shown_on));
      }
      decimal_mark_ = mark;
      shown_on = entry.line;
    }
  }
}

std::string TimeReader::plain_number(std::string_view text, size_t line) const {
  const char mark = decimal_mark_ != 0 ? decimal_mark_ : likely_mark_;
  const char group = mark == '.' ? ',' : '.';
  if (decimal_mark_ == 0 && text.find(group) != kNone) {
    refuse(line, text,
           "is ambiguous: its separator could mark decimals or thousands; write it with more or fewer decimals");
  }
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    size_t skipped = 0;
    for (const std::string_view between : {std::string_view(&group, 1), {" "}, {"'"}, {"\u00a0"}, {"\u202f"}}) {
      if (text.substr(at).starts_with(between)) skipped = between.size();
    }
    const std::string_view after = text.substr(at + skipped);
    if (skipped > 0 && at > 0 && std::min(after.find_first_not_of(kDigits), after.size()) == 3) {
      at += skipped - 1;
    } else {
      plain += text[at] == mark ? '.' : text[at] == group ? '?' : text[at];
    }
  }
  return plain;
}

Ns TimeReader::date(std::string_view text, size_t line) {
  namespace chrono = std::chrono;
  std::array<unsigned, 6> part{};
  int length = 0;
  // Only with the year first is the order of day and month certain.
  const int found = std::sscanf(std::string(text.substr(0, 40)).c_str(), "%4u%*1[-/]%2u%*1[-/]%2u%*1[Tt ]%2u:%2u:%2u%n",
                                &part[0], &part[1], &part[2], &part[3], &part[4], &part[5], &length);
  const chrono::year_month_day day{chrono::year(static_cast<int>(part[0])), chrono::month(part[1]),
                                   chrono::day(part[2])};
  const bool valid = part[0] > 2000 && part[0] < 2096 && part[1] < 13 && part[2] < 32 && day.ok() && part[3] < 24 &&
                     part[4] < 60 && part[5] < 61;
  std::string_view rest = text.substr(length);
  const Ns fraction = take_fraction(rest);
  auto offset = zone_offset(lower_case(trimmed(rest)));
  if (found != 6 || !valid || (!offset && !rest.empty())) {
    refuse(line, text,
           "is not a time such as 2025-03-01T12:00:00.123Z; in a spreadsheet, format the column as text to keep that "
           "form");
  }
  if (!offset) {
    std::tm local{.tm_sec = static_cast<int>(part[5]),
                  .tm_min = static_cast<int>(part[4]),
                  .tm_hour = static_cast<int>(part[3]),
                  .tm_mday = static_cast<int>(part[2]),
                  .tm_mon = static_cast<int>(part[1]) - 1,
                  .tm_year = static_cast<int>(part[0]) - 1900,
                  .tm_isdst = -1};
    std::mktime(&local);
    assumed_zone_ = offset = local.tm_gmtoff;
  }
  const int64_t days = chrono::sys_days(day).time_since_epoch().count();
  return (((days * 24 + part[3]) * 60 + part[4]) * 60 + part[5] - *offset) * kSecond + fraction;
}

TimeReader::Moment TimeReader::moment(const Cell& cell, size_t line) {
  if (looks_like_date(cell.text)) return {date(cell.text, line), true};
  const auto [text, given_scale] = number_and_scale(cell);
  const std::string number = plain_number(text, line);
  for (const int scale : {kNanoseconds, kMicroseconds, kMilliseconds, kSeconds}) {
    const auto time = parse_scaled_decimal(number, scale);
    if (!time || (given_scale ? scale != *given_scale : !kWallClock.contains(*time))) continue;
    // "1.79821E+18" is what a spreadsheet leaves of a long number.
    constexpr size_t kDigitsToMilliseconds = 13;
    if (kWallClock.contains(*time) && number.find_first_of("eE") <= kDigitsToMilliseconds) {
      refuse(line, cell.text,
             "has lost its last digits, as long numbers do in a spreadsheet; import the column as text");
    }
    return {*time, kWallClock.contains(*time), scale};
  }
  if (!parse_scaled_decimal(number, 0) || given_scale) refuse(line, cell.text, "is not a time");
  refuse(line, cell.text, "is not a Unix timestamp; for a time on the trace's clock, give the unit, as in start_ms");
}

Ns TimeReader::duration(const Cell& cell, std::optional<int> scale_of_start, size_t line) {
  std::array<unsigned, 3> part{};
  int length = 0;
  // As .NET and Python print a length of time.
  if (std::sscanf(cell.text.substr(0, 40).c_str(), "%2u:%2u:%2u%n", &part[0], &part[1], &part[2], &length) == 3) {
    std::string_view rest = std::string_view(cell.text).substr(length);
    const Ns fraction = take_fraction(rest);
    if (!rest.empty() || cell.text.find('-') != kNone) refuse(line, cell.text, "is not a duration");
    return ((Ns{part[0]} * 60 + part[1]) * 60 + part[2]) * kSecond + fraction;
  }
  const auto [text, scale] = number_and_scale(cell);
  const auto value =
      parse_scaled_decimal(plain_number(text, line), scale.value_or(scale_of_start.value_or(kNanoseconds)));
  if (!value || *value < 0 || *value > kLongestEvent) refuse(line, cell.text, "is not a duration");
  if (!scale && !scale_of_start) refuse(line, cell.text, "has no unit; call the column duration_ms, _us, _ns or _s");
  assumed_unit_ = assumed_unit_ || !scale;
  return *value;
}

Times TimeReader::read(const Entry& entry) {
  const auto has = [&](Field field) { return !entry.cells[field].text.empty(); };
  if (!has(kStart) && !(has(kEnd) && has(kDuration))) throw LogError(entry.line, "the event has no start");
  if (!has(kEnd) && !has(kDuration)) throw LogError(entry.line, "the event has neither an end nor a duration");
  const Moment first = moment(entry.cells[has(kStart) ? kStart : kEnd], entry.line);
  ++moments_;
  whole_seconds_ += first.wall_clock && first.time % kSecond == 0 ? 1 : 0;
  if (!has(kStart) || !has(kEnd)) {
    const Ns length = duration(entry.cells[kDuration], first.scale, entry.line);
    const Ns start = has(kStart) ? first.time : first.time - length;
    return {{start, start + length}, first.wall_clock};
  }
  const Moment end = moment(entry.cells[kEnd], entry.line);
  if (end.wall_clock != first.wall_clock)
    refuse(entry.line, entry.cells[kEnd].text, "is on a different clock from the start");
  if (end.time < first.time) refuse(entry.line, entry.cells[kEnd].text, "is before the event's start");
  return {{first.time, end.time}, first.wall_clock};
}

std::vector<std::string> TimeReader::doubts() const {
  std::vector<std::string> doubts;
  if (assumed_zone_) {
    doubts.push_back(
        fmt::format("Its times have no time zone, and were read as local time, UTC{:+g}. Set TZ if they are not.",
                    static_cast<double>(*assumed_zone_) / 3600));
  }
  if (assumed_unit_) {
    doubts.emplace_back(
        "Its durations have no unit, and were read in the unit of the start times. Call the column duration_ms or the "
        "like.");
  }
  if (moments_ > 1 && whole_seconds_ == moments_) {
    doubts.emplace_back(
        "Its times are all whole seconds, as happens when a spreadsheet rounds them. Shorter gaps cannot be matched to "
        "them.");
  }
  return doubts;
}

}  // namespace gapscope::events
