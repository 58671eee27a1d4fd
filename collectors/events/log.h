// A log as text fields, before its times are understood. Each format has a file of its own that fills one.
#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/support/text.h"

namespace gapscope::events {

enum Field : uint8_t { kName, kStart, kEnd, kDuration, kThread, kCause, kFieldCount };

// A unit's scale is the power of ten that turns it into nanoseconds.
constexpr int kNanoseconds = 0;
constexpr int kMicroseconds = 3;
constexpr int kMilliseconds = 6;
constexpr int kSeconds = 9;

// What a column's heading, or a JSON key, means.
struct Heading {
  Field field = kName;
  std::optional<int> scale;  // of its unit
};

// "duration_ms", "Start Time (ns)" and "durationMs" alike. Nothing for a column that is not ours.
std::optional<Heading> heading_named(std::string_view text);

// Of "ms", "seconds" and so on.
std::optional<int> scale_of_unit(std::string_view unit);

struct Cell {
  std::string text;
  std::optional<int> scale;  // from its heading
};

struct Entry {
  size_t line = 0;
  std::array<Cell, kFieldCount> cells;
};

struct Log {
  std::vector<Entry> entries;
  char separator = 0;  // of a CSV file; it hints at the decimal mark

  void add(Entry entry);
};

// The command line sees it as a FileError.
class LogError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  LogError(size_t line, const std::string& why) : runtime_error("line " + std::to_string(line) + ": " + why) {}
};

std::string_view trimmed(std::string_view text);

// Recognises the format of a file's content.
Log read_log(std::string_view content);

// The formats. They take UTF-8 with "\n" between lines.
Log read_csv(std::string_view text);
bool is_json(std::string_view text);
Log read_json(std::string_view text);
bool is_gc_log(std::string_view text);
Log read_gc_log(std::string_view text);

}  // namespace gapscope::events
