#pragma once

#include <filesystem>
#include <vector>

#include "probes/channel/pen.h"
#include "probes/outside/descriptor.h"

namespace gapscope::outside {

// Notices when a cgroup's CPU quota held the program back. The kernel adds to the throttled time as each stretch
// ends, so a stretch reaches back from the reading that shows it.
class ThrottleWatch {
 public:
  ThrottleWatch(rec::Channel& channel, const std::filesystem::path& root);

  bool has_quota() const { return !groups_.empty(); }
  void poll(int64_t now);
  void finish() { pen_.put_down(channel_); }

 private:
  struct Group {
    Descriptor stat;
    std::string detail;
    int64_t period = 0;
    uint64_t throttled = 0;
  };

  rec::Channel& channel_;
  rec::Pen pen_;
  std::vector<Group> groups_;
  int64_t read_at_ = 0;
};

}  // namespace gapscope::outside
