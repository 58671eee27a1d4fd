#pragma once

#include "probes/supervisor/channel_reader.h"

namespace gapscope::supervisor {

template <typename Wanted>
void drain_only(ChannelReader& reader, auto&& visit) {
  reader.drain([&]<typename Record>(const Record& record) {
    if constexpr (std::is_same_v<Record, Wanted>) visit(record);
  });
}

}  // namespace gapscope::supervisor
