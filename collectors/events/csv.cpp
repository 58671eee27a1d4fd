// CSV as programs and spreadsheets write it: any of four separators, with titles, comments and empty rows.
#include <fmt/core.h>

#include <algorithm>

#include "collectors/events/log.h"

namespace gapscope::events {
namespace {

constexpr size_t kMostColumns = 1000;
constexpr size_t kMostLinesBeforeHeader = 100;

class CsvRecords {
 public:
  CsvRecords(std::string_view text, char separator, size_t line)
      : text_(text), separator_(separator), next_line_(line) {}

  // Returns false at the end.
  bool next(std::vector<std::string>& cells) {
    cells.clear();
    line_ = next_line_;
    if (text_.empty()) return false;
    for (char after = separator_; after == separator_;) {
      if (cells.size() == kMostColumns) throw LogError(line_, fmt::format("has over {} columns", kMostColumns));
      cells.emplace_back(trimmed(take_cell()));
      after = text_.empty() ? '\n' : text_.front();
      text_.remove_prefix(text_.empty() ? 0 : 1);
    }
    ++next_line_;
    return true;
  }

  size_t line() const { return line_; }

 private:
  std::string_view take_until(size_t end) {
    const std::string_view taken = text_.substr(0, end);
    text_.remove_prefix(taken.size());
    return taken;
  }

  std::string take_cell() {
    std::string cell;
    take_until(text_.find_first_not_of(' '));
    for (bool first = true; text_.starts_with('"'); first = false) {
      text_.remove_prefix(1);
      const std::string_view quoted = take_until(text_.find('"'));
      if (text_.empty()) throw LogError(line_, "a quote is opened and never closed; is the file cut short?");
      text_.remove_prefix(1);
      next_line_ += std::count(quoted.begin(), quoted.end(), '\n');
      cell.append(first ? "" : "\"").append(quoted);
    }
    return cell.append(take_until(text_.find_first_of(std::string{separator_, '\n'})));
  }

  std::string_view text_;
  char separator_;
  size_t line_ = 0;
  size_t next_line_;
};

struct CsvHeader {
  std::vector<std::string> texts;
  std::vector<std::optional<Heading>> columns;
  size_t line = 0;
  char separator = 0;
  std::string_view rest;

  bool has(Field field) const {
    return std::any_of(columns.begin(), columns.end(), [&](const auto& c) { return c && c->field == field; });
  }
  size_t known() const { return columns.size() - std::count(columns.begin(), columns.end(), std::nullopt); }
};

// The first line that, under some separator, names all that is needed; else the one that comes nearest.
CsvHeader find_header(std::string_view text) {
  CsvHeader nearest;
  for (size_t line = 1; !text.empty() && line <= kMostLinesBeforeHeader; ++line) {
    const std::string_view candidate = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(candidate.size() + 1, text.size()));
    for (const char separator : {',', ';', '\t', '|'}) {
      CsvHeader header{.line = line, .separator = separator, .rest = text};
      try {
        CsvRecords(candidate, separator, line).next(header.texts);
      } catch (const LogError&) {
        continue;  // a title may hold anything
      }
      for (const std::string& cell : header.texts) header.columns.push_back(heading_named(cell));
      if (header.has(kName) && header.has(kStart) && (header.has(kEnd) || header.has(kDuration))) return header;
      if (header.known() > nearest.known()) nearest = header;
    }
  }
  if (nearest.known() < 2) {
    throw LogError(
        "is no events file: it needs a header such as 'name,start,end', JSON Lines with those keys, or the "
        "lines of a JVM GC log");
  }
  throw LogError(nearest.line,
                 fmt::format("the header has no column {}", !nearest.has(kName)    ? "'name'"
                                                            : !nearest.has(kStart) ? "'start'"
                                                                                   : "'end' or 'duration'"));
}

void refuse_doubled_columns(CsvHeader& header) {
  std::array<const std::string*, kFieldCount> seen{};
  for (size_t i = 0; i < header.columns.size(); ++i) {
    if (!header.columns[i]) continue;
    const std::string*& first = seen[header.columns[i]->field];
    if (first == nullptr) {
      first = &header.texts[i];
    } else if (header.columns[i]->field == kThread) {
      header.columns[i].reset();  // a thread's id and its name
    } else {
      throw LogError(header.line, fmt::format("the columns '{}' and '{}' mean the same; rename or remove one", *first,
                                              header.texts[i]));
    }
  }
}

}  // namespace

Log read_csv(std::string_view text) {
  CsvHeader header = find_header(text);
  refuse_doubled_columns(header);
  Log log{.separator = header.separator};
  CsvRecords records(header.rest, header.separator, header.line + 1);
  for (std::vector<std::string> cells; records.next(cells);) {
    const auto filled = std::count_if(cells.begin(), cells.end(), [](const auto& cell) { return !cell.empty(); });
    const bool comment = cells.front().starts_with('#') && filled < 3;
    if (filled == 0 || comment || cells == header.texts) continue;
    while (cells.back().empty()) cells.pop_back();
    if (cells.size() > header.columns.size()) {
      throw LogError(records.line(),
                     fmt::format("has {} cells where the header has {}; put quotes around any that holds a '{}'",
                                 cells.size(), header.columns.size(), header.separator));
    }
    Entry entry{records.line()};
    for (size_t i = 0; i < cells.size(); ++i) {
      if (const auto& column = header.columns[i]) entry.cells[column->field] = {std::move(cells[i]), column->scale};
    }
    log.add(std::move(entry));
  }
  return log;
}

}  // namespace gapscope::events
