#include "probes/supervisor/channel_reader.h"

#include <cerrno>
#include <csignal>

namespace gapscope::supervisor {

using rec::Channel;

void ChannelReader::drain_bytes(const std::function<void(std::string_view, rec::Previous&)>& visit) {
  // A chunk taken during the scan waits for the next one, since the scan may have missed its pen's previous chunk.
  const uint64_t limit = channel_.next_sequence.load();
  std::vector<std::pair<uint64_t, size_t>> in_use;
  for (size_t i = 0; i < Channel::kChunks; ++i) {
    if (channel_.states[i].load(std::memory_order_acquire) < Channel::State::kOpen) continue;
    if (channel_.chunks[i].sequence < limit) in_use.emplace_back(channel_.chunks[i].sequence, i);
  }
  std::sort(in_use.begin(), in_use.end());
  for (const auto& [sequence, i] : in_use) {
    const bool sealed = channel_.states[i].load(std::memory_order_acquire) == Channel::State::kSealed;
    const auto used = std::min<uint32_t>(channel_.chunks[i].used.load(std::memory_order_acquire), Channel::kChunkBytes);
    Cursor& cursor = cursors_[i];
    if (used > cursor.read) visit({channel_.bytes[i] + cursor.read, used - cursor.read}, cursor.previous);
    cursor.read = used;
    if (!sealed) continue;
    cursor = {};
    channel_.states[i].store(Channel::State::kFree, std::memory_order_release);
  }
}

std::optional<rec::Lost> ChannelReader::take_lost() {
  const uint64_t count = channel_.lost.exchange(0);
  if (count == 0) return std::nullopt;
  const int64_t now = rec::clock_now();
  const int64_t since = channel_.lost_since.exchange(0);
  return rec::Lost{{0, 0, since != 0 ? since : now, now}, rec::Lost::What::kAny, count};
}

void ChannelReader::reclaim() {
  for (size_t i = 0; i < Channel::kChunks; ++i) {
    if (channel_.states[i].load(std::memory_order_acquire) != Channel::State::kOpen) continue;
    if (kill(static_cast<pid_t>(channel_.chunks[i].pid), 0) != 0 && errno == ESRCH) {
      channel_.states[i] = Channel::State::kSealed;
    }
  }
}

}  // namespace gapscope::supervisor
