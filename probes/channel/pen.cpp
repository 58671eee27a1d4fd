#include "probes/channel/pen.h"

#include <unistd.h>

#include "probes/channel/thread_id.h"

namespace gapscope::rec {

void Pen::put_down(Channel& channel) {
  if (chunk_ != kNoChunk) channel.states[chunk_].store(Channel::State::kSealed, std::memory_order_release);
  *this = {};
}

// The first free one, so that few pages of the channel are ever touched.
bool Pen::take_chunk(Channel& channel) {
  put_down(channel);
  for (uint32_t i = 0; i < Channel::kChunks; ++i) {
    auto expected = Channel::State::kFree;
    if (channel.states[i].load(std::memory_order_relaxed) != expected) continue;
    if (!channel.states[i].compare_exchange_strong(expected, Channel::State::kClaimed)) continue;
    Channel::Chunk& chunk = channel.chunks[i];
    chunk.used.store(0, std::memory_order_relaxed);
    chunk.pid = static_cast<uint32_t>(getpid());
    chunk.sequence = channel.next_sequence++;
    channel.states[i].store(Channel::State::kOpen, std::memory_order_release);
    chunk_ = i;
    return true;
  }
  return false;
}

void Pen::count_lost(Channel& channel, int64_t start) {
  int64_t since = channel.lost_since.load();
  while (start > 0 && (since == 0 || start < since) && !channel.lost_since.compare_exchange_weak(since, start)) {
  }
  ++channel.lost;
}

Event on_this_thread(int64_t start, int64_t end) {
  return {static_cast<uint32_t>(getpid()), static_cast<uint32_t>(thread_id()), start, end};
}

void write_note(Channel& channel, std::string_view sentence) { write_once(channel, Note{{}, sentence}); }

}  // namespace gapscope::rec
