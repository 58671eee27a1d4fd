// Reads rows straight from the pages of a SQLite file (https://www.sqlite.org/fileformat2.html). Traces are only ever
// scanned whole, and this does that several times faster than SQLite's virtual machine, in parts, on many threads.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "collectors/sqlite/row.h"

namespace gapscope::sqlite {

// Where each wanted column is stored.
struct Layout {
  static constexpr int kUnwanted = -1;

  std::vector<Column> columns;
  std::vector<int> wanted_as;  // for each stored field, up to the last wanted one: its index in `columns`
  int row_id_as = kUnwanted;   // an INTEGER PRIMARY KEY is not stored, but is the row's id
};

// Rows as Row reads them.
struct Batch {
  std::vector<int64_t> cells;
  std::string texts;
};

// Safe for concurrent use. Everything throws FileError if the file is cut short or damaged.
class Pages {
 public:
  Pages(const std::filesystem::path& file, std::filesystem::path shown_as);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  size_t page_size() const { return page_size_; }

  // The pages that hold a table's rows, in order.
  std::vector<uint32_t> leaves_of(int64_t root) const;

  // Replaces the rows in `batch`.
  void decode(std::span<const uint32_t> leaves, const Layout& layout, Batch& batch) const;

  [[noreturn]] void damaged(const std::string& how) const;

 private:
  using Bytes = std::span<const uint8_t>;

  void read_header(uint64_t file_size);
  void read(uint64_t first_page, size_t count, std::vector<uint8_t>& buffer) const;
  void decode_leaf(Bytes page, const Layout& layout, Batch& batch, uint64_t& overflow_allowed) const;
  std::vector<uint8_t> gather_payload(Bytes cell, uint64_t size, uint64_t& overflow_allowed) const;

  std::filesystem::path shown_as_;
  int descriptor_;
  size_t page_size_ = 0;
  size_t usable_size_ = 0;
  uint64_t page_count_ = 0;
};

}  // namespace gapscope::sqlite
