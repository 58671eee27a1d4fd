#pragma once

#include "probes/channel/channel.h"
#include "probes/format/codec.h"

namespace gapscope::rec {

// Writes records into the channel, for one thread at a time. It never blocks, allocates or touches errno.
class Pen {
 public:
  // Returns false, and counts the record as lost, if the channel is full.
  template <typename Record>
  bool write(Channel& channel, const Record& record) {
    if ((chunk_ == kNoChunk || used_ + room_for(record) > Channel::kChunkBytes) && !take_chunk(channel)) {
      count_lost(channel, record.start);
      return false;
    }
    char* const bytes = channel.bytes[chunk_];
    used_ = static_cast<uint32_t>(encode(record, previous_, bytes + used_) - bytes);
    channel.chunks[chunk_].used.store(used_, std::memory_order_release);
    return true;
  }

  // For a pen of which there may be thousands, most of them idle: those may hold only half of the chunks.
  template <typename Record>
  void write_sparingly(Channel& channel, const Record& record) {
    write(channel, record);
    if (chunk_ >= Channel::kChunks / 2) put_down(channel);
  }

  // Gives the chunk back. After a fork the chunk is the parent's: the child assigns a new Pen instead.
  void put_down(Channel& channel);

 private:
  static constexpr uint32_t kNoChunk = UINT32_MAX;

  bool take_chunk(Channel& channel);
  static void count_lost(Channel& channel, int64_t start);

  uint32_t chunk_ = kNoChunk;
  uint32_t used_ = 0;
  Previous previous_;
};

// An interval on the calling thread.
Event on_this_thread(int64_t start, int64_t end);

// For rare records, from any thread.
template <typename Record>
void write_once(Channel& channel, const Record& record) {
  Pen pen;
  pen.write(channel, record);
  pen.put_down(channel);
}

// Tells the user, now and in the report, what cannot be recorded.
void write_note(Channel& channel, std::string_view sentence);

}  // namespace gapscope::rec
