// SQLite's two ways of writing a number.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gapscope::sqlite {

// Every buffer goes on for this many bytes past its data, so that numbers are read first and checked afterwards.
constexpr size_t kReadAhead = 32;

inline uint64_t big_endian(const uint8_t* at, size_t bytes) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes; ++i) value = value << 8 | at[i];
  return value;
}

inline uint64_t read_varint(const uint8_t*& at) {
  if (*at < 0x80) return *at++;
  uint64_t value = 0;
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    const uint8_t byte = *at++;
    value = value << 7 | (byte & 0x7F);
    if (byte < 0x80) return value;
  }
  return value << 8 | *at++;
}

}  // namespace gapscope::sqlite
