#include "probes/python/objects.h"

#include <bit>

namespace gapscope::python {
namespace {

constexpr uint64_t kLongestText = 4096;
constexpr uint64_t kLongestBytes = 1 << 20;
constexpr uint64_t kMostAttributes = 1024;

void append_utf8(std::string& text, uint32_t character) {
  const int more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  constexpr uint32_t kFirstBits[] = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kFirstBits[more] | character >> (6 * more));
  for (int i = more; i-- > 0;) text += static_cast<char>(0x80 | (character >> (6 * i) & 0x3f));
}

}  // namespace

// By its name, since a program that embeds Python may have copies of the types that the symbols point to.
bool Objects::is_type(Address type, std::string_view name) {
  Address& known = types_[name];
  if (known == 0 &&
      read_bytes(read, read_pointer(read, type + at.type_name), name.size() + 1) == std::string(name) + '\0')
    known = type;
  return type != 0 && type == known;
}

std::optional<std::string> Objects::text(Address object) {
  const std::string head = read_bytes(read, object, at.ascii_text).value_or("");
  const auto length = field_of<uint64_t>(head, at.text_length);
  const auto state = field_of<uint32_t>(head, at.text_state);
  const uint32_t width = state >> at.kind_bit & 7;
  const bool compact = (state >> at.compact_bit & 1) != 0;
  if (!is_type(field_of<Address>(head, at.type), "str") || !compact || length > kLongestText ||
      !std::has_single_bit(width))
    return std::nullopt;
  const bool ascii = (state >> at.ascii_bit & 1) != 0;
  auto characters = read_bytes(read, object + (ascii ? at.ascii_text : at.wide_text), length * width);
  if (!characters || ascii) return characters;
  std::string utf8;
  for (size_t i = 0; i < length; ++i) {
    uint32_t character = 0;
    std::memcpy(&character, &(*characters)[i * width], width);
    append_utf8(utf8, character);
  }
  return utf8;
}

std::optional<std::string> Objects::bytes(Address object) {
  const std::string head = read_bytes(read, object, at.bytes).value_or("");
  const auto size = field_of<uint64_t>(head, at.size);
  if (!is_type(field_of<Address>(head, at.type), "bytes") || size > kLongestBytes) return std::nullopt;
  return read_bytes(read, object + at.bytes, size);
}

// `values` is 0 if they stand beside the keys.
Address Objects::value_in(Address keys, Address values, std::string_view name) {
  const std::string head = read_bytes(read, keys, at.keys_indices).value_or("");
  const auto slots = field_of<uint64_t>(head, at.keys_size);
  const uint64_t index_bytes = layout.minor >= 11 ? uint64_t{1} << (slots & 0x1f) : slots * (slots <= 0xff ? 1 : 2);
  const bool has_hashes = layout.minor < 11 || field_of<uint8_t>(head, at.keys_kind) == 0;
  const size_t entry_size = (has_hashes ? 3 : 2) * sizeof(Address);
  const auto used = std::min(field_of<uint64_t>(head, at.keys_used), kMostAttributes);
  const std::string entries = read_bytes(read, keys + at.keys_indices + index_bytes, used * entry_size).value_or("");
  for (size_t i = 0; i < entries.size() / entry_size; ++i) {
    const size_t key = (i + 1) * entry_size - 2 * sizeof(Address);
    if (text(field_of<Address>(entries, key)) != name) continue;
    return values != 0 ? read_pointer(read, values + at.first_value + i * sizeof(Address))
                       : field_of<Address>(entries, key + sizeof(Address));
  }
  return 0;
}

// From 3.11 on, an instance has no dictionary until one is asked for, but only values for the keys that its type keeps.
Address Objects::attribute(Address object, std::string_view name) {
  const Address type = read_pointer(read, object + at.type);
  const Address dict = read_pointer(
      read, object + (layout.minor >= 11 ? at.managed_dict : read_pointer(read, type + at.type_dict_offset)));
  const bool only_values = dict == 0 || (layout.minor == 12 && dict % 2 != 0);
  if (!only_values)
    return value_in(read_pointer(read, dict + at.dict_keys), read_pointer(read, dict + at.dict_values), name);
  if (layout.minor < 11) return 0;
  const Address values = layout.minor == 11   ? read_pointer(read, object + at.managed_dict - sizeof(Address))
                         : layout.minor == 12 ? dict + 1
                                              : object + read_pointer(read, type + at.type_size);
  return value_in(read_pointer(read, type + at.shared_keys), values, name);
}

}  // namespace gapscope::python
