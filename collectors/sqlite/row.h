#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "collectors/support/large_arrays.h"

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

  Row(const int64_t* cells, const char* texts, float share_read)
      : cells_(cells), texts_(texts), share_read_(share_read) {}

  bool is_null(size_t column) const { return cells_[column] == kNull; }
  int64_t operator[](size_t column) const { return is_null(column) ? 0 : cells_[column]; }
  std::string_view text(size_t column) const { return is_null(column) ? "" : texts_ + cells_[column]; }

  // Like push_back, but grows straight to twice the size that the rest of the table promises: only what is used takes
  // memory. Doubling would copy the largest arrays again and again, and hold each twice as it did.
  template <typename Event>
  void append_to(std::vector<Event>& events, const Event& event) const {
    if (events.size() == events.capacity() && events.size() >= 4096) [[unlikely]] {
      const float growth = std::min(2 / share_read_, 4096.F);
      reserve_large(events, static_cast<size_t>(growth * static_cast<float>(events.size())));
    }
    events.push_back(event);
  }

 private:
  const int64_t* cells_;
  const char* texts_;
  float share_read_;
};

}  // namespace gapscope
