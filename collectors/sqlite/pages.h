// Reads rows straight from the pages of a SQLite file (https://www.sqlite.org/fileformat2.html). Traces are only ever
// scanned whole, and this does that several times faster than SQLite's virtual machine, in parts, on many threads.
#pragma once

#include <filesystem>

#include <span>
#include <string>
#include <vector>

#include "collectors/sqlite/row_decoder.h"

namespace gapscope::sqlite {

// Some rows as Row reads them, and what one thread needs to decode them. Its buffers only grow, so that using it again
// costs no allocation.
struct Batch {
  RowDecoder decoder;
  std::vector<uint8_t> pages;
  std::vector<int64_t> cells;
  size_t cell_count = 0;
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
  void decode(std::span<const uint32_t> leaves, Batch& batch) const;

  [[noreturn]] void damaged(const std::string& how) const;

 private:
  using Bytes = std::span<const uint8_t>;

  void read_header(uint64_t file_size);
  void read(uint64_t first_page, size_t count, std::vector<uint8_t>& buffer) const;
  void decode_leaf(Bytes page, Batch& batch, uint64_t& overflow_allowed) const;
  std::vector<uint8_t> gather_payload(Bytes cell, uint64_t size, uint64_t& overflow_allowed) const;

  std::filesystem::path shown_as_;
  int descriptor_;
  size_t page_size_ = 0;
  size_t usable_size_ = 0;
  uint64_t page_count_ = 0;
};

}  // namespace gapscope::sqlite
