// Records as bytes: a kind, a 16-bit size, then numbers in LEB128 and texts behind their lengths.
#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "probes/format/records.h"

namespace gapscope::rec {

constexpr size_t kLongestText = 6000;  // longer ones are cut
constexpr size_t kLongestNumber = 10;
constexpr size_t kRecordPrefix = 3;

// The values that the next record's are stored relative to. Arithmetic on them wraps.
struct Previous {
  uint64_t start = 0;
  uint32_t correlation = 0;
};

constexpr uint64_t zigzag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}
constexpr uint64_t unzigzag(uint64_t value) { return (value >> 1) ^ (0 - (value & 1)); }

inline char* put_number(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

// Takes a number off the front. Past the end it is 0, so fields that an older writer lacked have their default.
inline uint64_t take_number(std::string_view& bytes) {
  uint64_t value = 0;
  for (unsigned shift = 0; !bytes.empty() && shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

inline std::string_view take_bytes(std::string_view& bytes, uint64_t count) {
  const std::string_view taken(bytes.data(), std::min<uint64_t>(count, bytes.size()));
  bytes.remove_prefix(taken.size());
  return taken;
}

namespace codec {

inline size_t room_for(std::string_view text) { return kLongestNumber + std::min(text.size(), kLongestText); }
size_t room_for(const auto& /*number*/) { return kLongestNumber; }

template <typename Field>
char* put(char* out, const Field& field, Previous& previous) {
  if constexpr (std::is_same_v<Field, std::string_view>) {
    const size_t size = std::min(field.size(), kLongestText);
    char* const text = put_number(out, size);
    // Not by memmove: a program's ThreadSanitizer sees that call, but not how its threads take turns at our chunks.
    std::copy_n(field.data(), size, static_cast<volatile char*>(text));
    return text + size;
  } else if constexpr (std::is_same_v<Field, Correlation>) {
    const auto step = static_cast<int32_t>(field.id - previous.correlation);
    previous.correlation = field.id;
    return put_number(out, zigzag(step));
  } else {
    return put_number(out, static_cast<uint64_t>(field));
  }
}

template <typename Field>
void take(std::string_view& bytes, Field& field, Previous& previous) {
  const uint64_t number = take_number(bytes);
  if constexpr (std::is_same_v<Field, std::string_view>) {
    field = take_bytes(bytes, number);
  } else if constexpr (std::is_same_v<Field, Correlation>) {
    field.id = previous.correlation += static_cast<uint32_t>(unzigzag(number));
  } else {
    field = static_cast<Field>(number);
  }
}

template <typename Record>
bool visit_as(const Event& event, std::string_view bytes, Previous& previous, auto& visit) {
  Record record{event};
  record.fields([&](auto&... fields) { (take(bytes, fields, previous), ...); });
  visit(record);
  return true;
}

template <typename... Records>
void dispatch(Kinds<Records...> /*all*/, uint8_t kind, const Event& event, std::string_view bytes, Previous& previous,
              auto& visit) {
  (void)((kind == Records::kKind && visit_as<Records>(event, bytes, previous, visit)) || ...);
}

}  // namespace codec

// The most bytes that encode() writes.
template <typename Record>
size_t room_for(Record record) {
  size_t room = kRecordPrefix + 4 * kLongestNumber;
  record.fields([&](const auto&... fields) { ((room += codec::room_for(fields)), ...); });
  return room;
}

// Returns the end of what it wrote.
template <typename Record>
char* encode(Record record, Previous& previous, char* out) {
  const auto start = static_cast<uint64_t>(record.start);
  char* end = put_number(put_number(out + kRecordPrefix, record.pid), record.tid);
  end = put_number(end, zigzag(static_cast<int64_t>(start - previous.start)));
  end = put_number(end, static_cast<uint64_t>(record.end) - start);
  previous.start = start;
  record.fields([&](const auto&... fields) { ((end = codec::put(end, fields, previous)), ...); });
  const auto size = static_cast<size_t>(end - out) - kRecordPrefix;
  out[0] = static_cast<char>(Record::kKind);
  out[1] = static_cast<char>(size & 0xff);
  out[2] = static_cast<char>(size >> 8);
  return end;
}

// Calls visit(record) for each record of a kind that is known. Returns false if the last one is cut short.
bool decode(std::string_view bytes, Previous& previous, auto&& visit) {
  while (bytes.size() >= kRecordPrefix) {
    const std::string_view prefix = take_bytes(bytes, kRecordPrefix);
    const size_t size = static_cast<uint8_t>(prefix[1]) | static_cast<size_t>(static_cast<uint8_t>(prefix[2])) << 8;
    if (size > bytes.size()) return false;
    std::string_view body = take_bytes(bytes, size);
    Event event;
    event.pid = static_cast<uint32_t>(take_number(body));
    event.tid = static_cast<uint32_t>(take_number(body));
    previous.start += unzigzag(take_number(body));
    event.start = static_cast<int64_t>(previous.start);
    event.end = static_cast<int64_t>(previous.start + take_number(body));
    codec::dispatch(AllKinds{}, static_cast<uint8_t>(prefix[0]), event, body, previous, visit);
  }
  return bytes.empty();
}

bool decode(std::string_view bytes, auto&& visit) {
  Previous previous;
  return decode(bytes, previous, visit);
}

}  // namespace gapscope::rec
