#include "collectors/sqlite/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <deque>
#include <fstream>
#include <future>

#include "collectors/support/error.h"

namespace gapscope {
namespace {

constexpr uint64_t kRowsPerBatch = 1 << 15;

struct Batch {
  const std::vector<Column>* columns = nullptr;
  std::vector<int64_t> cells;
  std::string texts;
};

// Rows arrive as the arguments of an aggregate function: that takes half the time of stepping through them.
void collect_row(sqlite3_context* context, int count, sqlite3_value** values) try {
  Batch& batch = *static_cast<Batch*>(sqlite3_user_data(context));
  for (int i = 0; i < count; ++i) {
    int64_t cell = Row::kNull;
    if ((*batch.columns)[i].is_text) {
      if (const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(values[i]))) {
        cell = std::ssize(batch.texts);
        batch.texts.append(text).push_back('\0');
      }
    } else if (sqlite3_value_type(values[i]) != SQLITE_NULL) {
      cell = sqlite3_value_int64(values[i]);
    }
    batch.cells.push_back(cell);
  }
} catch (const std::bad_alloc&) {
  sqlite3_result_error_nomem(context);
}

std::string read_only_uri(const std::filesystem::path& file) {
  std::string uri = "file://";
  for (const unsigned char c : std::filesystem::absolute(file).string()) {
    uri += std::isalnum(c) != 0 || c == '/' ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri + "?immutable=1";
}

// SQLite would call a cut file "malformed", and only on reaching the missing pages.
uint64_t size_in_header(const std::filesystem::path& file) {
  std::array<unsigned char, 100> header{};
  if (!std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(header.data()), header.size())) return 512;
  const auto number = [&](size_t at, size_t bytes) {
    uint64_t value = 0;
    for (size_t i = at; i < at + bytes; ++i) value = value << 8 | header[i];
    return value;
  };
  const bool page_count_is_valid = number(24, 4) == number(92, 4);
  return page_count_is_valid ? (number(16, 2) == 1 ? 65536 : number(16, 2)) * number(28, 4) : 0;
}

}  // namespace

Database::Database(const std::filesystem::path& file, std::filesystem::path shown_as, const LoadOptions& options)
    : uri_(read_only_uri(file)),
      shown_as_(std::move(shown_as)),
      options_(options),
      file_size_(std::filesystem::file_size(file)) {
  if (const uint64_t expected = size_in_header(file); file_size_ < expected) {
    throw FileError(shown_as_,
                    fmt::format("is cut short ({} of {} bytes); copy or export it again", file_size_, expected));
  }
  // Views and virtual tables have no root page; they could run for ever.
  execute(connection(0), "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT NULL",
          [&](char** row) { tables_.insert(row[0]); });
}

sqlite3* Database::connection(size_t index) {
  while (connections_.size() <= index) {
    sqlite3* opened = nullptr;
    const int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    const int status = sqlite3_open_v2(uri_.c_str(), &opened, flags, nullptr);
    connections_.emplace_back(opened, sqlite3_close);
    if (status != SQLITE_OK) throw FileError(shown_as_, fmt::format("cannot be opened: {}", sqlite3_errstr(status)));
    // A small cache stays in the CPU's: each page is read once.
    execute(opened, "PRAGMA trusted_schema = OFF; PRAGMA cache_size = 32");
  }
  return connections_[index].get();
}

void Database::execute(sqlite3* connection, const std::string& sql, const std::function<void(char**)>& visit) const {
  using Visit = std::function<void(char**)>;
  const auto forward = [](void* target, int, char** row, char**) {
    if (const Visit& call = *static_cast<const Visit*>(target)) call(row);
    return 0;
  };
  const int status = sqlite3_exec(connection, sql.c_str(), forward, const_cast<Visit*>(&visit), nullptr);
  if (status == SQLITE_NOMEM) throw std::bad_alloc();
  if (status != SQLITE_OK) {
    throw FileError(shown_as_, fmt::format("is damaged ({}); copy or export it again", sqlite3_errmsg(connection)));
  }
}

std::set<std::string> Database::columns_of(const std::string& table) {
  std::set<std::string> names;
  execute(connection(0), fmt::format("PRAGMA table_info([{}])", table), [&](char** row) { names.insert(row[1]); });
  return names;
}

void Database::require(const std::string& table, std::initializer_list<const char*> columns) {
  if (!has(table)) return;
  const auto present = columns_of(table);
  for (const char* column : columns) {
    if (!present.contains(column))
      throw FileError(shown_as_, fmt::format("its table {} has no column '{}'", table, column));
  }
}

void Database::for_each(const std::string& table, const std::vector<Column>& columns,
                        const std::function<void(Row)>& visit) {
  if (!has(table)) return;
  const auto present = columns_of(table);
  std::string arguments;
  for (const Column& column : columns) {
    arguments += arguments.empty() ? "" : ", ";
    arguments +=
        present.contains(column.name) ? fmt::format("{}([{}])", column.is_blob ? "hex" : "", column.name) : "NULL";
  }
  int64_t first = 0;
  int64_t last = -1;
  execute(connection(0), fmt::format("SELECT (SELECT min(rowid) FROM [{0}]), (SELECT max(rowid) FROM [{0}])", table),
          [&](char** row) {
            if (row[0] != nullptr && row[1] != nullptr) first = std::atoll(row[0]), last = std::atoll(row[1]);
          });
  if (last < first) return;

  // Row ids can be sparse, but a row takes at least a byte.
  const uint64_t range = static_cast<uint64_t>(last) - static_cast<uint64_t>(first);
  const uint64_t batches = std::min(range, file_size_) / kRowsPerBatch + 1;
  const auto start_of = [&](uint64_t batch) { return static_cast<int64_t>(first + batch * (range / batches)); };
  const auto read = [&](sqlite3* reader, uint64_t index) {
    Batch batch{&columns};
    batch.cells.reserve(std::min(range, kRowsPerBatch) * columns.size());
    sqlite3_create_function(reader, "collect", -1, SQLITE_UTF8, &batch, nullptr, collect_row, [](sqlite3_context*) {});
    execute(reader, fmt::format("SELECT collect({}) FROM [{}] WHERE rowid BETWEEN {} AND {}", arguments, table,
                                start_of(index), index + 1 == batches ? last : start_of(index + 1) - 1));
    return batch;
  };

  const bool parallel = options_.jobs > 1 && batches > 1;
  const size_t readers = parallel ? options_.jobs + 1 : 1;
  std::deque<std::future<Batch>> pending;
  for (uint64_t done = 0, next = 0; done < batches; ++done) {
    for (; next < batches && pending.size() < readers; ++next) {
      pending.push_back(
          std::async(parallel ? std::launch::async : std::launch::deferred, read, connection(next % readers), next));
    }
    const Batch batch = pending.front().get();
    pending.pop_front();
    for (size_t at = 0; at < batch.cells.size(); at += columns.size()) visit(Row(&batch.cells[at], batch.texts.data()));
    options_.progress("Reading " + table, static_cast<double>(done + 1) / static_cast<double>(batches));
  }
}

}  // namespace gapscope
