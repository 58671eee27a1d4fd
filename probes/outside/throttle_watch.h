#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "probes/channel/pen.h"
#include "probes/outside/descriptor.h"
#include "probes/outside/new_processes.h"

namespace gapscope::outside {

// Notices when a cgroup's CPU quota held the program back. The kernel adds to the throttled time as each stretch
// ends, so a stretch reaches back from the reading that shows it.
class ThrottleWatch {
 public:
  ThrottleWatch(rec::Channel& channel, std::filesystem::path root) : channel_(channel), root_(std::move(root)) {}

  // A process may sit in another cgroup than ours, or move to one. From any thread.
  void add(uint32_t pid) { added_.add(pid); }
  void poll(int64_t now);
  void finish() { pen_.put_down(channel_); }

 private:
  struct Group {
    Descriptor stat;
    std::string detail;
    int64_t period = 0;
    std::optional<uint64_t> throttled;
    std::vector<uint32_t> members;  // 0 stands for all, if we are in it ourselves
  };

  void find_groups();

  rec::Channel& channel_;
  rec::Pen pen_;
  std::filesystem::path root_;
  NewProcesses added_;
  std::set<uint32_t> pids_;
  std::map<std::filesystem::path, Group> groups_;
  int64_t next_search_ = 0;
  int64_t read_at_ = 0;
};

}  // namespace gapscope::outside
