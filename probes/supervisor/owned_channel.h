#pragma once

#include <string>

#include "probes/channel/channel.h"
#include "probes/outside/descriptor.h"

namespace gapscope::supervisor {

// A new channel, which lives as long as this object. Throws std::system_error.
class OwnedChannel {
 public:
  OwnedChannel();
  OwnedChannel(const OwnedChannel&) = delete;
  OwnedChannel& operator=(const OwnedChannel&) = delete;
  ~OwnedChannel();

  rec::Channel& operator*() const { return *channel_; }
  rec::Channel* operator->() const { return channel_; }

  // Where the job's processes find it.
  std::string path() const;

 private:
  outside::Descriptor memory_;
  rec::Channel* channel_ = nullptr;
};

}  // namespace gapscope::supervisor
