#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/model/load_options.h"

struct sqlite3;

namespace gapscope {

// A column to read. One that the table lacks reads as NULL, since columns come and go between versions.
struct Column {
  Column(const char* column_name) : name(column_name) {}  // implicit, so that lists of columns stay short
  const char* name;
  bool is_text = false;
  bool is_blob = false;
};

inline Column text_column(const char* name) {
  Column column(name);
  column.is_text = true;
  return column;
}

// Reads as text, two hexadecimal digits a byte.
inline Column blob_column(const char* name) {
  Column column = text_column(name);
  column.is_blob = true;
  return column;
}

// One row's values, by position in the list of columns.
class Row {
 public:
  static constexpr int64_t kNull = INT64_MIN;

  Row(const int64_t* cells, const char* texts) : cells_(cells), texts_(texts) {}

  bool is_null(size_t column) const { return cells_[column] == kNull; }
  int64_t operator[](size_t column) const { return is_null(column) ? 0 : cells_[column]; }
  std::string_view text(size_t column) const { return is_null(column) ? "" : texts_ + cells_[column]; }

 private:
  const int64_t* cells_;
  const char* texts_;
};

// Reads whole tables of a SQLite file. It takes no locks and writes nothing, not even beside the file.
class Database {
 public:
  // `shown_as` is the name in errors. Throws FileError if the file is cut short or damaged.
  Database(const std::filesystem::path& file, std::filesystem::path shown_as, const LoadOptions& options);

  static bool recognises(std::string_view head) { return head.starts_with("SQLite format 3"); }

  bool has(const std::string& table) const { return tables_.contains(table); }

  // Throws FileError if the table exists and lacks one of the columns.
  void require(const std::string& table, std::initializer_list<const char*> columns);

  // Visits the rows in order, on the calling thread; other threads decode ahead. A missing table has no rows.
  void for_each(const std::string& table, const std::vector<Column>& columns, const std::function<void(Row)>& visit);

 private:
  using Connection = std::unique_ptr<sqlite3, int (*)(sqlite3*)>;

  sqlite3* connection(size_t index);
  void execute(sqlite3* connection, const std::string& sql, const std::function<void(char**)>& visit = {}) const;
  std::set<std::string> columns_of(const std::string& table);

  std::string uri_;
  std::filesystem::path shown_as_;
  const LoadOptions& options_;
  uint64_t file_size_;
  std::vector<Connection> connections_;
  std::set<std::string> tables_;
};

}  // namespace gapscope
