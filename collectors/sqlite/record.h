// SQLite's encoding of one row. The hot path of reading a trace, hence inline.
#pragma once

#include <endian.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "collectors/sqlite/pages.h"

namespace gapscope::sqlite {

// Every buffer goes on for this many bytes past its data, so that numbers are read first and checked afterwards.
constexpr size_t kReadAhead = 32;

inline uint64_t big_endian(const uint8_t* at, size_t bytes) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes; ++i) value = value << 8 | at[i];
  return value;
}

inline uint64_t read_varint(const uint8_t*& at) {
  uint64_t value = 0;
  for (int i = 0; i < 8; ++i) {
    const uint8_t byte = *at++;
    value = value << 7 | (byte & 0x7F);
    if (byte < 0x80) return value;
  }
  return value << 8 | *at++;
}

// A field's type: 0 NULL, 1 to 6 integers, 7 a double, 8 and 9 the constants 0 and 1, from 12 blobs and texts in turn.
constexpr uint64_t kDoubleField = 7;
constexpr uint64_t kFirstBytesField = 12;

inline uint64_t field_size(uint64_t type) {
  static constexpr uint8_t kSizes[kFirstBytesField] = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0};
  return type < kFirstBytesField ? kSizes[type] : (type - kFirstBytesField) / 2;
}

inline int64_t field_as_number(uint64_t type, const uint8_t* at, uint64_t size) {
  uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  word = be64toh(word);
  if (type - 1 < 6) return static_cast<int64_t>(word) >> (64 - 8 * size);
  if (type - 8 < 2) return static_cast<int64_t>(type - 8);
  const auto real = std::bit_cast<double>(word);
  return type == kDoubleField && std::abs(real) < 9e18 ? static_cast<int64_t>(real) : Row::kNull;
}

// Returns where the text starts in `texts`.
inline int64_t field_as_text(uint64_t type, const uint8_t* at, uint64_t size, bool as_hex, std::string& texts) {
  const auto start = std::ssize(texts);
  if (type < kFirstBytesField) {
    const int64_t number = field_as_number(type, at, size);
    if (number == Row::kNull) return Row::kNull;
    texts += std::to_string(number);
  } else if (as_hex) {
    for (const uint8_t byte : std::span(at, size))
      texts += {"0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]};
  } else {
    texts.append(reinterpret_cast<const char*>(at), size);
  }
  texts += '\0';
  return start;
}

// Fills the wanted cells that the record has. Returns false if it is broken.
inline bool decode_record(std::span<const uint8_t> record, const Layout& layout, int64_t* cells, std::string& texts) {
  const uint8_t* types = record.data();
  uint64_t offset = read_varint(types);
  if (offset > record.size()) return false;
  const uint8_t* const types_end = record.data() + offset;
  for (const int wanted : layout.wanted_as) {
    if (types >= types_end) break;
    const uint64_t type = *types < 0x80 ? *types++ : read_varint(types);
    const uint64_t size = field_size(type);
    if (size > record.size() - offset) return false;
    if (wanted != Layout::kUnwanted) {
      const Column& column = layout.columns[wanted];
      const uint8_t* const at = record.data() + offset;
      cells[wanted] =
          column.is_text ? field_as_text(type, at, size, column.is_blob, texts) : field_as_number(type, at, size);
    }
    offset += size;
  }
  return true;
}

}  // namespace gapscope::sqlite
