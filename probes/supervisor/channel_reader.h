#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "probes/channel/pen.h"

namespace gapscope::supervisor {

// The one reader of a channel.
class ChannelReader {
 public:
  explicit ChannelReader(rec::Channel& channel) : channel_(channel), cursors_(rec::Channel::kChunks) {}

  // Calls visit(record) for all that is new, each pen's records in the order that they were written.
  void drain(auto&& visit) {
    drain_bytes([&](std::string_view bytes, rec::Previous& previous) { rec::decode(bytes, previous, visit); });
    if (const auto lost = take_lost()) visit(*lost);
  }

  // Takes back the chunks of processes that ended with a pen in their hand.
  void reclaim();

 private:
  struct Cursor {
    uint32_t read = 0;
    rec::Previous previous;
  };

  void drain_bytes(const std::function<void(std::string_view, rec::Previous&)>& visit);
  std::optional<rec::Lost> take_lost();

  rec::Channel& channel_;
  std::vector<Cursor> cursors_;
};

}  // namespace gapscope::supervisor
