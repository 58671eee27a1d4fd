#pragma once

#include <endian.h>

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "collectors/sqlite/encoding.h"
#include "collectors/sqlite/row.h"

namespace gapscope::sqlite {

// Where a wanted column is stored.
struct Place {
  static constexpr int kAbsent = -1;
  static constexpr int kRowId = -2;  // an INTEGER PRIMARY KEY is not stored, but is the row's id

  Column column;
  int field = kAbsent;
};

// Turns stored rows into the cells that Row reads. A stored row begins with a header of its fields' types, and a table
// of millions of rows has only a few different headers. So each is worked out once, and a row is then a few shifts.
class RowDecoder {
 public:
  explicit RowDecoder(std::vector<Place> places);

  size_t cell_count() const { return places_.size(); }

  // Returns false if the record is broken. The hot path of reading a trace, hence inline.
  [[gnu::always_inline]] bool decode(std::span<const uint8_t> record, int64_t row_id, int64_t* cells,
                                     std::string& texts) {
    const uint8_t* types = record.data();
    const uint64_t header_size = read_varint(types);
    if (header_size == 0 || header_size > record.size()) return false;
    const std::string_view header(reinterpret_cast<const char*>(record.data()), header_size);
    Shape& shape = shapes_[slot_of(header)];
    if (shape.header != header) [[unlikely]]
      learn(header, shape);
    if (shape.size > record.size()) return false;
    int64_t* cell = cells;
    for (const Integer& integer : shape.integers) *cell++ = integer.read(record.data());
    for (const Other& other : shape.others) cells[other.cell] = read_other(other, record.data(), row_id, texts);
    return true;
  }

 private:
  static constexpr int kSlotBits = 9;

  // With a mask of 0 it is a constant: NULL, or the 0 and 1 that SQLite stores in the type alone.
  struct Integer {
    int64_t constant = Row::kNull;
    uint32_t offset = 0;
    uint8_t shift = 0;
    int8_t mask = 0;

    int64_t read(const uint8_t* record) const {
      return (static_cast<int64_t>(be64toh(word_at(record + offset))) >> shift & mask) | constant;
    }
  };

  // A text, a double or the row's id.
  struct Other {
    size_t cell;
    uint64_t type;
    uint64_t offset;
  };

  struct Shape {
    std::string header;
    uint64_t size = 0;              // that a record with this header has at least
    std::vector<Integer> integers;  // for every cell
    std::vector<Other> others;      // for those that are not integers after all
  };

  static uint64_t word_at(const void* at) {
    uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    return word;
  }

  static size_t slot_of(std::string_view header) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    uint64_t hash = 0;
    for (; header.size() > 8; header.remove_prefix(8)) hash = (hash + word_at(header.data())) * kGoldenRatio;
    return (hash + (be64toh(word_at(header.data())) >> (64 - 8 * header.size()))) * kGoldenRatio >> (64 - kSlotBits);
  }

  static Integer integer_at(uint64_t type, uint64_t offset);
  void learn(std::string_view header, Shape& shape);
  int64_t read_other(const Other& other, const uint8_t* record, int64_t row_id, std::string& texts) const;

  std::vector<Place> places_;
  std::vector<Shape> shapes_;
  std::vector<std::pair<uint64_t, uint64_t>> fields_;  // type and offset, up to the last wanted one
};

}  // namespace gapscope::sqlite
