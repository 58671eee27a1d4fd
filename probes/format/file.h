// A recording is a header, then blocks of records that are compressed one by one, so that a file cut anywhere opens.
#pragma once

#include <functional>
#include <istream>
#include <optional>
#include <string>

#include "probes/format/codec.h"

namespace gapscope::rec {

constexpr std::string_view kMagic = "\x89gapscope\r\n\x1a";
constexpr uint32_t kVersion = 1;
constexpr size_t kLargestBlock = 4 << 20;  // before compression

std::string file_header();

// The format version, or nothing if these are not the first bytes of a recording.
std::optional<uint32_t> version_in(std::string_view head);

// With the size and time of change that the file has now; both are 0 if it is no regular file.
Module describe_module(uint32_t id, const std::string& path);

// Gathers records.
class Block {
 public:
  template <typename Record>
  void add(const Record& record) {
    const size_t needed = size_ + room_for(record);
    if (needed > bytes_.size()) bytes_.resize(2 * needed);
    size_ = static_cast<size_t>(encode(record, previous_, bytes_.data() + size_) - bytes_.data());
  }

  bool empty() const { return size_ == 0; }
  // Far below what a reader takes, so that the flight recorder can let go of its past in small steps.
  bool full() const { return size_ >= kLargestBlock / 16; }

  // The block as it stands in a file. Leaves this one empty.
  std::string pack();

 private:
  std::string bytes_;
  size_t size_ = 0;
  Previous previous_;
};

// The records of one packed block, or nothing if it is damaged.
std::optional<std::string> unpack(std::string_view packed);

enum class Ending { kWhole, kCutShort, kDamaged };

// Reads the blocks behind the header, up to the first that is not sound. `visit` returns whether it was.
Ending read_blocks(std::istream& file, const std::function<bool(std::string_view records)>& visit);

}  // namespace gapscope::rec
