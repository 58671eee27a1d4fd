// CSV as programs and spreadsheets write it: any of four separators, with titles, comments and empty rows.
#include <fmt/core.h>

#include <algorithm>

#include "collectors/events/log.h"
#include "collectors/support/csv.h"

namespace gapscope::events {
namespace {

constexpr size_t kMostColumns = 1000;
constexpr size_t kMostLinesBeforeHeader = 100;

// At least one, even of an empty line.
std::vector<std::string> take_cells(std::string_view& text, char separator, size_t line) {
  auto cells = take_csv_record(text, separator);
  if (!cells) throw LogError(line, "a quote is opened and never closed; is the file cut short?");
  if (cells->size() > kMostColumns) throw LogError(line, fmt::format("has over {} columns", kMostColumns));
  for (std::string& cell : *cells) cell = std::string(trimmed(cell));
  return cells->empty() ? std::vector<std::string>(1) : std::move(*cells);
}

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
        std::string_view unread = candidate;
        header.texts = take_cells(unread, separator, line);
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
        "is not an events file: it needs a header such as 'name,start,end', JSON Lines with those keys, or the lines "
        "of a JVM GC log");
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
  std::string_view rest = header.rest;
  for (size_t next_line = header.line + 1; !rest.empty();) {
    const size_t line = next_line;
    const char* const record = rest.data();
    std::vector<std::string> cells = take_cells(rest, header.separator, line);
    next_line += std::count(record, rest.data(), '\n');
    const auto filled = std::count_if(cells.begin(), cells.end(), [](const auto& cell) { return !cell.empty(); });
    const bool comment = cells.front().starts_with('#') && filled < 3;
    if (filled == 0 || comment || cells == header.texts) continue;
    while (cells.back().empty()) cells.pop_back();
    if (cells.size() > header.columns.size()) {
      throw LogError(
          line, fmt::format("has {} cells where the header has {}; put quotes around any cell that contains a '{}'",
                            cells.size(), header.columns.size(), header.separator));
    }
    Entry entry{line};
    for (size_t i = 0; i < cells.size(); ++i) {
      if (const auto& column = header.columns[i]) entry.cells[column->field] = {std::move(cells[i]), column->scale};
    }
    log.add(std::move(entry));
  }
  return log;
}

}  // namespace gapscope::events
