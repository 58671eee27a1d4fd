#include "collectors/sqlite/row_decoder.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace gapscope::sqlite {
namespace {

// A field's type: 0 NULL, 1 to 6 integers, 7 a double, 8 and 9 the constants 0 and 1, from 12 blobs and texts in turn.
constexpr uint64_t kDoubleField = 7;
constexpr uint64_t kZeroField = 8;
constexpr uint64_t kOneField = 9;
constexpr uint64_t kFirstBytesField = 12;
constexpr uint64_t kLargerThanAnyRecord = uint64_t{1} << 32;

uint64_t field_size(uint64_t type) {
  static constexpr uint8_t kSizes[kFirstBytesField] = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0};
  return type < kFirstBytesField ? kSizes[type] : (type - kFirstBytesField) / 2;
}

}  // namespace

RowDecoder::RowDecoder(std::vector<Place> places) : places_(std::move(places)), shapes_(1 << kSlotBits) {
  for (const Place& place : places_) fields_.resize(std::max<ptrdiff_t>(std::ssize(fields_), place.field + 1));
}

RowDecoder::Integer RowDecoder::integer_at(uint64_t type, uint64_t offset) {
  if (type == kZeroField || type == kOneField) return {type == kOneField ? 1 : 0};
  if (type == 0 || type >= kDoubleField) return {};
  return {0, static_cast<uint32_t>(offset), static_cast<uint8_t>(64 - 8 * field_size(type)), -1};
}

void RowDecoder::learn(std::string_view header, Shape& shape) {
  const auto* types = reinterpret_cast<const uint8_t*>(header.data());
  const uint8_t* const types_end = types + header.size();
  shape.header = header;
  shape.size = read_varint(types);
  // Fields that a row lacks, as after ALTER TABLE, are NULL.
  for (auto& field : fields_) {
    field = {types < types_end ? read_varint(types) : 0, shape.size};
    shape.size += std::min(field_size(field.first), kLargerThanAnyRecord);
  }
  if (types > types_end || shape.size >= kLargerThanAnyRecord) shape.size = UINT64_MAX;
  shape.integers.clear();
  shape.others.clear();
  for (const Place& place : places_) {
    const auto [type, offset] = place.field >= 0 ? fields_[place.field] : std::pair<uint64_t, uint64_t>{};
    if (place.field == Place::kRowId || type == kDoubleField || (place.column.is_text && type != 0)) {
      shape.others.push_back({shape.integers.size(), type, offset});
    }
    shape.integers.push_back(integer_at(type, offset));
  }
}

// A text's cell is where it starts in `texts`.
int64_t RowDecoder::read_other(const Other& other, const uint8_t* record, int64_t row_id, std::string& texts) const {
  const Place& place = places_[other.cell];
  int64_t number = place.field == Place::kRowId ? row_id : integer_at(other.type, other.offset).read(record);
  if (other.type == kDoubleField) {
    const auto real = std::bit_cast<double>(be64toh(word_at(record + other.offset)));
    if (std::abs(real) < 9e18) number = static_cast<int64_t>(real);
  }
  if (!place.column.is_text || (other.type < kFirstBytesField && number == Row::kNull)) return number;

  const auto start = std::ssize(texts);
  const std::span bytes(record + other.offset, field_size(other.type));
  if (other.type < kFirstBytesField) {
    texts += std::to_string(number);
  } else if (place.column.is_blob) {
    texts += fmt::format("{:02X}", fmt::join(bytes, ""));
  } else {
    texts.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  texts += '\0';
  return start;
}

}  // namespace gapscope::sqlite
